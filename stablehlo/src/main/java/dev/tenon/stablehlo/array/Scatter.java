package dev.tenon.stablehlo.array;

import static dev.tenon.stablehlo.attr.HloAttrs.SCATTER_AXES;

import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Reordering;
import dev.tenon.stablehlo.semantics.ScalarRegion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Of some tensors, indices, and updates for each of the tensors. A window that reaches outside is dropped whole, as XLA
 * does and JAX promises; the specification would keep the part that is inside.
 */
public enum Scatter implements Semantics {
    INSTANCE;

    private static final Windowing.Names NAMES = new Windowing.Names(
            "update_window_dims",
            "inserted_window_dims",
            "input_batching_dims",
            "scatter_indices_batching_dims",
            "scatter_dims_to_operand_dims");

    @Override
    public void infer(Inference op) {
        int count = op.operandCount() / 2;
        op.require(count > 0 && op.operandCount() % 2 == 1, "expected inputs, indices, and as many updates as inputs");
        Axes.requireIntegers(op, count);
        Shape shape = Shape.UNRANKED;
        Shape updates = Shape.UNRANKED;
        List<ElementType> elements = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Axes.requireSameElements(op, i, count + 1 + i);
            shape = shape.merge(op.shape(i));
            updates = updates.merge(op.shape(count + 1 + i));
            elements.add(op.element(i));
        }
        Shape indices = op.shape(count);
        if (shape.isRanked() && updates.isRanked() && indices.isRanked()) verify(op, shape, indices, updates);
        for (ElementType element : ScalarRegion.verifyCombiner(op, 0, elements)) op.result(element, shape);
    }

    private static void verify(Inference op, Shape input, Shape indices, Shape updates) {
        Windowing axes = Windowing.of(op.get(SCATTER_AXES));
        Shape points = axes.verify(op, input, indices, NAMES);
        List<Integer> order = axes.pointsFirst(indices.rank());
        op.requireSame("the rank of the updates", updates.rank(), "that of the windows side by side", order.size());
        for (int i = 0; i < points.rank(); i++) {
            int axis = order.get(i);
            op.requireSame("axis " + axis + " of the updates", updates.dim(axis), "that of the indices", points.dim(i));
        }
        for (int i = 0; i < axes.window().size(); i++) {
            long size = input.dim(axes.windowAxes().get(i));
            if (size != Shape.UNKNOWN && updates.dim(axes.window().get(i)) > size) {
                throw new InvalidOpException("the windows of the updates " + updates + " do not fit in " + input);
            }
        }
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return ScalarRegion.of(op, 0).canRun();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        int count = op.operandCount() / 2;
        Windowing axes = Windowing.of(op.get(SCATTER_AXES));
        long[] order = axes.pointsFirst(op.shape(count).rank()).stream()
                .mapToLong(axis -> axis)
                .toArray();
        List<Tensor> inputs = new ArrayList<>();
        List<Tensor> updates = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            inputs.add(op.tensor(i));
            updates.add(Reordering.transpose(op.tensor(count + 1 + i), order));
        }
        int[] targets = targets(axes, op.tensor(0), op.tensor(count), op.shape(count + 1));
        return ScalarRegion.of(op, 0).accumulate(inputs, targets, updates);
    }

    /** For each element of each window, the number of the input's element that it goes to, or -1. */
    private static int[] targets(Windowing axes, Tensor input, Tensor indices, Shape updates) {
        int[] targets = new int[Tensor.lengthOf(updates)];
        Arrays.fill(targets, -1);
        if (targets.length == 0 || input.length() == 0) return targets;
        long[] sizes = new long[input.rank()];
        Arrays.fill(sizes, 1);
        for (int i = 0; i < axes.window().size(); i++)
            sizes[axes.windowAxes().get(i)] = updates.dim(axes.window().get(i));
        Windowing.Runs runs = new Windowing.Runs(input.shape(), sizes);
        int at = 0;
        for (long start : axes.starts(input.shape(), sizes, indices, false)) {
            for (long offset : runs.offsets) {
                for (int i = 0; i < runs.length; i++, at++) if (start >= 0) targets[at] = (int) (start + offset + i);
            }
        }
        return targets;
    }
}
