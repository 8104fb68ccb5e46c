package dev.tenon.keras.config;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The weights of one layer and, below it, of its parts. Files identify a weight by its position among all others, so a
 * model is built twice: once on zeros, to learn what there is, and again when the file has filled the slots.
 */
public final class Variables {
    /** One weight. */
    public static final class Slot {
        private final String name;
        private final TensorType type;
        private final boolean trainable;
        private Tensor value;

        private Slot(String name, TensorType type, boolean trainable) {
            this.name = name;
            this.type = type;
            this.trainable = trainable;
            this.value = Tensor.splat(type.shape(), Tensor.scalar(type.dtype(), 0));
        }

        public String name() {
            return name;
        }

        public TensorType type() {
            return type;
        }

        public boolean isTrainable() {
            return trainable;
        }

        public Tensor value() {
            return value;
        }

        public void fill(Tensor stored) {
            value = stored;
        }
    }

    private final @Nullable Variables parent;
    private final String key;
    private final @Nullable LayerSpec layer;
    private final boolean listed;
    private final Map<String, Slot> slots = new LinkedHashMap<>();
    private final Map<String, Variables> parts = new LinkedHashMap<>();

    private boolean built;

    private Variables(@Nullable Variables parent, String key, @Nullable LayerSpec layer, boolean listed) {
        this.parent = parent;
        this.key = key;
        this.layer = layer;
        this.listed = listed;
    }

    public static Variables of(LayerSpec model) {
        return new Variables(null, "", model, false);
    }

    /** A layer must ask for its weights in the order in which Keras makes them. Asking again gives the same. */
    public Slot slot(String name, TensorType type, boolean trainable) {
        Slot slot = slots.computeIfAbsent(name, _ -> new Slot(name, type, trainable));
        if (slot.type.equals(type)) return slot;
        throw Refusal.invalid("its calls need a " + name + " of both " + slot.type + " and " + type);
    }

    /** Makes a part's weight this layer's own as well. */
    public void share(Slot slot) {
        slots.put(slot.name, slot);
    }

    /** The part that Keras keeps in an attribute, such as {@code cell}. Its spec is null if the file has none. */
    public Variables attribute(String name, @Nullable LayerSpec part) {
        return parts.computeIfAbsent(name, _ -> new Variables(this, name, part, false));
    }

    /** One of the parts that Keras keeps in a list, such as a model's layers. All must be asked for, in order. */
    public Variables item(String list, int index, LayerSpec part) {
        return parts.computeIfAbsent(list + "/" + index, _ -> new Variables(this, list, part, true));
    }

    /** The attribute that holds this part, or the list that it is in. */
    public String key() {
        return key;
    }

    public boolean isListed() {
        return listed;
    }

    public @Nullable LayerSpec layer() {
        return layer;
    }

    public void markBuilt() {
        built = true;
    }

    /** False for a layer of a model that no output needs. What weights it has is then not known. */
    public boolean isBuilt() {
        return built || parent == null || !parent.isModel();
    }

    /** Whether this is a model, whose parts are its layers. */
    public boolean isModel() {
        return parts.containsKey("layers/0");
    }

    /** Whether training leaves it alone. Only a model's layers can differ in that from what holds them. */
    public boolean isFrozen() {
        if (layer != null && !layer.isTrainable()) return true;
        return parent != null && !parent.isModel() && parent.isFrozen();
    }

    /** The name of the layer of a model that this is, or is a part of. */
    public String layerName() {
        return holder().name();
    }

    public String describe() {
        return holder().describe();
    }

    private LayerSpec holder() {
        return parent == null || parent.isModel() ? Objects.requireNonNull(layer) : parent.holder();
    }

    public List<Slot> slots() {
        return List.copyOf(slots.values());
    }

    public List<Variables> parts() {
        return List.copyOf(parts.values());
    }
}
