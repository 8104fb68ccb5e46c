package dev.tenon.keras.layer;

import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Policy;
import dev.tenon.keras.config.Variables;
import java.util.ArrayList;
import java.util.List;

/** Sequential and Functional models, which are layers too. */
public final class Models {
    static final List<Layer> LAYERS = List.of(
            Layer.of("Sequential", Models::sequential).withoutCasts(),
            Layer.of("Functional", Network::call).withoutCasts(),
            Layer.of("Model", Network::call).withoutCasts());

    /** An input of a whole model. */
    public record Declared(String name, TensorType type) {}

    private Models() {}

    static List<LayerSpec> layers(LayerSpec model) {
        Json config = model.config(); // before Keras 2.2.3, a Sequential's is the list itself
        return (config.isList() ? config : config.get("layers"))
                .items().stream().map(LayerSpec::new).toList();
    }

    /** The weights of each layer. Files count layers in this order, whatever the order of their calls. */
    static List<Variables> variables(Call call, List<LayerSpec> layers) {
        call.options().ignore("layers", "dtype", "build_input_shape", "input_layers", "output_layers");
        List<Variables> all = new ArrayList<>();
        for (LayerSpec layer : layers) all.add(call.variables().item("layers", all.size(), layer));
        return all;
    }

    private static Nest sequential(Call call) {
        List<LayerSpec> layers = layers(call.spec());
        List<Variables> variables = variables(call, layers);
        Nest x = call.argument(0, "inputs");
        for (int i = 0; i < layers.size(); i++) {
            if (!layers.get(i).kind().equals("InputLayer"))
                x = call.invoke(layers.get(i), variables.get(i), Arguments.of(x));
        }
        return x;
    }

    public static List<Declared> inputs(LayerSpec model) {
        List<LayerSpec> layers = model.kind().equals("Sequential")
                ? List.of(layers(model).getFirst())
                : new Network(model).inputLayers();
        return layers.stream().map(Models::input).toList();
    }

    private static Declared input(LayerSpec layer) {
        Json config = layer.config();
        Shape shape = config.get(config.has("batch_shape") ? "batch_shape" : "batch_input_shape")
                .shape();
        return new Declared(
                layer.name(), new TensorType(Policy.of(config.get("dtype")).compute(), shape));
    }

    /** The layer behind each of a model's outputs. */
    public static List<String> outputNames(LayerSpec model) {
        return model.kind().equals("Sequential")
                ? List.of(layers(model).getLast().name())
                : new Network(model).outputNames();
    }
}
