package dev.tenon.stablehlo.array;

import static dev.tenon.stablehlo.attr.HloAttrs.BROADCAST_DIMENSIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.BROADCAST_SIZES;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Move;
import dev.tenon.kernels.View;
import java.util.Arrays;
import java.util.List;

/** Ops that repeat a tensor along new axes, and along those of size 1. */
public enum Broadcasting implements Move {
    LEADING,
    IN_DIM,
    DYNAMIC;

    @Override
    public void infer(Inference op) {
        Axes.requireOperands(op, this == DYNAMIC ? 2 : 1);
        if (this == LEADING) {
            long[] sizes = op.get(BROADCAST_SIZES);
            op.require(Arrays.stream(sizes).allMatch(size -> size >= 0), "broadcast_sizes cannot be negative");
            op.result(Shape.of(sizes).concat(op.shape(0)));
            return;
        }
        Shape shape = this == DYNAMIC ? Axes.described(op, 1) : Axes.declaredStatic(op);
        if (op.declaredCount() > 0) shape = shape.merge(op.declared(0).shape());
        List<Integer> places = op.get(BROADCAST_DIMENSIONS);
        Shape input = Axes.ranked(op, 0, places.size(), "broadcast_dimensions");
        Axes.requireDistinct("broadcast_dimensions", places, shape.rank());
        Axes.requireSameScales(op, axis -> axis < places.size() ? places.get(axis) : -1);
        for (int axis = 0; axis < places.size(); axis++) {
            if (input.dim(axis) == 1 || input.dim(axis) == Shape.UNKNOWN) continue;
            int place = places.get(axis);
            long size = op.requireSame(
                    "axis " + axis + " of the operand",
                    input.dim(axis),
                    "axis " + place + " of the result",
                    shape.dim(place));
            shape = shape.withDim(place, size);
        }
        op.result(shape);
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Shape input = op.shape(0);
        Shape shape = op.resultType(0).shape();
        View view = new View(op.tensor(0));
        for (int place = 0; place < shape.rank(); place++) {
            int axis = this == LEADING
                    ? place - shape.rank() + input.rank()
                    : op.get(BROADCAST_DIMENSIONS).indexOf(place);
            if (axis < 0 || input.dim(axis) == 1) view.repeat(shape.dim(place));
            else view.along(axis);
        }
        return List.of(view.copy(shape));
    }
}
