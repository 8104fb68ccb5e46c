package dev.tenon.stablehlo.array;

import static dev.tenon.stablehlo.attr.HloAttrs.GATHER_AXES;
import static dev.tenon.stablehlo.attr.HloAttrs.SLICE_SIZES;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Assembly;
import dev.tenon.kernels.Gathering;
import dev.tenon.kernels.Move;
import dev.tenon.kernels.Reordering;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Ops that take windows of their first operand at the indices in their second. An index out of range is clamped. */
public enum Gathers implements Move {
    GATHER,
    /** With the slice sizes as a third operand. */
    DYNAMIC_GATHER,
    INDEX_SELECT {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 2);
            Axes.requireIntegers(op, 1);
            Shape x = op.shape(0);
            Shape indices = op.shape(1);
            if (!x.isRanked() || !indices.isRanked()) {
                op.result(Shape.UNRANKED);
                return;
            }
            int axis = x.axis(op.get(HloAttrs.DIM));
            int batch = batch(op);
            op.require(batch >= 0 && batch <= Math.min(axis, indices.rank()), "batch_dims is out of range");
            op.result(x.slice(0, batch)
                    .merge(indices.slice(0, batch))
                    .concat(x.slice(batch, axis))
                    .concat(indices.slice(batch, indices.rank()))
                    .concat(x.slice(axis + 1, x.rank())));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            int axis = op.shape(0).axis(op.get(HloAttrs.DIM));
            long last = op.shape(0).dim(axis) - 1;
            op.require(last >= 0 || op.resultType(0).shape().size() == 0, "there is nothing to pick from");
            long[] indices = Arrays.stream(Axes.indices(op.tensor(1)))
                    .map(index -> Math.max(0, Math.min(index, last)))
                    .toArray();
            return List.of(Gathering.gather(
                    op.tensor(0), indices, axis, batch(op), op.resultType(0).shape()));
        }

        private static int batch(Inference op) {
            return Gathering.batchDims(op.get(ArrayAttrs.BATCH_DIMS), op.shape(1));
        }
    };

    private static final Windowing.Names NAMES = new Windowing.Names(
            "offset_dims",
            "collapsed_slice_dims",
            "operand_batching_dims",
            "start_indices_batching_dims",
            "start_index_map");

    private long[] sizes(Inference op, int rank) {
        long[] sizes = this == GATHER ? op.get(SLICE_SIZES) : Axes.perAxis(op, 2, rank);
        op.requireSame("the length of slice_sizes", sizes.length, "the operand's rank", rank);
        return sizes;
    }

    @Override
    public void infer(Inference op) {
        Axes.requireOperands(op, this == GATHER ? 2 : 3);
        Axes.requireIntegers(op, 1);
        Windowing axes = Windowing.of(op.get(GATHER_AXES));
        Shape operand = op.shape(0).isRanked() ? op.shape(0) : Shape.ofRank(axes.operandRank());
        Shape indices = op.shape(1);
        if (!indices.isRanked()) {
            op.result(Shape.UNRANKED);
            return;
        }
        Shape shape = axes.verify(op, operand, indices, NAMES);
        long[] sizes = sizes(op, operand.rank());
        List<Integer> kept = axes.windowAxes();
        for (int axis = 0; axis < sizes.length; axis++) {
            long size = sizes[axis];
            if (size != Inference.UNKNOWN_INT && (size < 0 || (operand.dim(axis) >= 0 && size > operand.dim(axis)))) {
                throw new InvalidOpException(
                        "a slice of size " + size + " does not fit axis " + axis + " of " + operand);
            }
            if (kept.contains(axis)) shape = shape.insert(axes.window().get(kept.indexOf(axis)), size);
            else op.require(size <= 1, "the slice size of a collapsed or batching axis cannot exceed 1");
        }
        op.result(shape);
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Windowing axes = Windowing.of(op.get(GATHER_AXES));
        Tensor operand = op.tensor(0);
        Shape shape = op.resultType(0).shape();
        List<Integer> order = axes.pointsFirst(op.shape(1).rank());
        Assembly windows = new Assembly(operand.type()
                .with(Shape.of(order.stream().mapToLong(shape::dim).toArray())));
        if (shape.size() == 0 || operand.size() == 0)
            return List.of(windows.build().reshape(shape));

        long[] sizes = Arrays.stream(sizes(op, operand.rank()))
                .map(size -> Math.max(size, 1))
                .toArray();
        Windowing.Runs runs = new Windowing.Runs(operand.shape(), sizes);
        long at = 0;
        for (long start : axes.starts(operand.shape(), sizes, op.tensor(1), true)) {
            for (long offset : runs.offsets) {
                windows.put(at, operand, start + offset, runs.length);
                at += runs.length;
            }
        }
        long[] back = IntStream.range(0, order.size()).mapToLong(order::indexOf).toArray();
        return List.of(Reordering.transpose(windows.build(), back));
    }
}
