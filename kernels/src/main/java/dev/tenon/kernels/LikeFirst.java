package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;

/** The shape rule of an op whose result has the type of its first operand. */
public enum LikeFirst implements Semantics {
    INSTANCE;

    @Override
    public void infer(Inference op) {
        op.result(op.type(0));
    }
}
