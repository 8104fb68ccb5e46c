package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;
import java.util.stream.LongStream;

/** Activations that are layers, and so can have options. */
final class ActivationLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.keepingMask("Activation", call -> Activations.apply(call, call.option("activation"), call.input())),
            Layer.keepingMask("ReLU", ActivationLayers::relu),
            Layer.keepingMask("LeakyReLU", ActivationLayers::leakyRelu),
            Layer.keepingMask("PReLU", ActivationLayers::prelu),
            Layer.keepingMask("ELU", ActivationLayers::elu),
            Layer.keepingMask("ThresholdedReLU", call -> above(call.graph(), call.input(), number(call, "theta", 1))),
            Layer.keepingMask("Softmax", ActivationLayers::softmax));

    private ActivationLayers() {}

    private static double number(Call call, String option, double fallback) {
        return Literals.number(call.option(option), fallback);
    }

    private static Value relu(Call call) {
        Graph g = call.graph();
        Value x = call.input();
        double max = number(call, "max_value", Double.POSITIVE_INFINITY);
        double slope = number(call, "negative_slope", 0), threshold = number(call, "threshold", 0);
        Value y;
        if (threshold != 0) {
            Input below = slope == 0 ? Graph.scalar(0, x) : g.mul(g.add(x, -threshold), slope);
            y = g.where(Activations.exceeds(g, x, threshold), x, below);
        } else if (slope == 0 && max == 6) {
            return g.call(TfMath.RELU6, x);
        } else {
            y = Activations.leakyRelu(g, x, slope);
        }
        return Double.isInfinite(max) ? y : g.call(TfMath.MINIMUM, y, Graph.scalar(max, y));
    }

    private static Value above(Graph g, Value x, double threshold) {
        return g.where(Activations.exceeds(g, x, threshold), x, Graph.scalar(0, x));
    }

    private static Value leakyRelu(Call call) {
        double slope = number(call, "negative_slope", number(call, "alpha", 0.3));
        return Activations.leakyRelu(call.graph(), call.input(), slope);
    }

    private static Value prelu(Call call) {
        Graph g = call.graph();
        Value x = call.input();
        Shape slopes = x.shape().remove(0);
        Json shared = call.option("shared_axes");
        // Keras subtracts one for the batch even from an axis that counts from the end.
        if (!shared.isNull()) for (long axis : shared.integers()) slopes = slopes.withDim(slopes.axis(axis - 1), 1);
        Value negative = g.call(TfMath.RELU, g.call(TfMath.NEG, x));
        return g.sub(g.call(TfMath.RELU, x), g.mul(negative, call.weight("alpha", slopes.dims())));
    }

    private static Value elu(Call call) {
        Graph g = call.graph();
        Value x = call.input(), y = g.call(TfMath.ELU, x);
        double alpha = number(call, "alpha", 1);
        return alpha == 1 ? y : Activations.leakyRelu(g, y, alpha);
    }

    private static Value softmax(Call call) {
        Graph g = call.graph();
        Value x = call.input();
        long[] axes = call.option("axis").isNull()
                ? defaultAxes(call)
                : call.option("axis").integers();
        Nest given = call.argument(1, "mask");
        Value mask = given.isNone() ? call.mask() : given.tensor().value();
        if (mask == null || !call.version().isAtLeast(2, 4)) return Activations.softmax(g, x, axes);
        Value kept = g.cast(mask, x.dtype());
        Value penalty = g.mul(g.add(kept, -1), x.dtype() == DType.F16 ? 3e4 : 1e9);
        Value y = Activations.softmax(g, g.add(x, penalty), axes);
        return call.version().isAtLeast(3, 10) ? g.mul(y, kept) : y;
    }

    /** An axis of None stands for all of them. */
    private static long[] defaultAxes(Call call) {
        return call.options().has("axis")
                ? LongStream.range(0, call.input().rank()).toArray()
                : new long[] {-1};
    }
}
