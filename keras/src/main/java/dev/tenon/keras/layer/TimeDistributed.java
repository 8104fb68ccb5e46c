package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Applies a layer to every step of a sequence at once, by making the steps a part of the batch. */
final class TimeDistributed {
    private TimeDistributed() {}

    static Nest call(Call call) {
        Graph g = call.graph();
        LayerSpec layer = new LayerSpec(call.option("layer"));
        if (isStateful(layer.json())) throw Refusal.unsupported("the layer that it wraps is stateful");
        Variables weights = call.variables().attribute("layer", layer);
        if (call.inputs().isEmpty()) throw Refusal.invalid("it has no input");
        Nest.Masked first = call.inputs().getFirst();
        Value mask = call.mask();
        Nest inputs = call.inputs().size() == 1 ? new Nest.Masked(first.value(), mask) : call.argument(0, "inputs");
        // A Dense layer takes any leading axes as they are.
        if (layer.kind().equals("Dense")) return call.invoke(layer, weights, Arguments.of(inputs));

        boolean passesMasks = call.version().isAtLeast(2, 2, 1);
        Nest folded = inputs.map(
                x -> new Nest.Masked(fold(g, x.value()), x.mask() == null || !passesMasks ? null : fold(g, x.mask())));
        return call.invoke(layer, weights, Arguments.of(folded)).map(y -> {
            Value value = unfold(g, y.value(), first.value());
            if (call.version().isKeras3() || !passesMasks) return new Nest.Masked(value, mask);
            if (y.mask() != null) return new Nest.Masked(value, unfold(g, y.mask(), first.value()));
            if (mask == null || mask.rank() == 2) return new Nest.Masked(value, mask);
            return new Nest.Masked(
                    value,
                    g.reduce(
                            TfMath.ANY,
                            mask,
                            false,
                            LongStream.range(2, mask.rank()).toArray()));
        });
    }

    private static boolean isStateful(Json json) {
        if (json.isList()) return json.items().stream().anyMatch(TimeDistributed::isStateful);
        if (!json.isObject()) return false;
        Json flag = json.get("stateful");
        return (flag.isBoolean() && flag.bool(false))
                || json.fields().values().stream().anyMatch(TimeDistributed::isStateful);
    }

    private static Value fold(Graph g, Value x) {
        if (x.rank() < 2) throw Refusal.invalid("its input " + x.type() + " has no time axis");
        return reshape(g, x, List.of(g.mul(g.size(x, 0), g.size(x, 1))), 2);
    }

    private static Value unfold(Graph g, Value y, Value like) {
        return reshape(g, y, List.of(g.size(like, 0), g.size(like, 1)), 1);
    }

    /** Replaces the axes before {@code kept}. One unknown size is left to the reshape, which saves measuring it. */
    private static Value reshape(Graph g, Value x, List<Value> leading, int kept) {
        List<Value> sizes = new ArrayList<>(leading);
        sizes.addAll(g.sizes(x, kept));
        for (int i = 0; i < sizes.size(); i++) {
            if (sizes.get(i).constant() != null) continue;
            sizes.set(i, g.constant(Graph.index(-1)));
            break;
        }
        return g.reshape(x, sizes);
    }
}
