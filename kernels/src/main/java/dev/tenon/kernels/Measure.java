package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What can be asked of a tensor's shape. The answer is an i32, unless the op is built with another type. */
public enum Measure implements Semantics {
    /** The dimensions of each operand. */
    SHAPE,
    RANK,
    SIZE;

    @Override
    public void infer(Inference op) {
        for (int i = 0; i < op.operandCount(); i++) {
            ElementType element = op.declaredCount() > 0 ? op.declared(i).element() : DType.I32;
            op.result(element, this == SHAPE ? Shape.of(op.shape(i).rank()) : Shape.SCALAR);
        }
    }

    @Override
    public @Nullable Tensor valueFromTypes(Inference op) {
        return op.operandCount() == 1 ? measure(op, 0) : null;
    }

    private @Nullable Tensor measure(Inference op, int operand) {
        Shape shape = op.shape(operand);
        if (this == RANK ? !shape.isRanked() : !shape.isStatic()) return null;
        long[] answer = this == SHAPE ? shape.dims() : new long[] {this == RANK ? shape.rank() : shape.size()};
        return Tensor.ofLongs(
                op.resultType(operand).dtype(), op.resultType(operand).shape(), answer);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        List<Tensor> results = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) results.add(Objects.requireNonNull(measure(op, i)));
        return results;
    }

    @Override
    public Flow flow() {
        return this == SHAPE ? Flow.DIMENSIONS : Flow.OPAQUE;
    }

    /** One shape for each operand; the flow of partly known dimensions is defined for one only. */
    public static final Semantics SHAPES = new Semantics() {
        @Override
        public void infer(Inference op) {
            SHAPE.infer(op);
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return true;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            return SHAPE.evaluate(op);
        }
    };
}
