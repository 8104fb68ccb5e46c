package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReductionsTest {
    private final TestGraph g = new TestGraph();

    static List<Arguments> reductions() {
        return Cases.opsByType("Sum Mean Prod Max Min: F32 I8 I16 I32 I64 U8", "Any All: BOOL", "EuclideanNorm: F32");
    }

    @ParameterizedTest
    @MethodSource("reductions")
    void reducesEveryType(String op, DType type) {
        var x = g.input("x", type, -1, 2, 3);
        assertConverts(
                g,
                g.op(op, x, 1),
                g.op(op, x, -1L),
                g.op(op, x, g.ints(-1, 1)).attr("keep_dims", true),
                g.op(op, x, g.ints()));
    }

    @ParameterizedTest
    @CsvSource({
        "2 3 4 5, 1 2",
        "2 3 4 5, 2 1",
        "2 3 4 5, -1 0",
        "2 3 4 5, 0 1 2 3",
        "1 3 4 1, 0 3",
        "-1 -1 4 5, 2",
        "7, 0",
        "'', ''",
        "2 1 3, 1",
        "2 3 2 3 2 3 2, 0 2 4 6",
        "2 3 2 3 2, 1 3",
        "2 0 3, 1",
        "2 0 3, 2"
    })
    void reducesAnyAxes(String shape, String axes) {
        var x = g.input("x", DType.F32, Cases.longs(shape));
        List<GraphValue> results = new ArrayList<>();
        for (String op : Cases.words("Sum Mean Prod Max Min")) {
            for (boolean keep : List.of(false, true))
                results.add(g.op(op, x, Tensor.ints(Cases.longs(axes))).attr("keep_dims", keep));
        }
        assertConverts(g, results.toArray(GraphValue[]::new));
    }

    @ParameterizedTest
    @CsvSource({"-1 3 2 3 2 3, 1", "-1 3 2 3 2 3 2, 2"})
    void onlyAboveSixAxesAreTheyListedInAMatrix(String shape, int rank) {
        var y = g.op("Mean", g.input("x", DType.F32, Cases.longs(shape)), Tensor.ints(1, 3));
        assertThat(assertConverts(g, y).module().walk())
                .filteredOn(op -> op.is(TflMath.MEAN))
                .extracting(op -> op.operand(1).rank())
                .containsExactly(rank);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void axesMayBeAnInput(boolean keep) {
        var y = g.op("Mean", g.input("x", DType.F32, 2, 3, 4), g.input("axes", DType.I64, 2))
                .attr("keep_dims", keep);
        assertConverts(
                g, Map.of("x", Tensors.random(1, DType.F32, 2, 3, 4), "axes", Cases.vector(DType.I64, -1, 0)), y);
    }

    @Test
    void meanOfIntegersDoesNotOverflow() {
        assertConverts(
                g, Map.of("x", Cases.spanning(1, DType.I32, 4, 9)), g.op("Mean", g.input("x", DType.I32, 4, 9), 1));
    }

    static List<Arguments> positions() {
        return Cases.opsByType("ArgMax ArgMin: F32 F16 I8 I16 I32 I64 U8 BOOL");
    }

    @ParameterizedTest
    @MethodSource("positions")
    void firstExtremumWins(String op, DType type) {
        var x = g.input("x", type, 3, 4, 40);
        assertConverts(g, g.op(op, x, -1), g.op(op, x, 1L).attr("output_type", DType.I32), g.op(op, x, 0));
    }

    @Test
    void positionMayBeNarrow() {
        assertConverts(g, g.op("ArgMax", g.input("x", DType.F32, 3, 4), 1).attr("output_type", DType.I16));
    }

    static List<Arguments> scans() {
        return Cases.opsByType("Cumsum Cumprod: F32 I32 I64 I8");
    }

    @ParameterizedTest
    @MethodSource("scans")
    void scan(String op, DType type) {
        var x = g.input("x", type, -1, 5, 2);
        assertConverts(
                g,
                g.op(op, x, 1),
                g.op(op, x, -2L).attr("exclusive", true),
                g.op(op, x, 1).attr("reverse", true),
                g.op(op, x, 2).attr("exclusive", true).attr("reverse", true));
    }

    @Test
    void floatCumprodOfUnknownLengthTakesZerosAndNegatives() {
        var x = g.input("x", DType.F32, -1);
        assertConverts(
                g,
                Map.of("x", Cases.vector(DType.F32, 2, -0.5, 3, -1.5, 0, -4, 0.7)),
                g.op("Cumprod", x, 0),
                g.op("Cumprod", x, 0).attr("exclusive", true).attr("reverse", true));
    }

    @Test
    void integerCumprodNeedsAKnownLength() {
        assertRefuses(g, "the size of its axis must be known", g.op("Cumprod", g.input("x", DType.I32, -1), 0));
    }

    static List<Arguments> sortedSegments() {
        return Cases.opsByType("SegmentSum SegmentMean SegmentProd SegmentMax SegmentMin: F32 I32");
    }

    @ParameterizedTest
    @MethodSource("sortedSegments")
    void sortedIdsMaySkipSegments(String op, DType type) {
        var x = g.input("x", type, 5, 3);
        var feeds = Map.of("x", Tensors.random(1, type, 5, 3), "ids", Cases.vector(DType.I64, 1, 1, 2, 5, 5));
        assertConverts(g, feeds, g.op(op, x, g.ints(0, 0, 1, 3, 3)), g.op(op, x, g.input("ids", DType.I64, 5)));
    }

    @Test
    void consecutiveIdsKeepTheSortedKernel() {
        var y = g.op("SegmentSum", g.input("x", DType.F32, 4, 3), g.ints(0, 0, 1, 2));
        assertThat(assertConverts(g, y).ops()).containsExactly("segment_sum");
    }

    static List<Arguments> unsortedSegments() {
        return Cases.opsByType("UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin: F32 I32");
    }

    @ParameterizedTest
    @MethodSource("unsortedSegments")
    void negativeIdsAreDropped(String op, DType type) {
        var x = g.input("x", type, 2, 3, 4);
        Tensor ids = Tensors.of(DType.I64, new double[] {2, -1, 0, 2, 1, 0}, 2, 3);
        assertConverts(
                g,
                Map.of("x", Tensors.random(1, type, 2, 3, 4), "ids", ids),
                g.op(op, x, g.input("ids", DType.I64, 2, 3), 3),
                g.op(op, x, g.ints(2, 0), 4L));
    }
}
