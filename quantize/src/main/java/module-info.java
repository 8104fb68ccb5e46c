import org.jspecify.annotations.NullMarked;

/** Calibration, and float {@code tfl} to quantized {@code tfl}. */
@NullMarked
module dev.tenon.quantize {
    requires com.fasterxml.jackson.core;
    requires transitive dev.tenon.ir;
    requires dev.tenon.kernels;
    requires dev.tenon.lite;
    requires transitive dev.tenon.runtime;
    requires static transitive org.jspecify;

    exports dev.tenon.quantize to
            dev.tenon.api;
    exports dev.tenon.quantize.calibrate to
            dev.tenon.api;
    exports dev.tenon.quantize.explain to
            dev.tenon.api;
    exports dev.tenon.quantize.integer to
            dev.tenon.api;
    exports dev.tenon.quantize.plan to
            dev.tenon.api;
}
