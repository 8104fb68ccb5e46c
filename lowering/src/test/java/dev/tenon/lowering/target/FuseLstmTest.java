package dev.tenon.lowering.target;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.target.Steered.assertSteers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.target.Device;
import dev.tenon.lite.target.MicroReport;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.DataType;

class FuseLstmTest {
    private static final int STEPS = 5;
    private static final int FEATURES = 3;
    private static final int UNITS = 4;

    /** How a loop differs from the usual layer. */
    enum Variant {
        SEQUENCE,
        ONE_ROW,
        LAST_STATE,
        OTHER_GATE_ORDER,
        NO_BIAS,
        NOT_CELL_RESULT,
        NOT_FROM_ZERO,
        NOT_TANH,
        NOT_ALL_STEPS,
        NOT_IN_ORDER,
        NOT_THE_OUTPUTS,
        NOT_FED_BY_OUTPUT
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "NOT_.*")
    void fuses(Variant variant) {
        Converted converted = convert(variant);

        assertThat(converted.ops()).contains("unidirectional_sequence_lstm").doesNotContain("while");
        assertThat(Device.MICRO.misfits(converted.module())).isEmpty();
        assertThat(converted.context().warnings()).anyMatch(warning -> warning.contains("Reset()"));
        assertThat(MicroReport.of(converted.module()).resolverCalls()).contains("AddUnidirectionalSequenceLSTM");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "NOT_.*")
    void leavesTheLoop(Variant variant) {
        assertThat(convert(variant).ops()).contains("while");
    }

    private static Converted convert(Variant variant) {
        TestGraph g = new TestGraph();
        int batch = variant == Variant.ONE_ROW ? 1 : 2;
        GraphValue x = g.input("x", F32, STEPS, batch, FEATURES);
        GraphValue zeros = g.constant(Tensor.splat(Shape.of(batch, UNITS), Tensor.scalar(F32, 0)));
        GraphValue list = g.op("TensorListReserve", g.ints(batch, UNITS), STEPS).attr("element_dtype", F32);
        int turns = variant == Variant.NOT_ALL_STEPS ? STEPS - 1 : STEPS;
        GraphNode loop = g.op(
                        "While",
                        List.of(0, x, zeros, variant == Variant.NOT_FROM_ZERO ? g.random(batch, UNITS) : zeros, list))
                .attr(
                        "cond",
                        g.function(
                                "cond", f -> List.of(f.op("Less", arguments(f).getFirst(), turns))))
                .attr("body", g.function("body", f -> step(f, variant)));
        GraphValue result = switch (variant) {
            case LAST_STATE, NOT_ALL_STEPS -> loop.output(2);
            case NOT_CELL_RESULT -> loop.output(3);
            default ->
                g.op("TensorListStack", loop.output(4), g.ints(batch, UNITS)).attr("element_dtype", F32);
        };
        return assertSteers(Device.MICRO, g, result);
    }

    /** The turn, the sequence, h, c and the list of outputs. */
    private static List<GraphValue> arguments(TestGraph f) {
        return List.of(
                f.input("t", DataType.DT_INT32),
                f.input("x", DataType.DT_FLOAT),
                f.input("h", DataType.DT_FLOAT),
                f.input("c", DataType.DT_FLOAT),
                f.input("list", DataType.DT_VARIANT));
    }

    private static List<GraphValue> step(TestGraph f, Variant variant) {
        List<GraphValue> a = arguments(f);
        GraphValue turn = a.getFirst();
        GraphValue x =
                f.op("GatherV2", a.get(1), variant == Variant.NOT_IN_ORDER ? f.op("Sub", STEPS - 1, turn) : turn, 0);
        GraphValue fedBack = a.get(variant == Variant.NOT_FED_BY_OUTPUT ? 3 : 2);
        GraphValue z = f.op(
                "AddV2",
                f.op("MatMul", x, f.random(FEATURES, 4 * UNITS)),
                f.op("MatMul", fedBack, f.random(UNITS, 4 * UNITS)));
        if (variant != Variant.NO_BIAS) z = f.op("BiasAdd", z, f.random(4 * UNITS));
        GraphNode gates = f.op("Split", 1, z).attr("num_split", 4);
        int forget = variant == Variant.OTHER_GATE_ORDER ? 2 : 1;
        GraphValue c = f.op(
                "AddV2",
                f.op("Mul", f.op("Sigmoid", gates.output(forget)), a.get(3)),
                f.op("Mul", f.op("Sigmoid", gates.output(0)), f.op("Tanh", gates.output(3 - forget))));
        GraphValue h =
                f.op("Mul", f.op("Sigmoid", gates.output(3)), f.op(variant == Variant.NOT_TANH ? "Sin" : "Tanh", c));
        GraphValue list = f.op("TensorListSetItem", a.get(4), turn, variant == Variant.NOT_THE_OUTPUTS ? c : h);
        return List.of(f.op("AddV2", turn, 1), f.op("Identity", a.get(1)), h, c, list);
    }
}
