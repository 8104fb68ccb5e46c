package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;

/** Rescales each row along the last axis. */
public record Normalization(Kind kind) implements Semantics {
    /** What a row becomes. */
    public enum Kind {
        SOFTMAX,
        LOG_SOFTMAX,
        /** Divided by its length, or by {@link #L2_FLOOR} if that is more. */
        L2,
        /** Each element divided by {@code (bias + alpha * sum of the squares within the radius) ^ beta}. */
        LOCAL_RESPONSE
    }

    public static final double L2_FLOOR = 1e-6;

    /** Scales a softmax's logits, or is the exponent of a local response. */
    public static final Attr<Float> BETA = Attr.f32("beta").orElse(1f);

    public static final Attr<Float> ALPHA = Attr.f32("alpha");
    public static final Attr<Float> BIAS = Attr.f32("bias");
    public static final Attr<Integer> RADIUS = Attr.i32("radius");

    @Override
    public void infer(Inference op) {
        op.require(op.shape(0).rank() != 0, "the operand cannot be a scalar");
        op.result(op.shape(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) instanceof DType type && type.isFloat();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        double[] values = op.tensor(0).doubles();
        int depth = (int) op.shape(0).dim(-1);
        for (int at = 0; at < values.length; at += depth) {
            double[] row = Arrays.copyOfRange(values, at, at + depth);
            switch (kind) {
                case SOFTMAX, LOG_SOFTMAX -> softmax(row, op.get(BETA), values, at);
                case L2 -> {
                    double length = Math.max(Math.sqrt(squares(row, 0, depth)), L2_FLOOR);
                    for (int i = 0; i < depth; i++) values[at + i] /= length;
                }
                case LOCAL_RESPONSE -> {
                    long radius = op.get(RADIUS);
                    for (int i = 0; i < depth; i++) {
                        double near = squares(row, i - radius, i + radius + 1);
                        values[at + i] /= StrictMath.pow(op.get(BIAS) + op.get(ALPHA) * near, op.get(BETA));
                    }
                }
            }
        }
        return List.of(Tensor.ofDoubles(op.dtype(0), op.shape(0), values));
    }

    private void softmax(double[] row, double beta, double[] out, int at) {
        double top = Double.NEGATIVE_INFINITY;
        for (double x : row) top = Math.max(top, x * beta);
        double sum = 0;
        for (double x : row) sum += StrictMath.exp(x * beta - top);
        for (int i = 0; i < row.length; i++) {
            double log = row[i] * beta - top - StrictMath.log(sum);
            out[at + i] = kind == Kind.SOFTMAX ? StrictMath.exp(log) : log;
        }
    }

    private static double squares(double[] row, long from, long to) {
        double sum = 0;
        for (int i = Math.clamp(from, 0, row.length); i < Math.min(to, row.length); i++) sum += row[i] * row[i];
        return sum;
    }
}
