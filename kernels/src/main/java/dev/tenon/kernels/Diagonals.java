package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.List;

/** Ops that write the main diagonal, which is their last operand, of each matrix in a batch. */
public enum Diagonals implements Semantics {
    /** Into square matrices of zeros. */
    MAKE,
    /** Into the matrices in the first operand. */
    SET;

    @Override
    public void infer(Inference op) {
        Shape shape = op.shape(0);
        if (this == SET && shape.isStatic()) {
            shape.remove(-1).withDim(-1, Math.min(shape.dim(-2), shape.dim(-1))).merge(op.shape(1));
        }
        op.result(this == MAKE ? shape.insert(-1, shape.dim(-1)) : shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        TensorType type = op.resultType(0);
        Tensor diagonals = op.tensor(op.operandCount() - 1);
        long length = diagonals.shape().dim(-1);
        long rows = type.shape().dim(-2);
        long columns = type.shape().dim(-1);
        Assembly result = this == MAKE ? new Assembly(type) : Assembly.of(op.tensor(0));
        for (long i = 0, count = diagonals.size(); i < count; i++) {
            result.put(i / length * rows * columns + i % length * (columns + 1), diagonals, i, 1);
        }
        return List.of(result.build());
    }
}
