package dev.tenon.kernels;

import static dev.tenon.ir.Inference.UNKNOWN_INT;
import static dev.tenon.kernels.ArrayAttrs.AXIS;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Ops that cut one tensor into many: as many as the op is built with result types, where nothing else says it. */
public enum Splitting implements Move {
    /** Of an axis and a tensor, into equal parts. */
    SPLIT,
    /** Of a tensor, the parts' sizes, of which one may be -1, and an axis. */
    SPLIT_V,
    /** Into parts of size 1, which lose the axis. */
    UNPACK;

    /** The position of the operand that is cut. */
    public int input() {
        return this == SPLIT ? 1 : 0;
    }

    /** The axis, which may count from the end, or {@code UNKNOWN_INT}. */
    public long axis(Inference op) {
        return this == UNPACK ? op.get(AXIS) : Sizes.scalar(op, this == SPLIT ? 0 : 2);
    }

    @Override
    public void infer(Inference op) {
        TensorType input = op.type(input());
        Shape shape = input.shape();
        long axis = axis(op);
        boolean located = axis != UNKNOWN_INT && shape.isRanked();
        for (long size : sizes(op, located ? shape.dim(shape.axis(axis)) : Shape.UNKNOWN)) {
            if (!located) op.result(input.with(Shape.ofRank(shape.rank())));
            else op.result(input.with(this == UNPACK ? shape.remove(axis) : shape.withDim((int) axis, size)));
        }
    }

    private long[] sizes(Inference op, long total) {
        long count = op.declaredCount();
        if (count == 0 && this != SPLIT)
            count = this == UNPACK ? total : op.shape(1, 1).dim(0);
        op.require(count > 0 || (this == UNPACK && count == 0), "the number of results must be given");
        if (this == SPLIT_V) return completed(Sizes.ints(op, 1, (int) count), total);
        if (this == UNPACK) op.requireSame("the number of results", count, "the size of the axis", total);
        long[] sizes = new long[(int) count];
        Arrays.fill(sizes, this == UNPACK ? 1 : Sizes.divide(total, count));
        return sizes;
    }

    private static long[] completed(long[] sizes, long total) {
        Shape given = Shape.of(sizes);
        if (total == Shape.UNKNOWN || given.unknownDims() > 1) return given.dims();
        long rest = total;
        for (long size : sizes) rest -= Math.max(size, 0);
        if (rest < 0 || (rest > 0 && given.isStatic())) {
            throw new InvalidOpException("parts of the sizes " + given + " do not add up to " + total);
        }
        for (int i = 0; i < sizes.length; i++) if (sizes[i] < 0) sizes[i] = rest;
        return sizes;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return this != SPLIT_V || op.shapeFrom(1).unknownDims() <= 1;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(input());
        int axis = x.shape().axis(axis(op));
        List<Tensor> parts = new ArrayList<>();
        long first = 0;
        for (long size : sizes(op, x.shape().dim(axis))) {
            View view = new View(x);
            for (int i = 0; i < x.rank(); i++)
                view.along(
                        i, i == axis ? first : 0, i == axis ? size : x.shape().dim(i), 1);
            parts.add(view.copy(op.resultType(parts.size()).shape()));
            first += size;
        }
        return parts;
    }

    @Override
    public Flow flow() {
        return this == SPLIT ? Flow.OPAQUE : Flow.MOVES_FIRST;
    }
}
