package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatisticsTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @CsvSource({"I32, 1", "I64, 2", "I32, 9"})
    void inTopKWithTiesAndBadRows(DType type, int k) {
        GraphValue x = g.input("x", DType.F32, -1, 3), t = g.input("t", type, -1);
        Tensor scores =
                Tensors.of(DType.F32, new double[] {1, 1, 0, 3, 2, 1, 3, 2, 1, 1, 2, 3, 5, Double.NaN, 0}, 5, 3);
        assertConverts(
                g,
                Map.of("x", scores, "t", Cases.vector(type, 1, 1, 2, 7, 0)),
                g.op("InTopKV2", x, t, Tensor.scalar(type, k)),
                g.op("InTopK", x, t).attr("k", k));
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 1})
    void crossEntropy(int logits) {
        var y = g.op(
                "SoftmaxCrossEntropyWithLogits", g.input("x", DType.F32, -1, logits), g.input("p", DType.F32, -1, 4));
        assertConverts(g, y, y.output(1));
    }

    @Test
    void sparseCrossEntropy() {
        var y = g.op("SparseSoftmaxCrossEntropyWithLogits", g.input("x", DType.F32, 3, -1), g.input("t", DType.I64, 3));
        assertConverts(
                g,
                Map.of("x", Tensors.random(1, DType.F32, 3, 4), "t", Cases.vector(DType.I64, 3, 0, 1)),
                y,
                y.output(1));
    }

    @ParameterizedTest
    @CsvSource({
        "Bincount, 6, false, false",
        "Bincount, 2 3, true, false",
        "DenseBincount, 6, true, false",
        "DenseBincount, 2 3, false, false",
        "DenseBincount, 2 3, true, false",
        "DenseBincount, 2 3, false, true"
    })
    void bincountDropsWhatIsBeyondItsSize(String op, String shape, boolean weighted, boolean binary) {
        long[] dims = Cases.longs(shape);
        Object weights = weighted ? g.random(dims) : Cases.vector(DType.I64);
        var y = g.op(op, g.input("x", DType.I32, dims), 4, weights);
        if (binary) y = y.attr("binary_output", true);
        assertConverts(g, Map.of("x", Tensors.of(DType.I32, new double[] {1, 5, 1, 0, 3, 4}, dims)), y);
    }

    @Test
    void weightsThatMayBeAbsentAreRefused() {
        assertRefuses(
                g,
                "whether there are weights",
                g.op("Bincount", g.input("x", DType.I32, 3), 4, g.input("w", DType.F32, -1)));
    }

    @ParameterizedTest
    @CsvSource({"I32", "I64"})
    void uniqueWithCounts(DType index) {
        var y = g.op("UniqueWithCounts", g.input("x", DType.I32, -1)).attr("out_idx", index);
        assertConverts(g, Map.of("x", Cases.vector(DType.I32, 4, 1, 4, 4, 2, 1)), y, y.output(1), y.output(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sum", "Mean", "SqrtN"})
    void sparseSegmentsMaySkipAnId(String kind) {
        assertConverts(
                g,
                g.op("SparseSegment" + kind, g.input("x", DType.F32, 5, -1), g.ints(4, 0, 4, 2), g.ints(0, 0, 0, 2)));
    }
}
