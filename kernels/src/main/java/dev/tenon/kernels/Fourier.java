package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;

/** A discrete Fourier transform of the last axes. The real kinds take those axes' lengths as a second operand. */
public record Fourier(Kind kind, int axes) implements Semantics {
    /** What goes in and what comes out. A real signal's spectrum keeps only the first half of its last axis. */
    public enum Kind {
        REAL_TO_COMPLEX,
        COMPLEX_TO_REAL,
        FORWARD,
        INVERSE
    }

    @Override
    public void infer(Inference op) {
        if (kind == Kind.FORWARD || kind == Kind.INVERSE) {
            op.result(op.shape(0));
            return;
        }
        Shape shape = op.shape(0);
        Shape lengths = Shape.ofRank(axes).merge(op.shapeFrom(1));
        for (int i = 1; i <= axes; i++) shape = shape.withDim(-i, lengths.dim(-i));
        if (kind == Kind.REAL_TO_COMPLEX && lengths.dim(-1) > 0) shape = shape.withDim(-1, lengths.dim(-1) / 2 + 1);
        boolean precise = op.element(0) == DType.F64 || op.element(0) == DType.C128;
        if (kind == Kind.REAL_TO_COMPLEX) op.result(precise ? DType.C128 : DType.C64, shape);
        else op.result(precise ? DType.F64 : DType.F32, shape);
    }
}
