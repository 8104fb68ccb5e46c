package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Attention without projections, and what the layers with {@link Heads} share with it. */
final class AttentionLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.of("MultiHeadAttention", Heads::multiHead),
            Layer.of("GroupedQueryAttention", Heads::groupedQuery),
            Layer.of("GroupQueryAttention", Heads::groupedQuery),
            Layer.of("Attention", call -> attend(call, AttentionLayers::multiplicative)),
            Layer.of("AdditiveAttention", call -> attend(call, AttentionLayers::additive)));

    /** How well each query matches each key. */
    private interface Score {
        Value of(Call call, Value query, Value key);
    }

    private AttentionLayers() {}

    private static Nest attend(Call call, Score score) {
        call.options().ignore("dropout");
        Graph g = call.graph();
        List<Nest.Masked> inputs = call.inputs();
        if (inputs.size() != 2 && inputs.size() != 3)
            throw Refusal.invalid("it takes a query, a value and perhaps a key");
        Value query = inputs.getFirst().value();
        Value key = inputs.getLast().value();
        Value queryMask = maskOf(call, 0);
        Value allowed = maskOf(call, 1);
        boolean alwaysCausal = call.option("causal").bool(false); // before Keras 2.10
        boolean causal = call.argument(4, "use_causal_mask").plain().bool(false) || alwaysCausal;
        // Keras 3 leaves a mask of more axes to broadcasting.
        if (allowed != null && (causal || allowed.rank() == 2 || !call.version().isKeras3()))
            allowed = g.expand(allowed, -2);
        if (causal) allowed = both(g, allowed, isPast(g, distances(g, g.size(query, -2), g.size(key, -2))));
        Value scores = score.of(call, query, key);
        Value weights = Activations.softmax(g, allowed == null ? scores : penalize(g, scores, allowed), -1);
        Value y = g.call(TfNn.BATCH_MAT_MUL_V2, weights, inputs.get(1).value());
        if (queryMask != null) y = g.mul(y, g.cast(g.expand(queryMask, -1), y.dtype()));
        Nest.Masked result = new Nest.Masked(y, queryMask);
        return call.argument(3, "return_attention_scores").plain().bool(false)
                ? new Nest.Items(List.of(result, new Nest.Masked(weights)))
                : result;
    }

    /** From the list that the call names, or else the one that came with the input. */
    private static @Nullable Value maskOf(Call call, int input) {
        if (!(call.argument(1, "mask") instanceof Nest.Items named))
            return call.inputs().get(input).mask();
        if (named.items().size() < 2) throw Refusal.invalid("its mask must list the query's and the value's");
        Nest mask = named.items().get(input);
        return mask.isNone() ? null : call.graph().cast(mask.tensor().value(), DType.BOOL);
    }

    private static Value multiplicative(Call call, Value query, Value key) {
        Graph g = call.graph();
        Value scale = call.option("use_scale").bool(false) ? call.weight("scale") : null;
        UnaryOperator<Value> scaled = x -> scale == null ? x : g.mul(x, scale);
        Json mode = call.option("score_mode");
        return switch (mode.string("dot")) {
            case "dot" ->
                scaled.apply(g.op(TfNn.BATCH_MAT_MUL_V2, query, key)
                        .set(TfNn.ADJ_Y, true)
                        .value());
            case "concat" -> {
                Value terms = g.call(TfMath.TANH, scaled.apply(pairSums(g, query, key)));
                yield g.mul(g.reduce(TfMath.SUM, terms, false, -1), call.weight("concat_score_weight"));
            }
            default -> throw mode.unsupported();
        };
    }

    private static Value additive(Call call, Value query, Value key) {
        Graph g = call.graph();
        Value terms = g.call(TfMath.TANH, pairSums(g, query, key));
        Value sized = call.version().isKeras3() ? query : call.inputs().get(1).value();
        if (call.option("use_scale").bool(true))
            terms = g.mul(terms, call.weight("scale", sized.shape().dim(-1)));
        return g.reduce(TfMath.SUM, terms, false, -1);
    }

    private static Value pairSums(Graph g, Value query, Value key) {
        return g.add(g.expand(query, -2), g.expand(key, -3));
    }

    /** How many steps each query is after each key, as [1, queries, keys]. */
    static Value distances(Graph g, Value queries, Value keys) {
        Value rows = g.call(TfArray.RANGE, Graph.index(0), queries, Graph.index(1));
        return g.sub(g.reshape(rows, 1, -1, 1), g.call(TfArray.RANGE, Graph.index(0), keys, Graph.index(1)));
    }

    static Value isPast(Graph g, Value distances) {
        return g.call(TfMath.GREATER_EQUAL, distances, Graph.index(0));
    }

    static Value both(Graph g, @Nullable Value mask, Value other) {
        return mask == null ? other : g.call(TfMath.LOGICAL_AND, mask, other);
    }

    /** Lowers the scores that are not allowed so far that a softmax gives them nothing. */
    static Value penalize(Graph g, Value scores, Value allowed) {
        return g.add(scores, g.where(allowed, Graph.scalar(0, scores), lowest(scores)));
    }

    static Tensor lowest(Value scores) {
        return Graph.scalar(scores.dtype() == DType.F16 ? -3e4 : -1e9, scores);
    }
}
