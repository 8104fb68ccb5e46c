package dev.tenon.stablehlo.array;

import static dev.tenon.ir.Inference.UNKNOWN_INT;
import static dev.tenon.stablehlo.attr.HloAttrs.EDGE_PADDING_HIGH;
import static dev.tenon.stablehlo.attr.HloAttrs.EDGE_PADDING_LOW;
import static dev.tenon.stablehlo.attr.HloAttrs.INTERIOR_PADDING;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Assembly;
import dev.tenon.kernels.Move;
import dev.tenon.kernels.Sizes;
import java.util.List;

/** Ops that put a value around and between the elements of a tensor. A negative edge removes elements. */
public enum Bordering implements Move {
    PAD,
    /** With the three amounts as operands. */
    DYNAMIC_PAD;

    /** Keeps the sums of amounts from overflowing. */
    private static final long MAX_AMOUNT = 1L << 60;

    private long[] amounts(Inference op, Attr<long[]> attribute, int operand) {
        int rank = op.shape(0).rank();
        if (this == DYNAMIC_PAD) return Axes.perAxis(op, operand, rank);
        long[] amounts = op.get(attribute);
        Axes.ranked(op, 0, amounts.length, attribute.name());
        return amounts;
    }

    @Override
    public void infer(Inference op) {
        Axes.requireOperands(op, this == PAD ? 2 : 5);
        Axes.requireSameElements(op, 0, 1);
        op.shape(1, 0);
        Shape shape = op.shape(0);
        if (shape.isRanked()) {
            long[] low = amounts(op, EDGE_PADDING_LOW, 2);
            long[] high = amounts(op, EDGE_PADDING_HIGH, 3);
            long[] interior = amounts(op, INTERIOR_PADDING, 4);
            for (int axis = 0; axis < low.length; axis++) {
                shape = shape.withDim(axis, padded(op, shape.dim(axis), low[axis], high[axis], interior[axis]));
            }
        }
        op.result(shape);
    }

    private static long padded(Inference op, long size, long low, long high, long interior) {
        op.require(interior >= 0 || interior == UNKNOWN_INT, "interior padding cannot be negative");
        if (size == Shape.UNKNOWN || low == UNKNOWN_INT || high == UNKNOWN_INT || interior == UNKNOWN_INT) {
            return Shape.UNKNOWN;
        }
        long spread = Sizes.plus(size, Sizes.times(Math.max(size - 1, 0), interior));
        op.require(Math.max(spread, Math.max(Math.abs(low), Math.abs(high))) < MAX_AMOUNT, "the padding is too large");
        op.require(low + spread + high >= 0, "the padding removes more elements than there are");
        return low + spread + high;
    }

    @Override
    public Flow flow() {
        return this == PAD ? Flow.MOVES_ALL : Flow.OPAQUE;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Shape shape = op.resultType(0).shape();
        if (shape.size() == 0) return List.of(Tensor.splat(shape, op.tensor(1)));
        long[] low = amounts(op, EDGE_PADDING_LOW, 2);
        long[] interior = amounts(op, INTERIOR_PADDING, 4);
        Tensor x = op.tensor(0);
        for (int axis = 0; axis < low.length; axis++) {
            if (low[axis] == 0
                    && interior[axis] == 0
                    && shape.dim(axis) == x.shape().dim(axis)) continue;
            x = along(x, axis, shape.dim(axis), low[axis], interior[axis] + 1, op.tensor(1));
        }
        return List.of(x);
    }

    private static Tensor along(Tensor x, int axis, long padded, long low, long step, Tensor value) {
        Shape shape = x.shape();
        long size = shape.dim(axis);
        long rows = shape.slice(0, axis).size();
        long run = shape.slice(axis + 1, shape.rank()).size();
        long first = Math.max(0, Math.ceilDiv(-low, step));
        long end = Math.min(size, Math.ceilDiv(padded - low, step));
        long together = step == 1 ? end - first : 1;
        Assembly result = Assembly.of(Tensor.splat(shape.withDim(axis, padded), value));
        for (long row = 0; row < rows; row++) {
            for (long i = first; i < end; i += together) {
                result.put((row * padded + low + i * step) * run, x, (row * size + i) * run, together * run);
            }
        }
        return result.build();
    }
}
