package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;

/** The first operand, with the second written over it from the position that the third gives. */
public final class SliceUpdate implements Semantics {
    public static final SliceUpdate DYNAMIC = new SliceUpdate();

    private SliceUpdate() {}

    @Override
    public void infer(Inference op) {
        op.require(op.element(0).equals(op.element(1)), "the update must have the operand's element type");
        op.result(op.shape(1).isRanked() ? op.shape(0, op.shape(1).rank()) : op.shape(0));
    }
}
