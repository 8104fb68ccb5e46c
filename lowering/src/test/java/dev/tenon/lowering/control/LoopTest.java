package dev.tenon.lowering.control;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.control.Flow.branch;
import static dev.tenon.lowering.control.Flow.calls;
import static dev.tenon.lowering.control.Flow.loop;
import static dev.tenon.lowering.control.Flow.repeat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.tensorflow.proto.DataType.DT_FLOAT;
import static org.tensorflow.proto.DataType.DT_INT32;
import static org.tensorflow.proto.DataType.DT_VARIANT;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.DataType;

class LoopTest {
    private static final List<DataType> ONE = List.of(DT_FLOAT);
    private static final List<DataType> TWO = List.of(DT_FLOAT, DT_FLOAT);

    private final TestGraph g = new TestGraph();
    private final GraphNode n = g.input("n", I32);

    @ParameterizedTest
    @ValueSource(longs = {2, -1})
    void carriesOnlyWhatChanges(long rows) {
        GraphNode x = g.input("x", F32, rows, 3);
        GraphNode y = repeat(
                g, n, TWO, List.of(x, x), (f, a) -> List.of(f.op("Tanh", f.op("AddV2", a.get(0), a.get(1))), a.get(1)));
        Converted converted = assertConverts(g, calls(g, 3, 0, 1, 4), y, y.output(1));
        assertThat(converted.module().walk())
                .filteredOn(op -> op.is(TflControl.WHILE))
                .extracting(Operation::operandCount)
                .containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, -1})
    void valuesMayChangePlaces(long rows) {
        GraphNode y = repeat(
                g,
                n,
                TWO,
                List.of(g.input("x", F32, rows), g.input("y", F32, rows)),
                (f, a) -> List.of(f.op("Sub", a.get(0), a.get(1)), a.get(0)));
        assertConverts(g, calls(g, 3, 0, 1, 4), y, y.output(1));
    }

    @Test
    void reshapedValuesMayChangePlaces() {
        GraphNode y = repeat(
                g,
                n,
                TWO,
                List.of(g.input("x", F32, 2, 3), g.input("y", F32, 6)),
                (f, a) -> List.of(f.op("Reshape", a.get(1), f.ints(2, 3)), f.op("Reshape", a.get(0), f.ints(6))));
        assertConverts(g, calls(g, 3, 2), y, y.output(1));
    }

    @Test
    void bodyMayGiveConstantsOuterValuesAndRepeats() {
        GraphNode x = g.input("x", F32, 3);
        GraphNode y = repeat(g, n, Collections.nCopies(5, DT_FLOAT), List.of(x, x, x, x, g.op("Abs", x)), (f, a) -> {
            GraphNode sum = f.op("Sub", f.op("Mul", a.get(0), a.get(1)), a.get(2));
            return List.of(f.random(3), sum, sum, a.get(4), a.get(4));
        });
        assertConverts(g, calls(g, 3, 0, 1), y, y.output(1), y.output(2), y.output(3));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2})
    void valueMayGrow(long firstRows) {
        GraphNode y = repeat(
                g,
                n,
                TWO,
                List.of(g.random(firstRows, 3), g.input("x", F32, 1, 3)),
                (f, a) -> List.of(f.op("ConcatV2", List.of(a.get(0), a.get(1)), 0), f.op("Tanh", a.get(1))));
        assertConverts(g, calls(g, 3, 1, 4), y, g.op("Shape", y));
    }

    @Test
    void inputThatIsEmptyMayGrow() {
        Tensor oneMore = Tensor.ints(0, 1).reshape(1, 2);
        GraphNode y = repeat(
                g, n, ONE, List.of(g.input("x", F32, -1)), (f, a) -> List.of(f.op("PadV2", a.getFirst(), oneMore, 2f)));
        assertConverts(g, Map.of("n", Tensor.scalar(I32, 3), "x", Tensors.random(1, F32, 0)), y);
    }

    @Test
    void stringsMayChangePlaces() {
        List<GraphNode> words = List.of(g.input("x", DType.STRING, 2), g.input("y", DType.STRING, 2));
        GraphNode y =
                repeat(g, n, Collections.nCopies(2, DataType.DT_STRING), words, (f, a) -> List.of(a.get(1), a.get(0)));
        assertConverts(g, calls(g, 3, 0, 2), y, y.output(1));
    }

    @Test
    void shapeOfGrowingValueIsNotFolded() {
        GraphNode y = loop(
                g,
                ONE,
                List.of(g.input("x", F32, 2)),
                (f, a) -> List.of(f.op("Less", f.op("Size", a.getFirst()), 9)),
                (f, a) -> List.of(f.op("Tile", a.getFirst(), f.ints(2))));
        assertConverts(g, y);
    }

    @Test
    void loopsAndBranchesNest() {
        GraphNode y = repeat(
                g,
                n,
                ONE,
                List.of(g.input("x", F32, 3)),
                (outer, a) -> List.of(repeat(
                        outer,
                        a.get(1),
                        ONE,
                        List.of(a.getFirst()),
                        (inner, b) -> List.of(branch(
                                inner,
                                inner.op("Equal", inner.op("FloorMod", b.get(1), 2), 0),
                                ONE,
                                List.of(b.getFirst()),
                                (f, c) -> List.of(f.op("AddV2", c.getFirst(), 0.1f)),
                                (f, c) -> List.of(f.op("Sin", c.getFirst())))))));
        assertConverts(g, calls(g, 4, 0, 2), y);
    }

    @Test
    void invariantArithmeticIsHoisted() {
        GraphNode x = g.input("x", F32, 3);
        GraphNode y = repeat(
                g, n, TWO, List.of(x, x), (f, a) -> List.of(f.op("Mul", a.get(0), f.op("Sin", a.get(1))), a.get(1)));
        assertThat(assertConverts(g, calls(g, 2, 0), y).ops()).startsWith("sin", "while");
    }

    @Test
    void lookupThatTheConditionGuardsIsNotHoisted() {
        GraphNode x = g.input("x", F32, 3);
        GraphNode y = repeat(
                g,
                n,
                TWO,
                List.of(x, x),
                (f, a) -> List.of(f.op("Mul", a.get(0), f.op("GatherV2", a.get(1), a.getLast(), 0)), a.get(1)));
        assertConverts(g, calls(g, 2, -7), y);
    }

    private long countersLeft(int first, int step) {
        GraphNode y =
                repeat(g, n, List.of(DT_INT32), List.of(first), (f, a) -> List.of(f.op("AddV2", a.getFirst(), step)));
        return assertConverts(g, calls(g, 3, 0), y).ops().stream()
                .filter("add"::equals)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 1", "1, 1, 2", "0, 2, 2"})
    void onlyCountersThatMoveTogetherAreMerged(int first, int step, int left) {
        assertThat(countersLeft(first, step)).isEqualTo(left);
    }

    @Test
    void loopThatNeverTurnsIsDropped() {
        GraphNode y = loop(
                g,
                ONE,
                List.of(g.op("Abs", g.input("x", F32, 2))),
                (f, a) -> List.of(f.op("Less", f.op("Rank", a.getFirst()), 1)),
                (f, a) -> List.of(f.op("Neg", a.getFirst())));
        assertThat(assertConverts(g, y).ops()).containsExactly("abs");
    }

    @ParameterizedTest
    @CsvSource({"4, 2", "-1, 2", "4, -1", "-1, -1"})
    void listsBecomeTensors(long steps, long batch) {
        GraphNode x = g.input("x", F32, steps, batch, 3);
        GraphNode length = g.op("GatherV2", g.op("Shape", x), 0, 0);
        GraphNode rows = g.op("TensorListFromTensor", x, g.ints(-1, 3));
        GraphNode empty = g.op("TensorListReserve", g.ints(-1, 3), length).attr("element_dtype", F32);
        GraphNode y = repeat(
                g,
                length,
                List.of(DT_VARIANT, DT_VARIANT, DT_FLOAT),
                List.of(empty, rows, g.op("GatherV2", x, 0, 0)),
                (f, a) -> {
                    GraphNode row = f.op("TensorListGetItem", a.get(1), a.get(3), f.ints(-1, 3))
                            .attr("element_dtype", F32);
                    GraphNode state = f.op("Tanh", f.op("AddV2", a.get(2), row));
                    return List.of(f.op("TensorListSetItem", a.get(0), a.get(3), state), a.get(1), state);
                });
        assertConverts(g, g.op("TensorListStack", y, g.ints(-1, 3)).attr("element_dtype", F32));
    }

    @Test
    void listOfUnequalElementsIsRefused() {
        GraphNode list = g.op("TensorListReserve", g.ints(-1, -1), 2).attr("element_dtype", F32);
        list = g.op("TensorListSetItem", list, 0, g.input("x", F32, -1, -1));
        list = g.op("TensorListSetItem", list, 1, g.input("y", F32, -1, -1));
        assertRefuses(
                g,
                "elements of one shape",
                g.op("TensorListGetItem", list, n, g.ints(-1, -1)).attr("element_dtype", F32));
    }
}
