package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.function.Predicate;

/**
 * Non-maximum suppression of (boxes, scores, limit, thresholds...). It gives the chosen indices, their scores if it
 * is {@code scored}, and their number if it is {@code counted}.
 */
public record Suppression(boolean scored, boolean counted, Predicate<Inference> padsToLimit) implements Semantics {
    @Override
    public void infer(Inference op) {
        op.requireSame(
                "the number of boxes",
                op.shape(0, 2).dim(0),
                "that of scores",
                op.shape(1, 1).dim(0));
        Tensor limit = op.constant(2);
        Shape chosen = Shape.of(limit != null && padsToLimit.test(op) ? limit.asLong() : Shape.UNKNOWN);
        op.result(DType.I32, chosen);
        if (scored) op.result(op.element(1), chosen);
        if (counted) op.result(DType.I32, Shape.SCALAR);
    }
}
