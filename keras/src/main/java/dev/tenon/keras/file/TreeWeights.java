package dev.tenon.keras.file;

import dev.tenon.keras.config.Variables;
import io.jhdf.api.Group;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The layout of .keras files: a group for each part, named after its attribute or, in a list, after its class. */
record TreeWeights(Group root) implements KerasFile.Weights {
    @Override
    public void fill(Variables model) {
        fill(model, "");
    }

    private void fill(Variables layer, String path) {
        List<Variables.Slot> slots = layer.slots();
        for (int i = 0; i < slots.size(); i++) Datasets.fill(slots.get(i), root.getDatasetByPath(path + "vars/" + i));
        Map<String, Integer> used = new HashMap<>();
        for (Variables part : layer.parts()) {
            String name = part.key();
            if (part.isListed()) {
                name += "/" + snakeCase(Objects.requireNonNull(part.layer()).kind());
                int earlier = used.merge(name, 1, Integer::sum) - 1;
                if (earlier > 0) name += "_" + earlier;
            }
            fill(part, path + name + "/");
        }
    }

    private static String snakeCase(String name) {
        return name.replaceAll("(.)([A-Z][a-z]+)", "$1_$2")
                .replaceAll("([a-z])([A-Z])", "$1_$2")
                .toLowerCase(Locale.ROOT);
    }
}
