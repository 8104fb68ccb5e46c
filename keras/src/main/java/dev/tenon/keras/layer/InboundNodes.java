package dev.tenon.keras.layer;

import dev.tenon.ir.Shape;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads how a Functional model writes down a call, and the tensors in it. */
final class InboundNodes {
    /** A result of a layer's call, numbered as in the file. Its shape has no rank if the file does not record it. */
    record Reference(String layer, long node, long tensor, Shape shape) {}

    private static final String CONSTANT = "_CONSTANT_VALUE";
    /** To all other layers, Keras 2 passes a list of one tensor as the tensor. */
    private static final Set<String> KEEP_LISTS =
            Set.of("TFOpLambda", "SlicingOpLambda", "InstanceMethod", "InstanceProperty", "ClassMethod");

    private final Function<Reference, Nest> tensors;

    InboundNodes(Function<Reference, Nest> tensors) {
        this.tensors = tensors;
    }

    static List<Reference> references(LayerSpec layer, Json node) {
        List<Reference> found = new ArrayList<>();
        recording(found).arguments(layer, node);
        return found;
    }

    static List<Reference> references(Json structure) {
        List<Reference> found = new ArrayList<>();
        recording(found).structure(structure);
        return found;
    }

    private static InboundNodes recording(List<Reference> found) {
        return new InboundNodes(reference -> {
            found.add(reference);
            return new Nest.Plain(Json.none(reference.layer()));
        });
    }

    Arguments arguments(LayerSpec layer, Json node) {
        if (node.has("args") && node.has("kwargs")) {
            List<Nest> positional = node.get("args").items().stream()
                    .map(value -> read(value, this::tagged))
                    .toList();
            return new Arguments(positional, named(node.get("kwargs"), this::tagged));
        }
        // Keras 2 writes the first argument, and repeats all the others in each of its leaves.
        List<Json> leaves = new ArrayList<>();
        Nest first = read(node, value -> {
            Nest leaf = isConstant(value) ? new Nest.Plain(value.items().get(2)) : listed(value);
            if (leaf != null) leaves.add(value);
            return leaf;
        });
        if (leaves.isEmpty()) throw Refusal.invalid(layer.describe() + " is called without an input");
        if (first instanceof Nest.Items && leaves.size() == 1 && !KEEP_LISTS.contains(layer.kind()))
            first = first.leaves().getFirst();
        List<Json> last = leaves.getLast().items();
        return new Arguments(List.of(first), last.size() < 4 ? Map.of() : named(last.get(3), this::listed));
    }

    /** A model's {@code output_layers}. */
    Nest structure(Json json) {
        return read(json, this::listed);
    }

    private static Map<String, Nest> named(Json arguments, Function<Json, @Nullable Nest> leaf) {
        Map<String, Nest> named = new LinkedHashMap<>();
        if (!arguments.isNull()) arguments.fields().forEach((name, value) -> named.put(name, read(value, leaf)));
        return named;
    }

    /** A part that has no tensor in it stays one plain value. */
    private static Nest read(Json json, Function<Json, @Nullable Nest> leaf) {
        Nest found = leaf.apply(json);
        if (found != null) return found;
        if (json.isList()) {
            List<Nest> items = new ArrayList<>();
            for (Json item : json.items()) items.add(read(item, leaf));
            if (!items.stream().allMatch(Nest.Plain.class::isInstance)) return new Nest.Items(items);
            return new Nest.Plain(json.withItems(items.stream().map(Nest::plain).toList()));
        }
        if (!json.isObject()) return new Nest.Plain(json);
        Map<String, Nest> fields = new TreeMap<>(); // Keras numbers a dictionary's tensors in the order of their keys
        for (Map.Entry<String, Json> field : json.fields().entrySet())
            fields.put(field.getKey(), read(field.getValue(), leaf));
        boolean plain = fields.values().stream().allMatch(Nest.Plain.class::isInstance);
        return plain ? new Nest.Plain(json) : new Nest.Fields(fields);
    }

    private @Nullable Nest tagged(Json json) {
        if (!json.isOfClass("__keras_tensor__")) return null;
        Json history = json.get("config").get("keras_history");
        Reference reference =
                reference(history, RecordedShapes.read(json.get("config").get("shape")));
        if (reference == null) throw history.expected("a layer and two indices");
        return tensors.apply(reference);
    }

    private @Nullable Nest listed(Json json) {
        Reference reference = reference(json);
        return reference == null ? null : tensors.apply(reference);
    }

    static @Nullable Reference reference(Json json) {
        return reference(json, Shape.UNRANKED);
    }

    private static @Nullable Reference reference(Json json, Shape shape) {
        if (!isLeaf(json) || !json.items().get(2).isInteger()) return null;
        List<Json> parts = json.items();
        return new Reference(
                parts.get(0).string(), parts.get(1).integer(), parts.get(2).integer(), shape);
    }

    private static boolean isConstant(Json json) {
        return isLeaf(json) && json.items().getFirst().string().equals(CONSTANT);
    }

    private static boolean isLeaf(Json json) {
        if (!json.isList()) return false;
        List<Json> parts = json.items();
        return (parts.size() == 3 || parts.size() == 4)
                && parts.get(0).isString()
                && parts.get(1).isInteger();
    }
}
