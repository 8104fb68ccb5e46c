package dev.tenon.keras.layer;

import dev.tenon.ir.Shape;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Topology.Link;
import java.util.List;
import java.util.Set;

/** Keras 3 records the shapes that layers were given. They show where it has left an option out of the file. */
final class RecordedShapes {
    /** These record nothing, and pass their input's shape on. */
    private static final Set<String> ELEMENTWISE = Set.of("Activation", "ReLU", "LeakyReLU", "ELU", "Dropout");

    private RecordedShapes() {}

    /** The shape of a node's first result. It has no rank if the file does not show it. */
    static Shape ofResult(Topology model, int node) {
        if (!model.isSequential()) return model.recordedShape(new Link(node, 0));
        List<LayerSpec> layers = model.layers();
        for (LayerSpec next : layers.subList(model.layerIndex(node) + 1, layers.size())) {
            if (ELEMENTWISE.contains(next.kind())) continue;
            return read(next.json().get("build_config").get("input_shape"));
        }
        return Shape.UNRANKED;
    }

    /** Anything but a list of sizes, such as the shapes of several tensors, gives no rank. */
    static Shape read(Json shape) {
        if (shape.isOfClass("__tuple__")) shape = shape.get("config").get("value");
        if (!shape.isList()) return Shape.UNRANKED;
        for (Json size : shape.items())
            if (!size.isNull() && !(size.isInteger() && size.integer() >= 0)) return Shape.UNRANKED;
        return shape.shape();
    }

    /**
     * Refuses results that the model was not built for. The first size is left out, since users may set another batch.
     * A Sequential model is not checked: its layers record their first call, which may have been in another model.
     */
    static void require(Topology model, int node, Nest results) {
        List<Nest.Masked> tensors = results.tensors();
        for (int i = 0; i < tensors.size(); i++) {
            Shape recorded = model.recordedShape(new Link(node, i));
            Shape found = tensors.get(i).value().shape();
            if (!recorded.isRanked() || !found.isRanked() || recorded.rank() != found.rank()) continue;
            if (found.rank() == 0 || recorded.withDim(0, Shape.UNKNOWN).isCompatibleWith(found)) continue;
            String why =
                    "its options give a result of the shape " + found + ", but the model was built for " + recorded;
            throw Failures.of(model.layer(node), Refusal.unsupported(why));
        }
    }
}
