package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import java.util.List;

/** Dense layers, and those that do nothing in inference. */
final class CoreLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.keepingMask("Dense", CoreLayers::dense),
            Layer.keepingMask("Activation", call -> Activations.apply(call, call.option("activation"), call.input())),
            Layer.keepingMask("Dropout", CoreLayers::dropout));

    private CoreLayers() {}

    private static Value dense(Call call) {
        Graph g = call.graph();
        Value x = g.cast(call.input(), call.policy().compute());
        long units = call.option("units").integer();
        Value y = g.matmul(x, call.weight("kernel", x.shape().dim(x.rank() - 1), units));
        if (call.option("use_bias").bool(true)) y = g.add(y, call.weight("bias", units));
        return Activations.apply(call, call.option("activation"), y);
    }

    private static Value dropout(Call call) {
        call.options().ignore("rate", "noise_shape");
        return call.input();
    }
}
