package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;

/** The types of an element-wise op that is rewritten into simpler ones, which are evaluated in its place. */
public enum Composite implements Semantics {
    /** The result has the first operand's type. */
    LIKE_FIRST,
    /** The result is boolean, and has the first operand's shape. */
    PREDICATE;

    @Override
    public void infer(Inference op) {
        op.result(this == PREDICATE ? DType.BOOL : op.element(0), op.shape(0));
    }
}
