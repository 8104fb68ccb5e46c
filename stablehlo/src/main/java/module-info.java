import org.jspecify.annotations.NullMarked;

/** The {@code stablehlo} and {@code chlo} dialects, their passes, and their file formats. */
@NullMarked
module dev.tenon.stablehlo {
    requires transitive dev.tenon.ir;
    requires dev.tenon.kernels;
    requires static transitive org.jspecify;

    exports dev.tenon.stablehlo to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.bytecode to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.attr to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.types to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.array to
            dev.tenon.lowering;
    exports dev.tenon.stablehlo.math to
            dev.tenon.lowering;
    exports dev.tenon.stablehlo.linear to
            dev.tenon.lowering;
    exports dev.tenon.stablehlo.ops to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.semantics to
            dev.tenon.lowering;
    exports dev.tenon.stablehlo.quant to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.pass to
            dev.tenon.lowering,
            dev.tenon.api;
    exports dev.tenon.stablehlo.text to
            dev.tenon.lowering,
            dev.tenon.api;
}
