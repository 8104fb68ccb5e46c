package dev.tenon.keras.file;

import dev.tenon.keras.config.Variables;
import io.jhdf.api.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The layout of .h5 files: a list of weights for each of the model's own layers, with the trainable ones first. */
record ListedWeights(Group root) implements KerasFile.Weights {
    @Override
    public void fill(Variables model) {
        for (Variables layer : model.parts()) {
            List<Variables.Slot> slots = new ArrayList<>();
            collect(layer, true, slots);
            collect(layer, false, slots);
            if (slots.isEmpty()) continue;
            Group group =
                    (Group) root.getByPath(Objects.requireNonNull(layer.layer()).name());
            String[] names = (String[]) group.getAttribute("weight_names").getData();
            for (int i = 0; i < names.length; i++) Datasets.fill(slots.get(i), group.getDatasetByPath(names[i]));
        }
    }

    private static void collect(Variables layer, boolean trainable, List<Variables.Slot> slots) {
        for (Variables.Slot slot : layer.slots()) if (slot.isTrainable() == trainable) slots.add(slot);
        for (Variables part : layer.parts()) collect(part, trainable, slots);
    }
}
