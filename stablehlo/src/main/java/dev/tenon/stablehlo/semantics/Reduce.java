package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Combines tensors along axes, starting from initial values and in row-major order. */
public enum Reduce implements Semantics {
    REDUCE;

    @Override
    public void infer(Inference op) {
        int count = op.operandCount() / 2;
        op.require(count > 0 && op.operandCount() % 2 == 0, "there must be inputs, and an initial value for each");
        Shape shape = Operands.commonShape(op, count);
        List<ElementType> elements = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            op.shape(count + i, 0);
            op.require(
                    op.element(i).equals(op.element(count + i)), "an initial value must have its input's element type");
            elements.add(op.element(i));
        }
        List<Integer> axes = op.get(HloAttrs.DIMENSIONS);
        op.require(Set.copyOf(axes).size() == axes.size(), "an axis is listed twice");
        Shape kept = shape;
        for (int axis : axes.stream().sorted(Comparator.reverseOrder()).toList()) {
            Operands.requireAxis(axis, shape);
            kept = kept.remove(axis);
        }
        for (ElementType element : ScalarRegion.verifyCombiner(op, 0, elements)) op.result(element, kept);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return ScalarRegion.of(op, 0).canRun();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        int count = op.operandCount() / 2;
        List<Tensor> starts = new ArrayList<>(), inputs = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            inputs.add(op.tensor(i));
            starts.add(Tensor.splat(op.resultType(i).shape(), op.tensor(count + i)));
        }
        return ScalarRegion.of(op, 0)
                .accumulate(starts, destinations(op.shape(0), op.get(HloAttrs.DIMENSIONS)), inputs);
    }

    /** For each element, the position of the result that it goes into. It is built from the last axis outwards. */
    private static int[] destinations(Shape shape, List<Integer> axes) {
        int[] to = new int[Tensor.lengthOf(shape)];
        int filled = 1, stride = 1;
        for (int axis = shape.rank() - 1; axis >= 0 && to.length > 0; axis--) {
            int size = (int) shape.dim(axis), step = axes.contains(axis) ? 0 : stride;
            for (int i = filled; i < filled * size; i++) to[i] = to[i - filled] + step;
            filled *= size;
            if (step > 0) stride *= size;
        }
        return to;
    }
}
