package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Non-maximum suppression of (boxes, scores, limit, thresholds...). It gives the chosen indices, their scores if it
 * is {@code scored}, and their number if it is {@code counted}. The results are padded to the limit unless an attribute says
 * otherwise.
 */
public record Suppression(
        boolean scored, boolean counted, @Nullable Attr<Boolean> padded) implements Semantics {
    @Override
    public void infer(Inference op) {
        op.requireSame(
                "the number of boxes",
                op.shape(0, 2).dim(0),
                "that of scores",
                op.shape(1, 1).dim(0));
        Tensor limit = op.constant(2);
        Shape chosen = Shape.of(limit != null && (padded == null || op.get(padded)) ? limit.asLong() : Shape.UNKNOWN);
        op.result(DType.I32, chosen);
        if (scored) op.result(op.element(1), chosen);
        if (counted) op.result(DType.I32, Shape.SCALAR);
    }
}
