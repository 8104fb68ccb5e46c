package dev.tenon.keras.layer;

import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Version;

/** Calls that pass {@code training=True}, which keeps a layer random, or learning, outside of training. */
final class Training {
    private static final String ARGUMENT = "training";

    private Training() {}

    /** In inference, a model of Keras 3 overrides the argument in all of its calls. */
    static boolean isOn(Arguments arguments, Version version) {
        if (version.isKeras3()) return false;
        Nest given = arguments.named().get(ARGUMENT);
        return given != null
                && !(given instanceof Nest.Plain plain && !plain.json().bool(false));
    }

    /** For a layer inside one that is training. The inner call may say otherwise. */
    static Arguments passOn(Arguments arguments) {
        boolean keeps = !arguments.get(-1, ARGUMENT).isNone();
        return keeps ? arguments : arguments.with(ARGUMENT, new Nest.Plain(Json.of(ARGUMENT, true)));
    }

    static void requireNoEffect(LayerSpec layer, Version version) {
        if (matters(layer, version))
            throw Refusal.unsupported(
                    "it is called with training=True, so it does not compute what it would in inference",
                    "build the model without that argument, load its weights, and save it again");
    }

    private static boolean matters(LayerSpec layer, Version version) {
        String kind = layer.kind();
        Json config = layer.config();
        if (kind.endsWith("BatchNormalization")) return layer.isTrainable() || !version.isAtLeast(2, 4);
        if (kind.contains("Dropout")) return config.get("rate").number(1) > 0;
        if (kind.equals("GaussianNoise")) return config.get("stddev").number(1) > 0;
        if (kind.equals("StochasticDepth")) return config.get("drop_path_rate").number(1) > 0;
        if (kind.equals("SpectralNormalization") || kind.startsWith("Random")) return true;
        if (config.get("dropout").number(0) > 0
                || config.get("recurrent_dropout").number(0) > 0) return true;
        if (config.has("cells"))
            return config.get("cells").items().stream().anyMatch(cell -> matters(new LayerSpec(cell), version));
        for (String part : new String[] {"cell", "layer", "backward_layer"})
            if (config.get(part).has("class_name") && matters(new LayerSpec(config.get(part)), version)) return true;
        return false;
    }
}
