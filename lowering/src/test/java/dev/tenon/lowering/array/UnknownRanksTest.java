package dev.tenon.lowering.array;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnknownRanksTest {
    private final TestGraph g = new TestGraph();

    /** Squeezing an axis of unknown size leaves the rank unknown. */
    private final GraphValue x = g.op("Squeeze", g.input("x", DType.F32, -1, 1, 4, 5));

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "0, 0, 1", "0, 2, 4", "1, 0, 0", "1, 0, 4", "2, 0, 1", "2, 1, 4", "4, 2, 0", "1, 4, 2"})
    void slicesWhateverTheRankTurnsOutToBe(int ellipsis, int newAxes, int shrunk) {
        var y = g.op("StridedSlice", x, g.ints(1, 0, -2), g.ints(3, 9, -1), g.ints(1, 1, 1))
                .attr("ellipsis_mask", ellipsis)
                .attr("new_axis_mask", newAxes)
                .attr("shrink_axis_mask", shrunk);
        boolean namesThreeAxes = (ellipsis | newAxes) == 0;
        assertConverts(g, List.of(batchOf(3), batchOf(namesThreeAxes ? 2 : 1)), y);
    }

    @Test
    void permutationTellsTheRank() {
        assertConverts(g, batchOf(3), g.op("Transpose", x, g.ints(2, 0, 1)));
    }

    @Test
    void permutationOfUnknownLengthIsRefused() {
        assertRefuses(g, "known rank", g.op("Transpose", x, g.input("order", DType.I32, -1)));
    }

    private static Map<String, Tensor> batchOf(int size) {
        return Map.of("x", Tensors.random(size, DType.F32, size, 1, 4, 5));
    }
}
