package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** Multiplies the matrices in the last two axes, each transposed if its attribute says so. The other axes broadcast. */
public record MatrixProduct(Attr<Boolean> transposeLeft, Attr<Boolean> transposeRight, boolean batched)
        implements Semantics {
    @Override
    public void infer(Inference op) {
        Shape a = batched ? op.shape(0) : op.shape(0, 2);
        Shape b = batched ? op.shape(1) : op.shape(1, 2);
        boolean flipA = op.get(transposeLeft);
        boolean flipB = op.get(transposeRight);
        op.requireSame("the left side's depth", a.dim(flipA ? -2 : -1), "the right side's", b.dim(flipB ? -1 : -2));
        Shape matrix = Shape.of(a.dim(flipA ? -1 : -2), b.dim(flipB ? -2 : -1));
        // A product of integers may be asked for in a wider type.
        ElementType element = op.declaredCount() > 0 ? op.declared(0).element() : op.element(0);
        op.result(element, batchOf(a).broadcast(batchOf(b)).concat(matrix));
    }

    /** The same product as an einsum. */
    public static String equation(boolean flipLeft, boolean flipRight) {
        return (flipLeft ? "...ki," : "...ik,") + (flipRight ? "...jk" : "...kj") + "->...ij";
    }

    private static Shape batchOf(Shape matrices) {
        return matrices.isRanked() ? matrices.slice(0, matrices.rank() - 2) : matrices;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return Contraction.handles(op);
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        String equation = equation(op.get(transposeLeft), op.get(transposeRight));
        return List.of(Contraction.evaluate(equation, List.of(op.tensor(0), op.tensor(1)), op.resultType(0)));
    }
}
