package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Layers that centre and scale their input. Most take their statistics in float32 under mixed precision too. */
final class NormalizationLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.keepingMask("BatchNormalization", widened(NormalizationLayers::batch)),
            Layer.keepingMask("BatchNormalizationV1", widened(NormalizationLayers::batch)),
            Layer.keepingMask("BatchNormalizationV2", widened(NormalizationLayers::batch)),
            Layer.keepingMask("SyncBatchNormalization", widened(NormalizationLayers::batch)),
            Layer.keepingMask("LayerNormalization", widened(NormalizationLayers::layer)),
            Layer.keepingMask("GroupNormalization", widened(NormalizationLayers::group)),
            Layer.droppingMask("RMSNormalization", widened(NormalizationLayers::rootMeanSquare)),
            Layer.keepingMask("UnitNormalization", NormalizationLayers::unit),
            Layer.droppingMask("SpectralNormalization", NormalizationLayers::spectral));

    private static final double EPSILON = 1e-3;

    private NormalizationLayers() {}

    private static Function<Call, Value> widened(BiFunction<Call, Value, Value> body) {
        return call -> {
            Graph g = call.graph();
            DType compute = call.policy().compute();
            return g.cast(body.apply(call, g.cast(call.input(), compute == DType.F64 ? compute : DType.F32)), compute);
        };
    }

    private static Value batch(Call call, Value x) {
        call.options().ignore("momentum", "renorm_clipping", "renorm_momentum", "synchronized", "fused");
        Graph g = call.graph();
        long[] axes = axes(call, x);
        long[] stored = axes.length == 1 ? sizes(x, axes) : spread(x, axes);
        Weights weights = new Weights(call, x, stored, spread(x, axes));
        Value gamma = weights.ifOption("scale", "gamma");
        Value beta = weights.ifOption("center", "beta");
        Value mean = weights.get("moving_mean", false);
        Value variance = weights.get("moving_variance", false);
        if (call.option("renorm").bool(false))
            for (String name : List.of("moving_stddev", "renorm_mean", "renorm_stddev")) weights.get(name, false);
        Value gain = affine(g, inverseRoot(call, variance, EPSILON), gamma, null);
        Value shift = g.sub(beta == null ? Graph.scalar(0, x) : beta, g.mul(mean, gain));
        return affine(g, x, gain, shift);
    }

    private static Value layer(Call call, Value x) {
        Graph g = call.graph();
        long[] axes = axes(call, x);
        Weights weights = new Weights(call, x, sizes(x, axes), spread(x, axes));
        if (!call.option("rms_scaling").bool(false))
            return affine(
                    g,
                    standardize(call, x, axes),
                    weights.ifOption("scale", "gamma"),
                    weights.ifOption("center", "beta"));
        // Despite its name, this divides by the standard deviation.
        call.options().ignore("scale", "center");
        Value gain = inverseDeviation(call, x, g.reduce(TfMath.MEAN, x, true, axes), axes);
        return g.mul(g.mul(x, gain), weights.get("gamma", true));
    }

    private static Value group(Call call, Value x) {
        Graph g = call.graph();
        if (call.mask() != null
                && call.version().isAtLeast(2, 14)
                && !call.version().isKeras3()) throw Refusal.unsupported("it has a mask");
        long[] axes = axes(call, x);
        if (axes.length != 1 || axes[0] == 0) throw call.option("axis").unsupported();
        int axis = (int) axes[0];
        Weights weights = new Weights(call, x, sizes(x, axes), spread(x, axes));
        Value gamma = weights.ifOption("scale", "gamma");
        Value beta = weights.ifOption("center", "beta");
        long channels = x.shape().dim(axis);
        long given = call.option("groups").integer(32);
        long groups = given == -1 ? channels : given;
        if (groups < 1 || channels % groups != 0) throw call.option("groups").expected("a divisor of the channels");
        if (groups == channels) return affine(g, standardize(call, x, within(x, axis)), gamma, beta);
        List<Value> whole = g.sizes(x, 0);
        List<Input> split = new ArrayList<>(whole);
        split.set(axis, Graph.index(channels / groups));
        split.add(axis, Graph.index(groups));
        Value grouped = g.reshape(x, split);
        return affine(g, g.reshape(standardize(call, grouped, within(grouped, axis)), whole), gamma, beta);
    }

    /** All axes but the batch and that of the groups. */
    private static long[] within(Value x, int groups) {
        return LongStream.range(1, x.rank()).filter(axis -> axis != groups).toArray();
    }

    /** Keras broadcasts the scale from the last axis, whichever axes it was made for. */
    private static Value rootMeanSquare(Call call, Value x) {
        Graph g = call.graph();
        long[] axes = axes(call, x);
        Value scale = new Weights(call, x, sizes(x, axes), sizes(x, axes)).get("scale", true);
        Value power = g.reduce(TfMath.MEAN, g.call(TfMath.SQUARE, x), true, axes);
        return g.mul(g.mul(x, inverseRoot(call, power, 1e-6)), scale);
    }

    private static Value unit(Call call) {
        Graph g = call.graph();
        Value x = g.cast(call.input(), call.policy().compute());
        Value squares = g.reduce(TfMath.SUM, g.call(TfMath.SQUARE, x), true, axes(call, x));
        double floor =
                call.version().isAtLeast(3, 6) ? 1e-24 : 1e-12; // of the norm since then, and of its square before
        return g.mul(x, g.call(TfMath.RSQRT, g.call(TfMath.MAXIMUM, squares, Graph.scalar(floor, x))));
    }

    /** Training leaves the inner layer's kernel normalized, so inference only calls that layer. */
    private static Value spectral(Call call) {
        call.options().ignore("power_iterations");
        LayerSpec inner = new LayerSpec(call.option("layer"));
        Variables weights = call.variables().attribute("layer", inner);
        Value x = call.input();
        Value y = call.invoke(inner, weights, Arguments.of(call.argument(0, "inputs")))
                .tensor()
                .value();
        if (weights.slots().isEmpty()) throw Refusal.invalid("the layer in it has no kernel");
        Variables.Slot kernel = weights.slots().getFirst();
        call.variables().share(kernel);
        call.variable(
                call.variables(),
                "vector_u",
                false,
                kernel.type().dtype(),
                1,
                kernel.type().shape().dim(-1));
        return call.version().isKeras3() ? call.graph().cast(y, x.dtype()) : y;
    }

    private static Value standardize(Call call, Value x, long[] axes) {
        Graph g = call.graph();
        Value mean = g.reduce(TfMath.MEAN, x, true, axes);
        return g.mul(g.sub(x, mean), inverseDeviation(call, x, mean, axes));
    }

    private static Value inverseDeviation(Call call, Value x, Value mean, long[] axes) {
        Graph g = call.graph();
        return inverseRoot(
                call, g.reduce(TfMath.MEAN, g.call(TfMath.SQUARED_DIFFERENCE, x, mean), true, axes), EPSILON);
    }

    private static Value inverseRoot(Call call, Value x, double defaultEpsilon) {
        Graph g = call.graph();
        return g.call(TfMath.RSQRT, g.add(x, call.option("epsilon").number(defaultEpsilon)));
    }

    private static Value affine(Graph g, Value x, @Nullable Value gain, @Nullable Value shift) {
        Value scaled = gain == null ? x : g.mul(x, gain);
        return shift == null ? scaled : g.add(scaled, shift);
    }

    private static long[] axes(Call call, Value x) {
        Json axis = call.option("axis");
        return LongStream.of(axis.isNull() ? new long[] {-1} : axis.integers())
                .map(x.shape()::axis)
                .toArray();
    }

    private static long[] sizes(Value x, long[] axes) {
        return LongStream.of(axes).map(axis -> x.shape().dim((int) axis)).toArray();
    }

    /** The shape of x, with ones outside some axes. */
    private static long[] spread(Value x, long[] axes) {
        long[] dims = new long[x.rank()];
        Arrays.fill(dims, 1);
        for (long axis : axes) dims[(int) axis] = x.shape().dim((int) axis);
        return dims;
    }

    /** A layer's weights, which are stored in one shape and applied in another. */
    private static final class Weights {
        private final Call call;
        private final DType dtype;
        private final long[] stored;
        private final long[] applied;

        Weights(Call call, Value x, long[] stored, long[] applied) {
            this.call = call;
            this.dtype = x.dtype();
            this.stored = stored;
            this.applied = LongStream.of(applied).dropWhile(size -> size == 1).toArray();
        }

        Value get(String name, boolean trainable) {
            return call.graph().reshape(call.variable(call.variables(), name, trainable, dtype, stored), applied);
        }

        @Nullable
        Value ifOption(String option, String name) {
            return call.option(option).bool(true) ? get(name, true) : null;
        }
    }
}
