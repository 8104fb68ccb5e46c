package dev.tenon.keras.file;

import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Variables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Which layers are met a second time, in another model or wrapper. A file stores their weights once, and only newer
 * files say which they are; so each way of telling is tried, and the number of stored weights decides.
 */
enum Sharing {
    NONE,
    MARKED,
    SAME_NAME;

    /** Each repeated layer at or below {@code root}, with the first of its kind. */
    Map<Variables, Variables> repeats(Variables root) {
        Map<Variables, Variables> repeats = new LinkedHashMap<>();
        if (this != NONE) visit(root, new HashMap<>(), repeats);
        return repeats;
    }

    private void visit(Variables layer, Map<String, List<Variables>> seen, Map<Variables, Variables> repeats) {
        LayerSpec spec = layer.layer();
        if (spec != null
                && (layer.isListed()
                        || layer.key().equals("layer")
                        || !id(layer).isEmpty())) {
            List<Variables> namesakes = seen.computeIfAbsent(spec.kind() + " " + spec.name(), _ -> new ArrayList<>());
            List<Variables> earlier = this == SAME_NAME ? namesakes : marked(layer, namesakes);
            if (earlier.size() == 1) {
                repeats.put(layer, earlier.getFirst());
                return;
            }
            namesakes.add(layer);
        }
        for (Variables part : layer.parts()) visit(part, seen, repeats);
    }

    /** Keras 2 marks each place of a shared layer, and Keras 3 all but the first. */
    private static List<Variables> marked(Variables layer, List<Variables> namesakes) {
        if (id(layer).isEmpty()) return List.of();
        List<Variables> same = withId(namesakes, id(layer));
        return same.isEmpty() ? withId(namesakes, "") : same;
    }

    private static List<Variables> withId(List<Variables> layers, String id) {
        return layers.stream().filter(layer -> id(layer).equals(id)).toList();
    }

    private static String id(Variables layer) {
        Json id = Objects.requireNonNull(layer.layer()).json().get("shared_object_id");
        return id.isNull() ? "" : id.toString();
    }
}
