package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;

/** The functions that an {@code activation} option can name. */
public final class Activations {
    private Activations() {}

    public static Value apply(Call call, Json activation, Value x) {
        Graph g = call.graph();
        return switch (activation.string("linear")) {
            case "linear" -> x;
            case "relu" -> g.call(TfMath.RELU, x);
            case "sigmoid" -> g.call(TfMath.SIGMOID, x);
            case "tanh" -> g.call(TfMath.TANH, x);
            case "softmax" -> g.call(TfNn.SOFTMAX, x);
            default -> throw activation.unsupported();
        };
    }
}
