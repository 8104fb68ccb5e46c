package dev.tenon.keras.operation;

import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.layer.Layer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The layers that Keras records when a function is applied to a model's tensors. */
public final class Operations {
    static final String KERAS = "ops.";
    static final String TENSORFLOW = "tf.";

    private static final String V1 = "compat.v1.";

    /** Functions that some releases record under another name. */
    private static final Map<String, String> RENAMED =
            Map.of("nn.swish", "nn.silu", "compat.v1.image.resize", "compat.v1.image.resize_images");

    private static final List<Layer> ALL = Stream.of(
                    Elementwise.ROWS,
                    Reductions.ROWS,
                    Rearranging.ROWS,
                    Indexing.ROWS,
                    Generators.ROWS,
                    Products.ROWS,
                    Neural.ROWS,
                    Images.ROWS)
            .flatMap(List::stream)
            .flatMap(row -> row.layers().stream())
            .sorted(Comparator.comparing(Layer::kind))
            .toList();
    private static final Set<String> KINDS = ALL.stream().map(Layer::kind).collect(Collectors.toSet());

    public static final List<Layer> KERAS_OPS = startingWith(KERAS);
    public static final List<Layer> FUNCTIONS = startingWith(TENSORFLOW);
    public static final List<Layer> NODES =
            List.of(Layer.of("TensorFlowOpLayer", NodeLayer::call).withoutCasts());

    private Operations() {}

    private static List<Layer> startingWith(String prefix) {
        return ALL.stream().filter(layer -> layer.kind().startsWith(prefix)).toList();
    }

    /** The name that a layer is listed under: its class, unless it is an operation. */
    public static String kind(LayerSpec spec) {
        if (isKerasOp(spec)) return KERAS + spec.kind();
        if (!isFunction(spec)) return spec.kind();
        String function = spec.config().get("function").string();
        function = RENAMED.getOrDefault(function, function);
        // A function of TensorFlow 1 has a row of its own only if it means something else than its successor.
        if (function.startsWith(V1) && !KINDS.contains(TENSORFLOW + function))
            function = function.substring(V1.length());
        return TENSORFLOW + function;
    }

    /** An .h5 file names no modules, but there most layers say whether they are trainable, and no operation does. */
    private static boolean isKerasOp(LayerSpec spec) {
        if (!spec.module().isEmpty()) return spec.module().matches("keras(\\.src)?\\.ops(\\..*)?");
        // Such as SpatialDropout2D and Discretization, which give only their type.
        if (spec.config().has("dtype") && !KINDS.contains(KERAS + spec.kind())) return false;
        Json nodes = spec.json().get("inbound_nodes");
        return nodes.isList()
                && nodes.items().stream().anyMatch(node -> node.has("args"))
                && !spec.config().has("trainable")
                && !spec.config().has("layers");
    }

    /** Whether the layer wraps a TensorFlow function. */
    public static boolean isFunction(LayerSpec spec) {
        return (spec.kind().equals("TFOpLambda") || spec.kind().equals("SlicingOpLambda"))
                && spec.config().get("function").isString();
    }
}
