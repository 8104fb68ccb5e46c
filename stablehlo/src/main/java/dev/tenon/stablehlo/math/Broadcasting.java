package dev.tenon.stablehlo.math;

import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.View;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An element-wise op whose operands broadcast. Their last axes are aligned, unless {@code broadcast_dimensions} says
 * where those of the one with fewer axes go.
 */
public record Broadcasting(OpDef plain) implements Semantics {
    private Elementwise each() {
        return (Elementwise) plain.semantics();
    }

    /** The axis of the result that each axis of an operand becomes. */
    public static List<Integer> axes(Inference op, int operand) {
        int own = op.shape(operand).rank(), rank = rank(op);
        if (own == rank || !op.has(HloAttrs.BROADCAST_DIMENSIONS))
            return IntStream.range(rank - own, rank).boxed().toList();
        List<Integer> axes = op.get(HloAttrs.BROADCAST_DIMENSIONS);
        boolean valid = axes.size() == own;
        for (int i = 0; valid && i < own; i++)
            valid = axes.get(i) > (i == 0 ? -1 : axes.get(i - 1)) && axes.get(i) < rank;
        op.require(valid, "broadcast_dimensions must give a rising axis for each of the smaller operand's");
        return axes;
    }

    private static int rank(Inference op) {
        int rank = 0;
        for (int i = 0; i < op.operandCount(); i++)
            rank = Math.max(rank, op.shape(i).rank());
        return rank;
    }

    private static Shape aligned(Inference op, int operand) {
        Shape shape = op.shape(operand);
        if (!shape.isRanked()) return shape;
        long[] dims = new long[rank(op)];
        Arrays.fill(dims, 1);
        List<Integer> axes = axes(op, operand);
        for (int i = 0; i < axes.size(); i++) dims[axes.get(i)] = shape.dim(i);
        return Shape.of(dims);
    }

    @Override
    public void infer(Inference op) {
        each().requireOperands(op);
        Shape shape = Shape.SCALAR;
        for (int i = 0; i < op.operandCount(); i++) shape = shape.broadcast(aligned(op, i));
        op.result(each().resultElement(op), shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return each().canEvaluate(op);
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        List<Tensor> operands = new ArrayList<>();
        Shape shape = op.resultType(0).shape();
        for (int i = 0; i < op.operandCount(); i++) {
            Shape own = aligned(op, i);
            View view = new View(op.tensor(i).reshape(own));
            for (int axis = 0; axis < shape.rank(); axis++)
                view = own.dim(axis) == 1 ? view.repeat(shape.dim(axis)) : view.along(axis);
            operands.add(view.copy(shape));
        }
        return List.of(each().apply(op, operands));
    }
}
