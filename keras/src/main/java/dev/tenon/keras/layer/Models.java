package dev.tenon.keras.layer;

import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Policy;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Version;
import java.util.List;
import java.util.Locale;

/** Sequential and Functional models, which are layers too. */
public final class Models {
    static final List<Layer> LAYERS = List.of(
            Layer.of("Sequential", Network::call).withoutCasts(),
            Layer.of("Functional", Network::call).withoutCasts(),
            Layer.of("Model", Network::call).withoutCasts()); // Functional, before Keras 2.4

    public static final int MAX_NESTING = 50;
    /** A model that calls the next one twice, and so on, is small in a file and huge when it is unfolded. */
    public static final int MAX_CALLS = 200_000;

    private Models() {}

    public static boolean isModel(LayerSpec spec) {
        for (Layer model : LAYERS) if (model.kind().equals(spec.kind())) return spec.isBuiltIn();
        return false;
    }

    public static boolean isInput(LayerSpec layer) {
        return layer.kind().equals("InputLayer");
    }

    public static List<LayerSpec> layers(LayerSpec model) {
        Json config = model.config(); // before Keras 2.2.3, a Sequential's is the list itself
        return (config.isList() ? config : config.get("layers"))
                .items().stream().map(LayerSpec::new).toList();
    }

    /** The layers directly inside a model or a wrapper. */
    public static List<LayerSpec> parts(LayerSpec layer) {
        if (isModel(layer)) return layers(layer);
        Json wrapped = layer.config().get("layer");
        return wrapped.has("class_name") ? List.of(new LayerSpec(wrapped)) : List.of();
    }

    public static void requireWithinLimits(LayerSpec model, Version version) {
        unfoldedSize(model, version, 0);
    }

    private static long unfoldedSize(LayerSpec layer, Version version, int depth) {
        List<LayerSpec> parts = parts(layer);
        if (parts.isEmpty()) return 1;
        if (depth >= MAX_NESTING) throw Refusal.tooLarge("its models are nested more than " + MAX_NESTING + " deep");
        long[] sizes = new long[parts.size()];
        for (int i = 0; i < sizes.length; i++) sizes[i] = unfoldedSize(parts.get(i), version, depth + 1);
        if (!isModel(layer)) return sizes[0] * (layer.kind().equals("Bidirectional") ? 2 : 1);
        Topology topology = new Topology(layer, version);
        long size = 0;
        for (int node = 0; node < topology.size(); node++)
            size += topology.needs(node).isEmpty() ? 1 : sizes[topology.layerIndex(node)];
        size = Math.max(size, parts.size());
        if (size <= MAX_CALLS) return size;
        throw Refusal.tooLarge(String.format(Locale.ROOT, "it unfolds to more than %,d calls of layers", MAX_CALLS));
    }

    /** The type of a model's input. It has no rank if the model is a Sequential one that was never built. */
    public static TensorType inputType(Topology model, int node) {
        LayerSpec layer = model.layer(node);
        for (String kind : List.of("sparse", "ragged")) {
            if (isInput(layer) && layer.config().get(kind).bool(false))
                throw Refusal.unsupported(layer.describe() + " is " + kind + ", and only dense tensors can be inputs");
        }
        TensorType type = inputType(layer);
        if (isModel(layer)) {
            Topology first = new Topology(layer, model.version());
            if (first.inputs().size() != 1) throw Refusal.unsupported("it starts with a model of several inputs");
            type = inputType(first, first.inputs().getFirst().link().node());
        }
        if (type.shape().isRanked()) return type;
        Json built = model.model().config().get("build_input_shape");
        if (built.isNull()) built = model.model().json().get("build_config").get("input_shape");
        if (built.isOfClass("TensorShape")) built = built.get("items");
        return built.isList() ? type.with(built.shape()) : type;
    }

    /** What an InputLayer declares, or the first layer of a Sequential model in its place. */
    static TensorType inputType(LayerSpec layer) {
        Json config = layer.config();
        Json shape = config.get(config.has("batch_shape") ? "batch_shape" : "batch_input_shape");
        return new TensorType(
                Policy.of(config.get("dtype")).variables(), shape.isNull() ? Shape.UNRANKED : shape.shape());
    }
}
