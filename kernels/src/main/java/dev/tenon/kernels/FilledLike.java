package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tensor of the operand's type whose elements are all the same. */
public enum FilledLike implements Semantics {
    ZEROS,
    ONES;

    @Override
    public void infer(Inference op) {
        op.result(op.type(0));
    }

    @Override
    public @Nullable Tensor valueFromTypes(Inference op) {
        return op.shape(0).isStatic() && canEvaluate(op) ? evaluate(op).getFirst() : null;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) instanceof DType type && type != DType.STRING;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        return List.of(Tensor.splat(op.shape(0), Tensor.scalar(op.dtype(0), this == ONES ? 1 : 0)));
    }
}
