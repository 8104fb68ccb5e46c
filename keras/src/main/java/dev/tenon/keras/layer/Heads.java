package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** MultiHeadAttention and GroupQueryAttention: project, attend head by head, and project back. */
final class Heads {
    private static final List<String> KERAS_2_PARAMETERS = List.of(
            "query", "value", "key", "attention_mask", "return_attention_scores", "training", "use_causal_mask");
    private static final List<String> KERAS_3_PARAMETERS = List.of(
            "query",
            "value",
            "key",
            "query_mask",
            "value_mask",
            "key_mask",
            "attention_mask",
            "return_attention_scores",
            "training",
            "use_causal_mask");

    /** Einsum labels for the axes of a query, and for those of a key that it attends over. */
    private static final String TARGET = "abcdefgh";

    private static final String SOURCE = "ijklmnop";

    private final Call call;
    private final Graph g;
    private final Nest.Masked query;
    private final Nest.Masked value;
    private final Nest.Masked key;
    private final boolean returnsScores;

    private Heads(Call call) {
        this.call = call;
        g = call.graph();
        query = argument("query").tensor();
        value = argument("value").tensor();
        key = argument("key").isNone() ? value : argument("key").tensor();
        returnsScores = argument("return_attention_scores").plain().bool(false);
        int rank = query.value().rank();
        if (rank < 2
                || rank > TARGET.length()
                || value.value().rank() != rank
                || key.value().rank() != rank)
            throw Refusal.unsupported("its inputs must have the same number of axes, from 2 to " + TARGET.length());
        call.options().ignore("dropout", "flash_attention", "query_shape", "key_shape", "value_shape");
    }

    static Nest multiHead(Call call) {
        long heads = call.option("num_heads").integer();
        long keySize = call.option("key_dim").integer();
        Heads layer = new Heads(call);
        Value named = layer.mask("query_mask", layer.query);
        // Since Keras 3.8, only the query's own mask counts, and the layer takes the masks off its inputs for good.
        boolean takesMasks = call.version().isAtLeast(3, 8);
        Nest y = layer.run(
                heads,
                heads,
                keySize,
                call.option("value_dim").integer(keySize),
                takesMasks ? layer.query.mask() : named);
        if (takesMasks)
            for (Nest.Masked x : List.of(layer.query, layer.value, layer.key)) layer.g.setMask(x.value(), null);
        return y;
    }

    static Nest groupedQuery(Call call) {
        long heads = call.option("num_query_heads").integer();
        long shared = call.option("num_key_value_heads").integer();
        if (shared < 1 || heads % shared != 0)
            throw call.option("num_key_value_heads").expected("a divisor of num_query_heads");
        long size = call.option("head_dim").integer();
        Heads layer = new Heads(call);
        return layer.run(heads, shared, size, size, layer.mask("query_mask", layer.query));
    }

    private Nest argument(String name) {
        return call.argument((call.version().isKeras3() ? KERAS_3_PARAMETERS : KERAS_2_PARAMETERS).indexOf(name), name);
    }

    private Nest run(long heads, long sharedHeads, long keySize, long valueSize, @Nullable Value queryMask) {
        Value q = project("_query_dense", query.value(), 1, heads, keySize);
        Value k = repeat(project("_key_dense", key.value(), 1, sharedHeads, keySize), heads);
        Value gate =
                call.option("use_gate").bool(false) ? project("_gate_dense", query.value(), 1, heads, valueSize) : null;
        Value v = repeat(project("_value_dense", value.value(), 1, sharedHeads, valueSize), heads);

        int[] axes = attentionAxes();
        String target = TARGET.substring(0, q.rank() - 2) + "yz";
        char[] source = target.toCharArray();
        StringBuilder pairs = new StringBuilder();
        for (int axis : axes) source[axis] = SOURCE.charAt(axis);
        for (int axis = 0; axis < q.rank() - 1; axis++)
            if (source[axis] == target.charAt(axis)) pairs.append(source[axis]);
        for (int axis : axes) pairs.append(target.charAt(axis));
        for (int axis : axes) pairs.append(source[axis]);

        Value scores =
                einsum(g.mul(q, 1 / Math.sqrt((double) keySize)), target, k, new String(source), pairs.toString());
        Value weights = softmax(scores, allowed(queryMask), axes.length);
        Value mixed = einsum(weights, pairs.toString(), v, new String(source), target);
        if (gate != null) mixed = g.mul(mixed, g.call(TfMath.SIGMOID, gate));
        Json shape = call.option("output_shape");
        long[] sizes = shape.isNull() ? new long[] {query.value().shape().dim(-1)} : shape.integers();
        Nest.Masked y = new Nest.Masked(project("_output_dense", mixed, 2, sizes), heedsMasks() ? query.mask() : null);
        return returnsScores ? new Nest.Items(List.of(y, new Nest.Masked(weights))) : y;
    }

