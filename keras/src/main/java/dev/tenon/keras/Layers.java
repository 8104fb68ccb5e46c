package dev.tenon.keras;

import dev.tenon.ir.support.Texts;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.ApplicationLayers;
import dev.tenon.keras.layer.Catalog;
import dev.tenon.keras.layer.Family;
import dev.tenon.keras.layer.Layer;
import dev.tenon.keras.operation.Operations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every layer that Tenon reads. */
public final class Layers implements Catalog {
    public static final Layers ALL = new Layers();

    private final List<Family> families = new ArrayList<>(Family.CLASSES);
    private final Map<String, Layer> byKind = new HashMap<>();

    private Layers() {
        families.add(new Family("Operations of Keras 3", Operations.KERAS_OPS));
        families.add(new Family("Operation layers of Keras 2", Operations.NODES));
        families.add(new Family("Functions in a TFOpLambda or a SlicingOpLambda", Operations.FUNCTIONS));
        for (Family family : families) for (Layer layer : family.layers()) byKind.put(layer.kind(), layer);
    }

    public List<Family> families() {
        return List.copyOf(families);
    }

    @Override
    public @Nullable Layer find(LayerSpec spec) {
        if (ApplicationLayers.isRegistered(spec)) return byKind.get(ApplicationLayers.SCALED_RESIDUAL);
        return spec.isBuiltIn() ? byKind.get(Operations.kind(spec)) : null;
    }

    @Override
    public Refusal whyNot(LayerSpec spec) {
        if (!spec.isBuiltIn()) return Refusal.custom();
        if (Operations.isFunction(spec))
            return Refusal.unsupported("Tenon does not know the function " + Texts.quote(Operations.kind(spec)));
        if (spec.kind().equals("Lambda")) return Refusal.unsupported("it holds Python code, which Tenon never runs");
        return Refusal.unsupported(
                spec.module().isEmpty()
                        ? "its class is custom Python code, or a layer that Tenon does not know"
                        : "Tenon does not know this layer");
    }
}
