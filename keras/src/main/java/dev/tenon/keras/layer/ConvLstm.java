package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** An LSTM whose products are convolutions. It steps with channels last, so that no turn has to move them. */
final class ConvLstm {
    private ConvLstm() {}

    static Layer layer(String kind, int axes) {
        return Layer.of(kind, call -> call(call, axes));
    }

    private static Nest call(Call call, int axes) {
        Graph g = call.graph();
        if (call.option("time_major").bool(false))
            throw call.option("time_major").unsupported();
        Sliding window = Sliding.ofKernel(call, axes);
        Recurrence.Given given = Recurrence.Given.of(call);
        given.requireRank(axes + 3);
        boolean moves = window.layout().channelsFirst();
        if (moves) {
            if (given.mask() != null && given.mask().rank() > 2)
                throw Refusal.unsupported("it has channels first, and a mask of more than steps");
            given = new Recurrence.Given(
                    rotate(g, given.x(), axes, 1),
                    given.mask(),
                    given.outputMask(),
                    given.states().stream()
                            .map(state -> rotate(g, state, axes, 1))
                            .toList());
        }
        Cell cell = cell(call, window.channelsLast(), given.x());
        Nest result = new Recurrence(call).run(given, cell, call.version().isKeras3());
        return moves ? result.map(y -> new Nest.Masked(rotate(g, y.value(), axes, -1), y.mask())) : result;
    }

    private static Cell cell(Call call, Sliding window, Value inputs) {
        Graph g = call.graph();
        Variables weights = call.variables().attribute("cell", null);
        Cells cells = new Cells(call, weights);
        long filters = call.option("filters").integer();
        Value kernel =
                call.weight(weights, "kernel", window.kernelShape(inputs.shape().dim(-1), 4 * filters));
        Value recurrent = call.weight(weights, "recurrent_kernel", window.kernelShape(filters, 4 * filters));
        Value bias = cells.bias(4 * filters);
        // One step is convolved only to be measured, and is dropped if its sizes are known.
        Value first = g.call(TfArray.GATHER_V2, inputs, Graph.index(0), Graph.index(1));
        List<Value> sizes = new ArrayList<>(g.sizes(window.convolve(g, first, kernel), 1));
        sizes.set(sizes.size() - 1, g.constant(Graph.index(filters)));
        return new Cell(List.of(sizes, sizes), 0, (x, last) -> {
            Value fed = cells.biased(window.convolve(g, x, kernel), bias);
            return cells.lstmStates(g.add(fed, window.keepingSize().convolve(g, last.get(0), recurrent)), last.get(1));
        });
    }

    /** Turns the spatial axes and the channels, which come last, one place to the left or the right. */
    private static Value rotate(Graph g, Value x, int axes, int left) {
        int first = x.rank() - axes - 1;
        return g.transpose(
                x,
                LongStream.range(0, x.rank())
                        .map(axis -> axis < first ? axis : first + Math.floorMod(axis - first + left, axes + 1))
                        .toArray());
    }
}
