package dev.tenon.stablehlo.array;

import static dev.tenon.ir.Inference.UNKNOWN_INT;
import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;
import static dev.tenon.stablehlo.attr.HloAttrs.LIMIT_INDICES;
import static dev.tenon.stablehlo.attr.HloAttrs.SLICE_SIZES;
import static dev.tenon.stablehlo.attr.HloAttrs.START_INDICES;
import static dev.tenon.stablehlo.attr.HloAttrs.STRIDES;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.kernels.Assembly;
import dev.tenon.kernels.Move;
import dev.tenon.kernels.Sizes;
import dev.tenon.kernels.Slicing;
import dev.tenon.kernels.View;
import java.util.Arrays;
import java.util.List;

/** Ops that read or write one block of a tensor. */
public enum Cutting implements Move {
    SLICE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 1);
            long[] starts = op.get(START_INDICES);
            long[] limits = op.get(LIMIT_INDICES);
            long[] strides = op.get(STRIDES);
            op.require(
                    starts.length == limits.length && starts.length == strides.length,
                    "start_indices, limit_indices and strides must have one length");
            op.result(sliced(Axes.ranked(op, 0, starts.length, "start_indices"), starts, limits, strides));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            return strided(op, op.get(START_INDICES), op.get(STRIDES));
        }
    },
    /** Of a tensor and vectors of starts, limits and strides. */
    COMPUTED_SLICE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 4);
            Shape input = op.shape(0);
            int rank = input.rank();
            op.result(
                    rank < 0
                            ? input
                            : sliced(
                                    input,
                                    Axes.perAxis(op, 1, rank),
                                    Axes.perAxis(op, 2, rank),
                                    Axes.perAxis(op, 3, rank)));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            return strided(op, op.tensor(1).longs(), op.tensor(3).longs());
        }
    },
    /** Of a tensor and a start for each axis. */
    DYNAMIC_SLICE {
        @Override
        public void infer(Inference op) {
            long[] sizes = op.get(SLICE_SIZES);
            op.require(Arrays.stream(sizes).allMatch(size -> size >= 0), "slice_sizes cannot be negative");
            requireBlock(op, Axes.ranked(op, 0, sizes.length, "slice_sizes"), Shape.of(sizes), 1);
            op.result(Shape.of(sizes));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape block = op.resultType(0).shape();
            return List.of(Slicing.block(op.tensor(0), corner(op, block, 1), block));
        }
    },
    /** Of a tensor, a block and a start for each axis. */
    DYNAMIC_UPDATE {
        @Override
        public void infer(Inference op) {
            Axes.requireSameElements(op, 0, 1);
            int rank = op.operandCount() - 2;
            Shape shape = Axes.ranked(op, 0, rank, "the number of starts");
            requireBlock(op, shape, op.shape(1, rank), 2);
            op.result(shape);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Assembly result = Assembly.of(op.tensor(0));
            result.putBlock(corner(op, op.shape(1), 2), op.tensor(1));
            return List.of(result.build());
        }

        @Override
        public Flow flow() {
            return Flow.OPAQUE;
        }
    },
    /** Of a tensor and the number of elements along one axis that count from now on. */
    SET_SIZE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 2);
            op.require(op.type(1).equals(TensorType.of(DType.I32)), "the size must be an i32 scalar");
            Shape shape = op.shape(0);
            int axis = shape.isRanked() ? Axes.require("dimension", op.get(DIMENSION), shape.rank()) : 0;
            long size = Sizes.counts(op, 1, 1)[0];
            op.require(shape.dim(axis) == Shape.UNKNOWN || size <= shape.dim(axis), "the size exceeds the axis");
            op.result(shape.withDim(axis, size));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.resultType(0).shape();
            return List.of(Slicing.block(op.tensor(0), new long[shape.rank()], shape));
        }
    };

    private static Shape sliced(Shape input, long[] starts, long[] limits, long[] strides) {
        long[] sizes = new long[starts.length];
        for (int axis = 0; axis < sizes.length; axis++) {
            long start = starts[axis];
            long limit = limits[axis];
            boolean bounded = start != UNKNOWN_INT && limit != UNKNOWN_INT;
            if (strides[axis] <= 0 && strides[axis] != UNKNOWN_INT) {
                throw new InvalidOpException("a stride must be positive, not " + strides[axis]);
            }
            if (bounded && (start < 0 || start > limit || (input.dim(axis) >= 0 && limit > input.dim(axis)))) {
                throw new InvalidOpException(
                        "the range " + start + ":" + limit + " is not in axis " + axis + " of " + input);
            }
            sizes[axis] = bounded && strides[axis] != UNKNOWN_INT
                    ? Math.ceilDiv(limit - start, strides[axis])
                    : Shape.UNKNOWN;
        }
        return Shape.of(sizes);
    }

    private static List<Tensor> strided(Inference op, long[] starts, long[] strides) {
        Shape shape = op.resultType(0).shape();
        View view = new View(op.tensor(0));
        for (int axis = 0; axis < starts.length; axis++) view.along(axis, starts[axis], shape.dim(axis), strides[axis]);
        return List.of(view.copy(shape));
    }

    private static void requireBlock(Inference op, Shape whole, Shape block, int firstStart) {
        Axes.requireOperands(op, firstStart + whole.rank());
        for (int axis = 0; axis < whole.rank(); axis++) {
            op.shape(firstStart + axis, 0);
            Axes.requireIntegers(op, firstStart + axis);
            Axes.requireSameElements(op, firstStart, firstStart + axis);
            if (whole.dim(axis) != Shape.UNKNOWN && block.dim(axis) > whole.dim(axis)) {
                throw new InvalidOpException("a block of " + block + " does not fit in " + whole);
            }
        }
    }

    /** The starts, moved as far as it takes for the block to lie inside. */
    private static long[] corner(Inference op, Shape block, int firstStart) {
        long[] corner = new long[block.rank()];
        for (int axis = 0; axis < corner.length; axis++) {
            long start = Axes.indices(op.tensor(firstStart + axis))[0];
            corner[axis] = Math.clamp(start, 0, op.shape(0).dim(axis) - block.dim(axis));
        }
        return corner;
    }
}
