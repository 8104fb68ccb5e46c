package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Settings;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives weights the integers that they were trained with. Their fake quantization was folded when the model was
 * lowered, so the levels are read from the values, where later folds have left them intact.
 *
 * <p>Integer kernels want levels from -127 to 127 around zero, while TensorFlow 1 trained one asymmetric range for a
 * whole layer. Most channels use only part of that range, and stay exact with a scale of their own.
 */
final class TrainedWeights {
    private static final int HIGHEST = Byte.MAX_VALUE;

    /** The integers of some weights, and what one of them is worth. That is 0 if all are zero. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Fit(double scale, byte[] steps) {}

    private TrainedWeights() {}

    /** Makes a dequantized constant of each such weight of an op whose mode is an integer one. */
    static void restore(IrModule module, Settings settings) {
        Map<List<Object>, Value> restored = new HashMap<>();
        for (Operation op : module.walk()) {
            if (!Linear.OPS.contains(op.def()) || !settings.recipe().modeOf(op).isInteger()) continue;
            Value weights = op.operand(Linear.WEIGHTS);
            Tensor floats = weights.constant();
            if (floats == null || floats.dtype() != DType.F32 || floats.size() == 0) continue;
            int axis = Linear.of(op).outputAxis;
            op.setOperand(Linear.WEIGHTS, restored.computeIfAbsent(List.of(weights, axis), _ -> {
                Tensor integers = of(floats, axis, settings.perTensor());
                return integers == null
                        ? weights
                        : Conversions.after(
                                Conversions.constant(weights, integers), TflQuantization.DEQUANTIZE, DType.F32);
            }));
        }
    }

    /** Null for weights that were not trained on levels. The axis is that of the output channels. */
    private static @Nullable Tensor of(Tensor weights, int axis, boolean perTensor) {
        float[] values = weights.floats();
        Multiples whole = Multiples.of(values);
        if (whole != null && whole.reach() == 0) return null;
        if (whole != null && (perTensor || whole.reach() <= HIGHEST)) {
            Fit fit = fit(values, whole);
            return quantized(weights, fit.steps, List.of(fit.scale), QuantizedType.PER_TENSOR);
        }
        return perTensor ? null : byChannel(weights, axis);
    }

    private static @Nullable Tensor byChannel(Tensor weights, int axis) {
        float[] values = weights.floats();
        int channels = (int) weights.shape().dim(axis);
        int run = Tensor.lengthOf(weights.shape().slice(axis + 1, weights.rank()));
        byte[] steps = new byte[values.length];
        List<Double> scales = new ArrayList<>();
        float[] channel = new float[values.length / channels];
        int[] places = new int[channel.length];
        for (int c = 0; c < channels; c++) {
            for (int i = 0; i < channel.length; i++) {
                places[i] = (i / run * channels + c) * run + i % run;
                channel[i] = values[places[i]];
            }
            Multiples multiples = Multiples.of(channel);
            if (multiples == null) return null;
            Fit fit = fit(channel, multiples);
            for (int i = 0; i < channel.length; i++) steps[places[i]] = fit.steps[i];
            scales.add(fit.scale);
        }
        // A channel of zeros still has a bias, whose precision follows from this scale.
        double finest =
                scales.stream().filter(scale -> scale > 0).min(Double::compare).orElse(1.0);
        scales.replaceAll(scale -> scale > 0 ? scale : finest);
        return quantized(weights, steps, scales, axis);
    }

    private static Fit fit(float[] values, Multiples multiples) {
        if (multiples.reach() == 0) return new Fit(0, new byte[values.length]);
        // Levels that are few are spread out, which leaves them exact and gives the bias finer steps.
        if (multiples.reach() <= HIGHEST)
            return rounded(values, multiples.step() / Math.floorDiv(HIGHEST, multiples.reach()));
        Fit clipped = rounded(values, multiples.step());
        Fit widened = rounded(values, multiples.step() * multiples.reach() / HIGHEST);
        return balanced(values, error(values, clipped) <= error(values, widened) ? clipped : widened);
    }

    private static Fit rounded(float[] values, double scale) {
        byte[] steps = new byte[values.length];
        for (int i = 0; i < values.length; i++)
            steps[i] = (byte) Math.clamp(Math.round(values[i] / scale), -HIGHEST, HIGHEST);
        return new Fit((float) scale, steps);
    }

    private static double error(float[] values, Fit fit) {
        double sum = 0;
        for (int i = 0; i < values.length; i++) sum += Math.pow(values[i] - fit.steps[i] * fit.scale, 2);
        return sum;
    }

    /** Rounds the nearest ties the other way until the errors cancel, since a layer's inputs tend to move together. */
    private static Fit balanced(float[] values, Fit fit) {
        double[] errors = new double[values.length];
        Arrays.setAll(errors, i -> values[i] / fit.scale - fit.steps[i]);
        long lack = Math.round(Arrays.stream(errors).sum());
        int way = Long.signum(lack);
        IntStream.range(0, values.length)
                .filter(i -> way * errors[i] > 0.25 && Math.abs(fit.steps[i] + way) <= HIGHEST)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -way * errors[i]))
                .limit(Math.abs(lack))
                .forEach(i -> fit.steps[i] = (byte) (fit.steps[i] + way));
        return fit;
    }

    private static Tensor quantized(Tensor weights, byte[] steps, List<Double> scales, int axis) {
        QuantizedType type = new QuantizedType(
                DType.I8, -HIGHEST, HIGHEST, DType.F32, scales, Collections.nCopies(scales.size(), 0L), axis);
        return Tensor.of(weights.type().with(type), MemorySegment.ofArray(steps));
    }
}
