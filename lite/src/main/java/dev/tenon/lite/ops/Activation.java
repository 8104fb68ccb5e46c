package dev.tenon.lite.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.List;

/** What a kernel applies to its result. In the order of the schema's {@code ActivationFunctionType}. */
public enum Activation {
    NONE(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY),
    RELU(0, Double.POSITIVE_INFINITY),
    RELU_N1_TO_1(-1, 1),
    RELU6(0, 6),
    TANH(Double.NaN, Double.NaN),
    SIGN_BIT(Double.NaN, Double.NaN);

    public static final Attr<Activation> ACTIVATION =
            Attr.enumeration("fused_activation_function", Activation.class).orElse(NONE);

    private final double low;
    private final double high;

    Activation(double low, double high) {
        this.low = low;
        this.high = high;
    }

    /** Whether this only limits a range. Only recurrent kernels apply the others. */
    public boolean isClamp() {
        return low < high;
    }

    private void requireClamp() {
        if (!isClamp()) throw new InvalidOpException("the activation " + this + " is not a clamp");
    }

    public double low() {
        requireClamp();
        return low;
    }

    public double high() {
        requireClamp();
        return high;
    }

    /** The semantics of {@code plain} followed by the op's {@link #ACTIVATION}. */
    static Semantics after(Semantics plain) {
        return new Fused(plain);
    }

    private Tensor apply(Tensor x) {
        if (this == NONE) return x;
        if (x.dtype().isInteger()) {
            long[] values = x.longs();
            for (int i = 0; i < values.length; i++) values[i] = Math.clamp(values[i], (long) low, (long) high);
            return Tensor.ofLongs(x.dtype(), x.shape(), values);
        }
        double[] values = x.doubles();
        for (int i = 0; i < values.length; i++) values[i] = Math.clamp(values[i], low, high);
        return Tensor.ofDoubles(x.dtype(), x.shape(), values);
    }

    private record Fused(Semantics plain) implements Semantics {
        @Override
        public void infer(Inference op) {
            plain.infer(op);
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return op.get(ACTIVATION).isClamp() && plain.canEvaluate(op);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            return List.of(op.get(ACTIVATION).apply(plain.evaluate(op).getFirst()));
        }

        @Override
        public int operandAxis(Inference op, int operand, int axis) {
            return plain.operandAxis(op, operand, axis);
        }

        @Override
        public Flow flow() {
            return plain.flow();
        }
    }
}
