import org.jspecify.annotations.NullMarked;

/** Keras files, read into the {@code tf} dialect. */
@NullMarked
module dev.tenon.keras {
    requires transitive dev.tenon.ir;
    requires dev.tenon.kernels;
    requires transitive dev.tenon.tensorflow;
    requires com.fasterxml.jackson.core;
    requires io.jhdf;
    // jHDF is an automatic module, so what it needs is not resolved for it.
    requires com.ning.compress.lzf;
    requires org.apache.commons.lang3;
    requires org.slf4j;
    requires static transitive org.jspecify;

    exports dev.tenon.keras to
            dev.tenon.api;
    exports dev.tenon.keras.file to
            dev.tenon.api;
}
