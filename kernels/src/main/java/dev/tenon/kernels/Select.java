package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** Takes each element from the second operand where the first is true, and else from the third. */
public enum Select implements Semantics {
    /** The choices have one shape. The condition has it too, or is a scalar, or a vector that chooses whole rows. */
    ROWS,
    /** All three operands broadcast. */
    BROADCASTING;

    @Override
    public void infer(Inference op) {
        op.require(op.element(0) == DType.BOOL, "the condition must be boolean");
        Numbers.requireSameElement(op, 1, 2);
        Shape condition = op.shape(0);
        if (this == BROADCASTING) {
            op.result(op.element(1), condition.broadcast(op.shape(1)).broadcast(op.shape(2)));
            return;
        }
        Shape shape = op.shape(1).merge(op.shape(2));
        if (condition.rank() == 1) {
            shape = shape.withDim(
                    0, op.requireSame("the condition's length", condition.dim(0), "the row count", shape.dim(0)));
        }
        op.result(op.element(1), condition.rank() > 1 ? shape.merge(condition) : shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(1) instanceof DType type && type != DType.STRING;
    }

    @Override
    public Flow flow() {
        return Flow.ELEMENTWISE;
    }

    @Override
    public int operandAxis(Inference op, int operand, int axis) {
        boolean choosesRows = this == ROWS && operand == 0 && op.shape(0).rank() == 1;
        if (choosesRows) return axis == 0 ? 0 : WHOLE;
        return Semantics.super.operandAxis(op, operand, axis);
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        TensorType type = op.resultType(0);
        Tensor condition = op.tensor(0);
        if (condition.isSplat()) {
            Tensor chosen = op.tensor(condition.asLong() != 0 ? 1 : 2);
            if (chosen.shape().equals(type.shape())) return List.of(chosen);
            if (chosen.isSplat()) return List.of(Tensor.splat(type.shape(), chosen.first()));
        }
        Shape aligned = condition.shape();
        while (this == ROWS && aligned.rank() < type.shape().rank()) aligned = aligned.insert(-1, 1);
        int[] c = BroadcastRuns.sources(type.shape(), aligned);
        int[] i = BroadcastRuns.sources(type.shape(), op.shape(1)),
                j = BroadcastRuns.sources(type.shape(), op.shape(2));
        byte[] flags = bytes(condition), x = bytes(op.tensor(1)), y = bytes(op.tensor(2));
        int width = type.dtype().bytes();
        byte[] out = new byte[Tensor.lengthOf(Shape.of(c.length, width))];
        for (int at = 0; at < c.length; at++) {
            boolean first = flags[c[at]] != 0;
            System.arraycopy(first ? x : y, (first ? i : j)[at] * width, out, at * width, width);
        }
        return List.of(Tensor.of(type, MemorySegment.ofArray(out)));
    }

    private static byte[] bytes(Tensor tensor) {
        return tensor.data().toArray(ValueLayout.JAVA_BYTE);
    }
}
