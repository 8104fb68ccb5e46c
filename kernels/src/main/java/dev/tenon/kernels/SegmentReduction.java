package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/**
 * Combines the slices of the first operand that have the same id in the second. Sorted ids end at the last segment.
 * For unsorted ones a third operand gives the number of segments, and slices with a negative id are dropped.
 */
public record SegmentReduction(Reduction reduction, boolean sorted) implements Semantics {
    @Override
    public void infer(Inference op) {
        Shape data = op.shape(0), ids = sorted ? op.shape(1, 1) : op.shape(1);
        if (!data.isRanked() || !ids.isRanked()) {
            op.result(Shape.UNRANKED);
            return;
        }
        op.require(
                ids.rank() <= data.rank() && ids.isCompatibleWith(data.slice(0, ids.rank())),
                "the data's shape must start with that of the ids");
        op.result(Shape.of(segments(op)).concat(data.slice(ids.rank(), data.rank())));
    }

    private long segments(Inference op) {
        long[] known = op.ints(sorted ? 1 : 2);
        if (known == null) return Shape.UNKNOWN;
        if (sorted) return known.length == 0 ? 0 : known[known.length - 1] + 1;
        op.require(known.length == 1 && known[0] >= 0, "the number of segments must be one number, and not negative");
        return known[0];
    }

    @Override
    public void rejectValues(Inference op) {
        op.require(!Numbers.isReal(op.element(0)), "a segment's number is out of range, or out of order");
    }

    @Override
    public boolean canEvaluate(Inference op) {
        long[] ids = op.ints(1);
        if (ids == null || !Numbers.isReal(op.element(0))) return false;
        long segments = segments(op);
        for (int i = 0; i < ids.length; i++) {
            if (ids[i] >= segments || (sorted && ids[i] < (i == 0 ? 0 : ids[i - 1]))) return false;
        }
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(0);
        long[] ids = op.tensor(1).longs();
        int[] targets = new int[x.length()];
        int width = ids.length == 0 ? 0 : targets.length / ids.length;
        for (int row = 0; row < ids.length; row++) {
            for (int i = 0; i < width; i++) targets[row * width + i] = ids[row] < 0 ? -1 : (int) ids[row] * width + i;
        }
        return List.of(reduction.into(x, targets, op.resultType(0).shape(), whereEmpty(x.dtype())));
    }

    private Tensor whereEmpty(DType type) {
        if (sorted && reduction != Reduction.PROD) return Tensor.scalar(type, 0);
        Tensor identity = reduction.identity(type);
        if (!type.isFloat() || Double.isFinite(identity.asDouble())) return identity;
        double largest = switch (type) {
            case F16 -> 0x1.ffcp15;
            case BF16 -> 0x1.fep127;
            case F32 -> Float.MAX_VALUE;
            default -> Double.MAX_VALUE;
        };
        return Tensor.scalar(type, Math.copySign(largest, identity.asDouble()));
    }
}
