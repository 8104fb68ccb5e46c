package dev.tenon.keras.layer;

import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import org.jspecify.annotations.Nullable;

/** Where models and wrappers look up the layers inside them. */
public interface Catalog {
    /** Null for a class that is not Keras's own, even if it has the name of one that is. */
    @Nullable
    Layer find(LayerSpec spec);

    /** For a layer that {@link #find} does not. */
    Refusal whyNot(LayerSpec spec);
}