    private int[] attentionAxes() {
        Json option = call.option("attention_axes");
        int rank = query.value().rank();
        if (option.isNull()) return IntStream.range(1, rank - 1).toArray();
        // Before Keras 3.12, a negative axis counts from the end of the projection, which has one axis more.
        int end = call.version().isAtLeast(3, 12) ? rank : rank + 1;
        long[] axes = LongStream.of(option.integers())
                .map(axis -> axis < 0 ? axis + end : axis)
                .toArray();
        if (LongStream.of(axes)
                        .filter(axis -> axis >= 0 && axis < rank)
                        .distinct()
                        .count()
                != axes.length) throw option.unsupported();
        return LongStream.of(axes).mapToInt(axis -> (int) axis).toArray();
    }

    /** An EinsumDense from the last axes of x to new ones. */
    private Value project(String part, Value x, int consumed, long... sizes) {
        if (sizes.length > SOURCE.length()) throw call.option("output_shape").unsupported();
        Variables weights = call.variables().attribute(part, null);
        Shape shape = x.shape().slice(x.rank() - consumed, x.rank()).concat(Shape.of(sizes));
        String kept = TARGET.substring(0, x.rank() - consumed);
        String summed = "yz".substring(0, consumed);
        String made = SOURCE.substring(0, sizes.length);
        Value kernel = call.weight(weights, "kernel", shape.dims());
        Value y = einsum(g.cast(x, kernel.dtype()), kept + summed, kernel, summed + made, kept + made);
        return call.option("use_bias").bool(true) ? g.add(y, call.weight(weights, "bias", sizes)) : y;
    }

    private Value einsum(Value x, String xLabels, Value y, String yLabels, String result) {
        return g.op(TfNn.EINSUM, x, y)
                .set(TfNn.EQUATION, xLabels + "," + yLabels + "->" + result)
                .value();
    }

    /** Gives each head its copy of the one that it shares. */
    private Value repeat(Value x, long heads) {
        long shared = x.shape().dim(-2);
        if (shared == heads) return x;
        long[] picks =
                LongStream.range(0, heads).map(head -> head / (heads / shared)).toArray();
        return g.call(TfArray.GATHER_V2, x, Tensor.ints(picks), Graph.index(x.rank() - 2));
    }

    private boolean heedsMasks() {
        return call.version().isAtLeast(2, 10);
    }

    private @Nullable Value mask(String name, Nest.Masked input) {
        if (!argument(name).isNone()) return g.cast(argument(name).tensor().value(), DType.BOOL);
        return heedsMasks() ? input.mask() : null;
    }

    /** Which query may see which key; null if all may see all. */
    private @Nullable Value allowed(@Nullable Value queryMask) {
        Value allowed = queryMask == null ? null : g.expand(queryMask, -1);
        Value valueMask = mask("value_mask", value);
        Value keyMask = mask("key_mask", key);
        if (valueMask != null) allowed = AttentionLayers.both(g, allowed, g.expand(valueMask, -2));
        if (keyMask != null && !keyMask.equals(valueMask))
            allowed = AttentionLayers.both(g, allowed, g.expand(keyMask, -2));
        if (argument("use_causal_mask").plain().bool(false))
            allowed = AttentionLayers.both(g, allowed, AttentionLayers.isPast(g, distances()));
        Json reach = call.option("sliding_window");
        if (!reach.isNull()) {
            Value near = g.call(TfMath.LESS, g.call(TfMath.ABS, distances()), Graph.index(reach.integer()));
            allowed = AttentionLayers.both(g, allowed, near);
        }
        Nest given = argument("attention_mask");
        return given.isNone()
                ? allowed
                : AttentionLayers.both(g, allowed, g.cast(given.tensor().value(), DType.BOOL));
    }

    private Value distances() {
        return AttentionLayers.distances(g, g.size(query.value(), 1), g.size(value.value(), 1));
    }

    /** Over the last axes. Versions differ in what a query gets that may see nothing: the mean of all values, or zero. */
    private Value softmax(Value scores, @Nullable Value allowed, int axes) {
        long[] last = LongStream.range(scores.rank() - axes, scores.rank()).toArray();
        if (allowed == null) return Activations.softmax(g, scores, last);
        while (allowed.rank() < scores.rank()) allowed = g.expand(allowed, -2L * axes - 1);
        boolean fused = call.version().isAtLeast(3, 7)
                && call.option("dropout").number(0) == 0
                && !returnsScores
                && query.value().rank() == 3;
        Value masked = fused || call.version().isAtLeast(3, 13)
                ? g.where(allowed, scores, AttentionLayers.lowest(scores))
                : AttentionLayers.penalize(g, scores, allowed);
        Value weights = Activations.softmax(g, masked, last);
        return !fused && call.version().isAtLeast(3, 10) ? g.mul(weights, g.cast(allowed, weights.dtype())) : weights;
    }
}
