package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.kernels.SpecialFunctions;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Reference loops of arithmetic that has no builtin. */
final class MathLoops {
    private static final Attr<Float> TOLERANCE = Attr.f32("tolerance");
    private static final Attr<Boolean> SIGNED_INPUT = Attr.bool("signed_input");
    private static final Attr<Boolean> RANGE_GIVEN = Attr.bool("range_given");
    private static final Attr<String> ROUND_MODE = Attr.string("round_mode").orElse("HALF_TO_EVEN");
    private static final Attr<Boolean> BINARY_OUTPUT =
            Attr.bool("binary_output").orElse(false);

    private MathLoops() {}

    static void declare() {
        Loops.add(c -> each(c, SpecialFunctions::lgamma), "Lgamma");
        Loops.add(c -> each(c, SpecialFunctions::digamma), "Digamma");
        Loops.add(c -> each(c, SpecialFunctions::inverseErf), "Erfinv");
        Loops.add(MathLoops::populationCount, "PopulationCount");
        Loops.add(c -> pairwise(c, (y, dy) -> dy * y * (1 - y)), "SigmoidGrad");
        Loops.add(c -> pairwise(c, (y, dy) -> dy * (1 - y * y)), "TanhGrad");
        Loops.add(c -> pairwise(c, (y, dy) -> dy / (2 * y)), "SqrtGrad");
        Loops.add(c -> pairwise(c, (y, dy) -> -dy * y * y * y / 2), "RsqrtGrad");
        Loops.add(c -> pairwise(c, (dy, x) -> x > 0 ? dy : 0), "ReluGrad");
        Loops.add(c -> pairwise(c, (a, b) -> Math.abs(a - b) <= c.get(TOLERANCE) ? 1 : 0), "ApproximateEqual");
        Loops.add(
                c -> c.result(Shape.SCALAR, new double[] {
                    Arrays.stream(c.doubles(0)).map(x -> x * x).sum() / 2
                }),
                "L2Loss");
        Loops.add(MathLoops::cross, "Cross");
        Loops.add(
                MathLoops::requantize, "QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4");
        Loops.add(MathLoops::bincount, "Bincount", "DenseBincount");
        Loops.add(c -> sparseSegments(c, 0), "SparseSegmentSum");
        Loops.add(c -> sparseSegments(c, 1), "SparseSegmentMean");
        Loops.add(c -> sparseSegments(c, 0.5), "SparseSegmentSqrtN");
    }

    static List<Tensor> pairwise(Call c, DoubleBinaryOperator function) {
        double[] a = c.doubles(0);
        double[] b = Elements.broadcast(c.tensor(1), c.shape(0)).doubles();
        return c.result(IntStream.range(0, a.length)
                .mapToDouble(i -> function.applyAsDouble(a[i], b[i]))
                .toArray());
    }

    private static List<Tensor> each(Call c, DoubleUnaryOperator function) {
        return c.result(Arrays.stream(c.doubles(0)).map(function).toArray());
    }

    private static List<Tensor> populationCount(Call c) {
        long mask = -1L >>> (Long.SIZE - Byte.SIZE * c.tensor(0).dtype().bytes());
        return c.result(Arrays.stream(c.tensor(0).longs())
                .mapToDouble(x -> Long.bitCount(x & mask))
                .toArray());
    }

    private static List<Tensor> cross(Call c) {
        double[] a = c.doubles(0);
        double[] b = c.doubles(1);
        double[] y = new double[a.length];
        for (int i = 0; i < y.length; i++) {
            int next = i - i % 3 + (i + 1) % 3;
            int last = i - i % 3 + (i + 2) % 3;
            y[i] = a[next] * b[last] - a[last] * b[next];
        }
        return c.result(y);
    }

    /** In floats, as TensorFlow computes it, so that values near a step round alike. */
    private static List<Tensor> requantize(Call c) {
        float[] x = c.tensor(0).floats();
        long bits = c.operands().size() > 3 ? c.tensor(3).asLong() : c.get(FakeQuant.NUM_BITS);
        boolean signed = c.get(SIGNED_INPUT);
        float highest = (float) ((1L << (signed ? bits - 1 : bits)) - 1);
        float lowest = !signed ? 0 : c.get(FakeQuant.NARROW_RANGE) ? -highest : -highest - 1;
        int axis = c.get(ArrayAttrs.ONE_HOT_AXIS);
        int channels = axis == -1 ? 1 : c.dim(0, axis);
        int pitch = axis == -1 ? 1 : Elements.pitch(c.shape(0), axis);
        float[] least = new float[channels];
        float[] most = new float[channels];
        if (c.get(RANGE_GIVEN)) {
            least = c.tensor(1).floats();
            most = c.tensor(2).floats();
        } else {
            for (int i = 0; i < x.length; i++) {
                int channel = i / pitch % channels;
                least[channel] = Math.min(least[channel], x[i]);
                most[channel] = Math.max(most[channel], x[i]);
            }
        }
        boolean halfUp = c.get(ROUND_MODE).equals("HALF_UP");
        double[] y = new double[x.length];
        for (int i = 0; i < x.length; i++) {
            float low = least[i / pitch % channels];
            float high = most[i / pitch % channels];
            float scale = Math.min(
                    lowest * low > 0 ? lowest / low : Float.MAX_VALUE,
                    highest * high > 0 ? highest / high : Float.MAX_VALUE);
            float level = c.get(RANGE_GIVEN) ? Math.clamp(x[i] * scale, lowest, highest) : x[i] * scale;
            y[i] = (halfUp ? Math.floor(level + 0.5f) : Math.rint(level)) / scale;
        }
        return c.result(y);
    }

    private static List<Tensor> bincount(Call c) {
        Shape shape = c.infer().resultType(0).shape();
        long[] numbers = c.longs(0);
        double[] weights = c.doubles(2);
        int bins = (int) shape.dim(-1);
        double[] y = new double[Tensor.lengthOf(shape)];
        for (int i = 0; i < numbers.length; i++) {
            c.require(numbers[i] >= 0, "a number is negative");
            if (numbers[i] >= bins) continue;
            int at = (shape.rank() == 2 ? i / c.dim(0, 1) * bins : 0) + (int) numbers[i];
            y[at] = c.get(BINARY_OUTPUT) ? 1 : y[at] + (weights.length == 0 ? 1 : weights[i]);
        }
        return c.result(shape, y);
    }

    /** Each sum is divided by this power of the number of its terms. */
    private static List<Tensor> sparseSegments(Call c, double power) {
        Tensor sums = c.as(TfMath.SEGMENT_SUM, Elements.rows(c.tensor(0), c.tensor(1)), c.tensor(2))
                .getFirst();
        int[] counts = new int[(int) sums.shape().dim(0)];
        for (long segment : c.longs(2)) counts[(int) segment]++;
        double[] y = sums.doubles().clone();
        int pitch = Elements.pitch(sums.shape(), 0);
        for (int i = 0; i < y.length; i++) y[i] /= Math.pow(Math.max(counts[i / pitch], 1), power);
        return c.result(sums.shape(), y);
    }
}
