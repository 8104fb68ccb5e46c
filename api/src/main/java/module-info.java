import org.jspecify.annotations.NullMarked;

/** The pipelines and Tenon's public face. */
@NullMarked
module dev.tenon.api {
    requires dev.tenon.ir;
    requires dev.tenon.keras;
    requires dev.tenon.kernels;
    requires dev.tenon.lite;
    requires dev.tenon.lowering;
    requires dev.tenon.quantize;
    requires dev.tenon.runtime;
    requires dev.tenon.stablehlo;
    requires dev.tenon.tensorflow;
    requires java.desktop;
    requires org.apache.commons.compress;
    requires org.apache.commons.io;
    requires static transitive org.jspecify;

    exports dev.tenon;
    exports dev.tenon.console to
            dev.tenon.cli;
    exports dev.tenon.report to
            dev.tenon.cli;
    exports dev.tenon.opt to
            dev.tenon.cli;
}
