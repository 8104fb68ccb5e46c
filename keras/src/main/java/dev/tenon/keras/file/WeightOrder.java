package dev.tenon.keras.file;

import dev.tenon.keras.config.Variables;
import dev.tenon.keras.config.Version;
import dev.tenon.keras.file.Assignment.Need;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The order in which an .h5 file lists the weights of a layer and its parts: those being trained, then the others.
 * What was frozen at the time is not always in the configuration, and some versions list layer by layer. So of the
 * orders whose shapes fit, the one that agrees best with the stored names is taken.
 */
record WeightOrder(Assignment assignment, Variables root) {
    List<Need> of(List<Stored> weights, Version version) {
        List<Need> natural = natural(root);
        List<Need> best = version.isKeras3() ? keras3(natural) : join(trained(root), untrained(root));
        if (root.parts().isEmpty() || natural.size() != weights.size()) return best;
        List<List<String>> paths = weights.stream().map(WeightOrder::path).toList();
        List<Need> unfrozen = first(natural, need -> need.slot().isTrainable());
        for (List<Need> other : List.of(natural, unfrozen, named(natural, paths)))
            if (agreement(other, weights, paths) > agreement(best, weights, paths)) best = other;
        return best;
    }

    private List<Need> natural(Variables layer) {
        return join(Assignment.own(layer), ofParts(layer, this::natural));
    }

    private List<Need> keras3(List<Need> natural) {
        if (root.isFrozen()) return natural;
        return first(natural, need -> need.slot().isTrainable() && !need.owner().isFrozen());
    }

    /** Keras 2's {@code trainable_weights}. */
    private List<Need> trained(Variables layer) {
        return layer.isFrozen() ? List.of() : join(own(layer, true), ofParts(layer, this::trained));
    }

    /** Keras 2's {@code non_trainable_weights}. */
    private List<Need> untrained(Variables layer) {
        if (!layer.isFrozen()) return join(own(layer, false), ofParts(layer, this::untrained));
        if (layer.isModel()) return join(ofParts(layer, this::trained), ofParts(layer, this::untrained));
        return join(Assignment.own(layer), ofParts(layer, this::all));
    }

    /** Keras 2's {@code weights}. */
    private List<Need> all(Variables layer) {
        return layer.isModel() ? ofParts(layer, this::all) : join(trained(layer), untrained(layer));
    }

    /** The order that the names spell out; empty unless they do so for every weight. */
    private static List<Need> named(List<Need> needs, List<List<String>> paths) {
        Map<String, List<Need>> byLayer = new HashMap<>();
        for (Need need : needs)
            byLayer.computeIfAbsent(need.owner().layerName(), _ -> new ArrayList<>())
                    .add(need);
        Set<Need> order = new LinkedHashSet<>();
        for (List<String> path : paths) {
            List<Need> matches = path.stream()
                    .flatMap(step -> byLayer.getOrDefault(step, List.of()).stream())
                    .filter(need -> need.slot().name().equals(path.getLast()))
                    .distinct()
                    .toList();
            if (matches.size() != 1 || !order.add(matches.getFirst())) return List.of();
        }
        return List.copyOf(order);
    }

    /** How many names of weights and layers an order gets right; negative if it does not fit. */
    private static int agreement(List<Need> order, List<Stored> weights, List<List<String>> paths) {
        if (order.size() != weights.size()) return -1;
        int score = 0;
        for (int i = 0; i < order.size(); i++) {
            Need need = order.get(i);
            if (!need.fits(weights.get(i))) return -1;
            if (paths.get(i).getLast().equals(need.slot().name())) score++;
            if (paths.get(i).contains(need.owner().layerName())) score++;
        }
        return score;
    }

    /** The steps of a name such as {@code dense/kernel:0}. */
    private static List<String> path(Stored weight) {
        int colon = weight.name().lastIndexOf(':');
        return List.of((colon < 0 ? weight.name() : weight.name().substring(0, colon)).split("/", -1));
    }

    private List<Need> ofParts(Variables layer, Function<Variables, List<Need>> list) {
        return assignment.parts(layer).stream()
                .flatMap(part -> list.apply(part).stream())
                .toList();
    }

    private static List<Need> own(Variables layer, boolean trainable) {
        return Assignment.own(layer).stream()
                .filter(need -> need.slot().isTrainable() == trainable)
                .toList();
    }

    private static List<Need> first(List<Need> needs, Predicate<Need> test) {
        return join(
                needs.stream().filter(test).toList(),
                needs.stream().filter(test.negate()).toList());
    }

    /** A weight that has two owners is listed once. */
    private static List<Need> join(List<Need> head, List<Need> tail) {
        Map<Variables.Slot, Need> distinct = new LinkedHashMap<>();
        for (Need need : head) distinct.putIfAbsent(need.slot(), need);
        for (Need need : tail) distinct.putIfAbsent(need.slot(), need);
        return List.copyOf(distinct.values());
    }
}
