package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;

/** The shapes of random draws. Their element type is declared, and their values are never folded. */
public enum RandomDraw implements Semantics {
    /** The first operand is the result's shape. */
    SHAPED,
    /** From logits {@code [batch, classes]} and a count, to {@code [batch, count]} class numbers. */
    CATEGORICAL;

    @Override
    public void infer(Inference op) {
        op.result(op.declared(0).element(), this == SHAPED ? op.shapeFrom(0) : samples(op));
    }

    private static Shape samples(Inference op) {
        long[] count = op.ints(1);
        return Shape.of(op.shape(0, 2).dim(0), count == null || count.length != 1 ? Shape.UNKNOWN : count[0]);
    }
}
