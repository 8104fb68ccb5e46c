package dev.tenon.keras.config;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A layer's configuration. It notes what is read, because an option that nobody reads could change the result. */
public final class Options {
    private static final Set<String> INERT = Set.of(
            "name", "trainable", "batch_input_shape", "input_shape", "seed", "autocast", "dynamic", "shared_object_id");
    private static final List<String> TRAINING_SUFFIXES = List.of("_initializer", "_regularizer", "_constraint");

    private final Json config;
    private final Set<String> read = new HashSet<>();

    public Options(Json config) {
        this.config = config;
    }

    public Json get(String name) {
        read.add(name);
        return config.get(name);
    }

    /** Whether the file has the option, even as null. This does not count as reading it. */
    public boolean has(String name) {
        return config.has(name);
    }

    /** These options cannot change what the layer computes in inference. */
    public void ignore(String... names) {
        Collections.addAll(read, names);
    }

    /** Refuses an option that has a value and was not read. */
    public void requireAllRead() {
        if (config.isList()) return; // an old Sequential model
        for (Map.Entry<String, Json> option : config.fields().entrySet()) {
            String name = option.getKey();
            if (read.contains(name) || INERT.contains(name) || option.getValue().isNull()) continue;
            if (TRAINING_SUFFIXES.stream().noneMatch(name::endsWith))
                throw option.getValue().unsupported();
        }
    }
}
