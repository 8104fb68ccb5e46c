package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.quantize.weights.WeightGrid;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** The integer weights and bias of one op, for given steps of its input and its result. */
final class Weighted {
    /** The largest stored weight. -128 is left out, since optimized kernels overflow on it. */
    static final int HIGHEST = 127;

    /** The kernels flush a smaller ratio of the sum's step to the result's to zero. */
    private static final double LEAST_RATIO = 0x1p-30;

    /** A sum is rescaled to 32 bits before it is clamped. */
    private static final double MOST_RESULT_STEPS = 0x1p28;

    private final Constant weights;
    private final double inputStep;
    private final boolean wide;
    private final float[] bias;
    private final QuantizedType type;

    /** For an op whose weights are constant. */
    Weighted(Operation op, QuantizedType input, QuantizedType result, boolean perTensor) {
        this.weights = Objects.requireNonNull(Constant.of(op.operand(Linear.WEIGHTS)));
        this.inputStep = Types.step(input);
        this.wide = input.storage() == DType.I16;
        this.bias = biasValues(op);
        int axis = perTensor || bias.length == 1 ? QuantizedType.PER_TENSOR : Linear.of(op).outputAxis;
        QuantizedType given = weights.given();
        boolean kept = given != null
                && isSymmetric(given)
                && (given.axis() == axis || given.scales().size() == 1);
        QuantizedType natural = kept && given != null ? given : WeightGrid.covering(floats(), axis, Byte.SIZE);
        this.type = fitted(natural, Types.step(result) / inputStep);
    }

    private static float[] biasValues(Operation op) {
        Value bias = Linear.biasOf(op);
        if (bias != null) return Objects.requireNonNull(Constant.of(bias)).floats();
        return new float[(int) op.operand(Linear.WEIGHTS).shape().dim(Linear.of(op).outputAxis)];
    }

    private static boolean isSymmetric(QuantizedType type) {
        return type.storage() == DType.I8
                && type.min() >= -HIGHEST
                && type.zeroPoints().stream().allMatch(zero -> zero == 0);
    }

    static QuantizedType symmetric(List<Double> steps, int axis) {
        return new QuantizedType(
                DType.I8, -HIGHEST, HIGHEST, DType.F32, steps, Collections.nCopies(steps.size(), 0L), axis);
    }

    private Tensor floats() {
        return weights.stored().dtype() == DType.F32
                ? weights.stored()
                : Tensor.ofFloats(weights.stored().shape(), weights.floats());
    }

    /**
     * Raises each step until its bias fits, or saturates the result even when it is clipped. The weights that this
     * flattens are too small to show in the result. At the step {@code even}, the sum and the result have one step.
     */
    private QuantizedType fitted(QuantizedType natural, double even) {
        int count = natural.scales().size();
        double[] largestBias = new double[count];
        for (int i = 0; i < bias.length; i++)
            largestBias[i % count] = Math.max(largestBias[i % count], Math.abs(bias[i]));
        List<Double> steps = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            double own = natural.scales().get(i);
            // The step of zeros is arbitrary, and may be too coarse for the bias.
            if (own > even / 16 && isAllZero(natural.axis(), i, count)) own = even / 1024;
            double forBias = Math.min(largestBias[i] / inputStep, even * (wide ? 0x1p17 : 0x1p9)) / biasLimit(wide);
            double least = Math.max(even * LEAST_RATIO, 2 * Float.MIN_NORMAL / Math.min(inputStep, 1));
            steps.add((double) (float) Math.max(own, Math.max(forBias, least)));
        }
        return symmetric(steps, natural.axis());
    }

    private boolean isAllZero(int axis, int channel, int count) {
        MemorySegment data = weights.stored().data();
        boolean bytes = weights.given() != null;
        if (!bytes && weights.stored().dtype() != DType.F32) return false;
        long run = weights.run(axis);
        for (long start = channel * run; start < weights.stored().size(); start += run * count) {
            for (long i = start; i < start + run; i++) {
                float value = bytes
                        ? data.get(ValueLayout.JAVA_BYTE, i)
                        : data.getAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, i);
                if (Math.abs(value) >= HIGHEST * Float.MIN_NORMAL) return false;
            }
        }
        return true;
    }

    /** Half of what the kernel's sum can hold, which is 32 bits, or 48 with 16-bit activations. */
    private static double biasLimit(boolean wide) {
        return wide ? 0x1p46 : 0x1p30;
    }

    QuantizedType type() {
        return type;
    }

    Tensor weights() {
        QuantizedType given = weights.given();
        if (given != null && isSymmetric(given) && given.scales().equals(type.scales()))
            return weights.stored().reinterpret(weights.stored().type().with(type));
        return WeightGrid.nearest(floats(), type);
    }

    /** The bias of an op that has its result type already, in steps of its sum. It is zero if the op has none. */
    static Tensor bias(Operation op, QuantizedType input, QuantizedType weights) {
        float[] values = biasValues(op);
        List<Double> steps = weights.scales().stream()
                .map(step -> (double) (float) (step * Types.step(input)))
                .toList();
        boolean wide = input.storage() == DType.I16;
        double saturating =
                MOST_RESULT_STEPS * Types.step((QuantizedType) op.result().element());
        long[] stored = new long[values.length];
        long limit = (long) biasLimit(wide);
        for (int i = 0; i < stored.length; i++) {
            double real = Math.clamp(values[i], -saturating, saturating);
            stored[i] = Math.clamp(Math.round(real / steps.get(i % steps.size())), -limit, limit);
        }
        DType storage = wide ? DType.I64 : DType.I32;
        QuantizedType type = new QuantizedType(
                storage,
                QuantizedType.lowest(storage),
                QuantizedType.highest(storage),
                DType.F32,
                steps,
                weights.zeroPoints(),
                steps.size() == 1 ? QuantizedType.PER_TENSOR : 0);
        return Tensor.ofLongs(storage, Shape.of(stored.length), stored).reinterpret(TensorType.of(type, stored.length));
    }
}
