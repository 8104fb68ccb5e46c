package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Trait;
import dev.tenon.kernels.Passthrough;

/**
 * The {@code tf} dialect. As in MLIR, an op does not carry the attributes that its operand and result types already
 * give, such as {@code T}, {@code N} and {@code out_type}.
 */
public final class Tf {
    public static final OpDef CONST = pure("Const", "A constant tensor.", Builtin.CONSTANT_VALUE, Trait.CONSTANT);
    public static final OpDef IDENTITY = pure("Identity", "Its operand.", Passthrough.ALL);

    public static final Dialect DIALECT = TfOps.DIALECT;

    static {
        TfMath.declare();
        TfArray.declare();
        TfNn.declare();
        TfControl.declare();
        TfState.declare();
        TfXla.declare();
        TfGradients.declare();
        TfQuantized.declare();
    }

    private Tf() {}
}
