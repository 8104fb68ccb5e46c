package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import java.util.List;
import java.util.function.BiFunction;

/** Layers that step along a sequence, and those that wrap another layer for one. */
final class RecurrentLayers {
    static final List<Layer> LAYERS = List.of(
            hidingCell("SimpleRNN", Cells::simple),
            hidingCell("GRU", Cells::gru),
            hidingCell("LSTM", Cells::lstm),
            layer("CuDNNGRU", (call, x) -> new Cells(call, call.variables()).cudnnGru(x)),
            layer("CuDNNLSTM", (call, x) -> new Cells(call, call.variables()).cudnnLstm(x)),
            layer("RNN", RecurrentLayers::describedCell),
            ConvLstm.layer("ConvLSTM1D", 1),
            ConvLstm.layer("ConvLSTM2D", 2),
            ConvLstm.layer("ConvLSTM3D", 3),
            Layer.of("Bidirectional", Bidirectional::call),
            Layer.of("TimeDistributed", TimeDistributed::call));

    private RecurrentLayers() {}

    private static Layer hidingCell(String kind, BiFunction<Cells, Value, Cell> equations) {
        return layer(
                kind,
                (call, x) -> equations.apply(new Cells(call, call.variables().attribute("cell", null)), x));
    }

    private static Layer layer(String kind, BiFunction<Call, Value, Cell> cell) {
        return Layer.of(kind, call -> {
            Recurrence.Given given = Recurrence.Given.of(call);
            given.requireRank(3);
            return new Recurrence(call).run(given, cell.apply(call, given.x()), true);
        });
    }

    private static Cell describedCell(Call call, Value x) {
        LayerSpec spec = new LayerSpec(call.option("cell"));
        Cell cell = CellLayers.described(call, spec, call.variables().attribute("cell", spec));
        boolean showsStates = call.option("return_state").bool(false)
                || !Recurrence.Given.of(call).states().isEmpty();
        // tf.keras changed the order between two releases that give the same version.
        if (showsStates && cell.output() > 0 && !call.version().isAtLeast(2, 2, 3))
            throw Refusal.unsupported("the order of stacked cells' states is not certain before Keras 2.2.3");
        return cell;
    }
}
