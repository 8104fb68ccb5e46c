package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import java.util.List;

/** The classes that ConvNeXt and InceptionResNetV2 of {@code keras.applications} define for themselves. */
public final class ApplicationLayers {
    public static final String SCALED_RESIDUAL = "CustomScaleLayer";

    static final List<Layer> LAYERS = List.of(
            Layer.droppingMask("LayerScale", ApplicationLayers::layerScale),
            Layer.droppingMask("StochasticDepth", ApplicationLayers::stochasticDepth),
            Layer.droppingMask(SCALED_RESIDUAL, ApplicationLayers::scaledResidual));

    private ApplicationLayers() {}

    /** Keras 2 registers this class as it would a user's. */
    public static boolean isRegistered(LayerSpec spec) {
        return spec.kind().equals("Custom>" + SCALED_RESIDUAL);
    }

    private static Value layerScale(Call call) {
        requireOptions(call, "init_values", "projection_dim");
        Value gamma = call.weight("gamma", call.option("projection_dim").integer());
        return call.graph().mul(call.input(), gamma);
    }

    private static Value stochasticDepth(Call call) {
        requireOptions(call, "drop_path_rate");
        return call.input();
    }

    private static Value scaledResidual(Call call) {
        requireOptions(call, "scale");
        List<Nest.Masked> pair = call.inputs();
        if (pair.size() != 2) throw Refusal.custom();
        Graph g = call.graph();
        return g.add(
                pair.get(0).value(),
                g.mul(pair.get(1).value(), call.option("scale").number()));
    }

    /** Users give these names to classes of their own, which an .h5 file tells apart only by their options. */
    private static void requireOptions(Call call, String... names) {
        for (String name : names) if (!call.option(name).isNumber()) throw Refusal.custom();
    }
}
