import org.jspecify.annotations.NullMarked;

/** The {@code tfl} dialect, its passes, and the .tflite format. */
@NullMarked
module dev.tenon.lite {
    requires transitive dev.tenon.ir;
    requires dev.tenon.kernels;
    requires flatbuffers.java;
    requires static transitive org.jspecify;

    exports dev.tenon.lite.ops to
            dev.tenon.quantize,
            dev.tenon.lowering,
            dev.tenon.runtime,
            dev.tenon.api;
    exports dev.tenon.lite.file to
            dev.tenon.runtime,
            dev.tenon.quantize,
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.lite.text to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.lite.target to
            dev.tenon.quantize,
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.lite.fuse to
            dev.tenon.quantize,
            dev.tenon.lowering;
}
