package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** Combines more than two tensors element by element. */
public enum Combination implements Semantics {
    /** The sum of tensors of one shape. */
    SUM,
    /** The first operand, lowered to the third and then raised to the second. */
    CLIP;

    @Override
    public void infer(Inference op) {
        Shape shape = op.shape(0);
        for (int i = 1; i < op.operandCount(); i++) {
            Numbers.requireSameElement(op, 0, i);
            shape = this == SUM ? shape.merge(op.shape(i)) : shape.broadcast(op.shape(i));
        }
        op.result(shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return Numbers.isReal(op.element(0));
    }

    @Override
    public Flow flow() {
        return Flow.ELEMENTWISE;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor result = op.tensor(0);
        if (this == CLIP)
            return List.of(Binary.MAXIMUM.apply(Binary.MINIMUM.apply(result, op.tensor(2)), op.tensor(1)));
        for (int i = 1; i < op.operandCount(); i++) result = Binary.ADD.apply(result, op.tensor(i));
        return List.of(result);
    }
}
