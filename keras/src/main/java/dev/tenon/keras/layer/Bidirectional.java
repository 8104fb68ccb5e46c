package dev.tenon.keras.layer;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;

/** Runs one recurrent layer forwards and one backwards, and merges their outputs. */
final class Bidirectional {
    private Bidirectional() {}

    static Nest call(Call call) {
        Graph g = call.graph();
        LayerSpec forward = new LayerSpec(call.option("layer"));
        Json own = call.option("backward_layer");
        LayerSpec backward =
                own.isNull() ? forward.with("go_backwards", !isSet(forward, "go_backwards")) : new LayerSpec(own);
        Recurrence.Given given = Recurrence.Given.of(call);
        List<Value> states = given.states();
        int half = states.size() / 2;
        List<Nest.Masked> ahead = run(call, "forward_layer", forward, given, states.subList(0, half));
        List<Nest.Masked> behind = run(call, "backward_layer", backward, given, states.subList(half, states.size()));

        Value a = g.cast(ahead.getFirst().value(), call.policy().compute());
        Value b = g.cast(behind.getFirst().value(), call.policy().compute());
        boolean sequences = isSet(forward, "return_sequences");
        if (sequences) b = g.call(TfArray.REVERSE_V2, b, Tensor.ints(isSet(forward, "time_major") ? 0 : 1));
        List<Nest> results = new ArrayList<>();
        for (Value y : merged(call, a, b)) results.add(new Nest.Masked(y, sequences ? given.outputMask() : null));
        results.addAll(ahead.subList(1, ahead.size()));
        results.addAll(behind.subList(1, behind.size()));
        return results.size() == 1 ? results.getFirst() : new Nest.Items(results);
    }

    private static List<Nest.Masked> run(
            Call call, String attribute, LayerSpec layer, Recurrence.Given given, List<Value> states) {
        LayerSpec adjusted = Recurrence.isStandalone(call, layer)
                ? layer
                : layer.with("zero_output_for_mask", isSet(layer, "return_sequences"));
        Arguments arguments = Arguments.of(new Nest.Masked(given.x()));
        Value mask = given.mask();
        if (mask != null) arguments = arguments.with("mask", new Nest.Masked(mask));
        if (!states.isEmpty()) arguments = arguments.with("initial_state", Recurrence.nest(states));
        return call.invoke(adjusted, call.variables().attribute(attribute, layer), arguments)
                .tensors();
    }

    private static List<Value> merged(Call call, Value a, Value b) {
        Graph g = call.graph();
        Json mode = call.option("merge_mode");
        if (mode.isNull() && call.options().has("merge_mode")) return List.of(a, b);
        return List.of(
                switch (mode.string("concat")) {
                    case "concat" -> g.concat(List.of(a, b), a.rank() - 1);
                    case "sum" -> g.add(a, b);
                    case "mul" -> g.mul(a, b);
                    case "ave" -> g.mul(g.add(a, b), 0.5);
                    default -> throw mode.unsupported();
                });
    }

    private static boolean isSet(LayerSpec layer, String option) {
        return layer.config().get(option).bool(false);
    }
}
