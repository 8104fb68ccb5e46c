package dev.tenon.keras.layer;

import dev.tenon.ir.Texts;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Functional model: layers, each with the calls that were made of it. */
final class Network {
    /** A result of a layer's call. */
    private record Source(String layer, int node, int tensor) {}

    private final LayerSpec model;
    private final List<LayerSpec> layers;
    private final Map<String, List<Nest>> results = new HashMap<>();

    Network(LayerSpec model) {
        this.model = model;
        this.layers = Models.layers(model);
    }

    static Nest call(Call call) {
        return new Network(call.spec()).run(call);
    }

    List<LayerSpec> inputLayers() {
        return sources(model.config().get("input_layers")).stream()
                .map(source -> layers.stream()
                        .filter(layer -> layer.name().equals(source.layer))
                        .findFirst()
                        .orElseThrow(() -> Refusal.invalid("it has no input layer " + Texts.quote(source.layer))))
                .toList();
    }

    List<String> outputNames() {
        return sources(model.config().get("output_layers")).stream()
                .map(Source::layer)
                .toList();
    }

    private Nest run(Call call) {
        List<Variables> variables = Models.variables(call, layers);
        List<LayerSpec> inputs = inputLayers();
        List<Nest.Masked> given = call.inputs();
        if (given.size() != inputs.size())
            throw Refusal.invalid("it has " + Texts.count(inputs.size(), "input") + ", and is given " + given.size());
        for (LayerSpec layer : layers) results.put(layer.name(), new ArrayList<>());
        for (int i = 0; i < inputs.size(); i++) results(inputs.get(i).name()).add(given.get(i));
        // Layers are listed after those that they use, but the later calls of a shared one may have to wait.
        for (boolean progress = true; progress; ) {
            progress = false;
            for (int i = 0; i < layers.size(); i++) {
                LayerSpec layer = layers.get(i);
                List<Json> nodes = layer.json().get("inbound_nodes").items();
                List<Nest> done = results(layer.name());
                while (done.size() < nodes.size()
                        && InboundNodes.references(layer, nodes.get(done.size())).stream()
                                .allMatch(this::isReady)) {
                    done.add(call.invoke(
                            layer,
                            variables.get(i),
                            new InboundNodes(this::resolve).arguments(layer, nodes.get(done.size()))));
                    progress = true;
                }
            }
        }
        return new InboundNodes(this::resolve).structure(model.config().get("output_layers"));
    }

    private List<Nest> results(String layer) {
        List<Nest> found = results.get(layer);
        if (found == null) throw Refusal.invalid("it has no layer " + Texts.quote(layer));
        return found;
    }

    private boolean isReady(InboundNodes.Reference source) {
        return source.node() < results(source.layer()).size();
    }

    private Nest resolve(InboundNodes.Reference reference) {
        List<Nest> calls = results(reference.layer());
        return calls.get(calls.size() == 1 ? 0 : (int) reference.node())
                .tensors()
                .get((int) reference.tensor());
    }

    private static @Nullable Source source(Json json) {
        Json history = json.isOfClass("__keras_tensor__") ? json.get("config").get("keras_history") : json;
        if (!history.isList() || history.items().size() < 3) return null;
        List<Json> parts = history.items();
        if (!parts.get(0).isString() || !parts.get(1).isInteger()) return null;
        return new Source(parts.get(0).string(), (int) parts.get(1).integer(), (int)
                parts.get(2).integer());
    }

    private static List<Source> sources(Json json) {
        Source source = source(json);
        if (source != null) return List.of(source);
        List<Source> all = new ArrayList<>();
        if (json.isList()) for (Json item : json.items()) all.addAll(sources(item));
        if (json.isObject()) for (Json field : json.fields().values()) all.addAll(sources(field));
        return all;
    }
}
