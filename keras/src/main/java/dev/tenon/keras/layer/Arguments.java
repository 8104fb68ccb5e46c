package dev.tenon.keras.layer;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The arguments of one call of a layer, as in Python. */
public record Arguments(List<Nest> positional, Map<String, Nest> named) {
    public static Arguments of(Nest... positional) {
        return new Arguments(List.of(positional), Map.of());
    }

    public Arguments with(String name, Nest value) {
        Map<String, Nest> more = new LinkedHashMap<>(named);
        more.put(name, value);
        return new Arguments(positional, more);
    }
}
