package dev.tenon.keras.layer;

import dev.tenon.keras.config.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The arguments of one call of a layer, as in Python. */
public record Arguments(List<Nest> positional, Map<String, Nest> named) {
    public static Arguments of(Nest... positional) {
        return new Arguments(List.of(positional), Map.of());
    }

    /** An argument, whether it was given by position or by name; None if it was not. */
    Nest get(int position, String name) {
        return position >= 0 && position < positional.size()
                ? positional.get(position)
                : named.getOrDefault(name, new Nest.Plain(Json.none(name)));
    }

    public Arguments with(String name, Nest value) {
        Map<String, Nest> more = new LinkedHashMap<>(named);
        more.put(name, value);
        return new Arguments(positional, more);
    }
}
