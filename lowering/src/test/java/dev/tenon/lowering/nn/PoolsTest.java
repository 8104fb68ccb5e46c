package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.nn.Specs.assertConvertsAtSizes;
import static dev.tenon.lowering.nn.Specs.dims;
import static dev.tenon.lowering.nn.Specs.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolsTest {
    private final TestGraph g = new TestGraph();

    private GraphNode pool(String op, GraphValue x, String window, String strides, String padding) {
        return g.op(op, x)
                .attr("ksize", list("1 " + window + " 1"))
                .attr("strides", list("1 " + strides + " 1"))
                .attr("padding", padding);
    }

    @ParameterizedTest
    @CsvSource({"MaxPool, SAME", "MaxPool, VALID", "AvgPool, SAME", "AvgPool, VALID"})
    void everySmallWindowIsOneOp(String op, String padding) {
        GraphNode x = g.input("x", F32, 2, -1, 6, 3);
        List<GraphValue> all = new ArrayList<>();
        for (String window : List.of("1 1", "1 2", "3 1", "2 2", "2 3", "3 3", "5 6")) {
            for (String strides : List.of("1 2", "2 2", "3 1", "4 3")) all.add(pool(op, x, window, strides, padding));
        }
        assertThat(assertConvertsAtSizes(g, all.toArray(GraphValue[]::new)).ops())
                .hasSameSizeAs(all);
    }

    @ParameterizedTest
    @CsvSource({
        "MaxPool3D, 2 5 4 6 2, 2 3 2, 2 1 2, SAME",
        "AvgPool3D, 2 5 4 6 2, 3 3 2, 2 1 2, SAME",
        "AvgPool3D, ? 5 4 6 2, 2 2 2, 2 2 2, VALID",
        "MaxPool3D, ? ? ? 6 2, 2 2 3, 1 2 2, VALID",
        "MaxPool3D, 1 5 4 6 2, 1 2 2, 1 2 2, SAME",
        "AvgPool3D, 1 5 4 6 2, 2 1 1, 2 1 1, SAME"
    })
    void poolsVolumes(String op, String x, String window, String strides, String padding) {
        assertConverts(g, pool(op, g.input("x", F32, dims(x)), window, strides, padding));
    }

    @Test
    void explicitPaddingIsNeverTheMaximum() {
        GraphNode y = pool("MaxPool", g.input("x", F32, 1, 6, 7, 4), "2 3", "2 2", "EXPLICIT");
        assertConverts(g, y.attr("explicit_paddings", list("0 0 1 1 2 0 0 0")));
    }

    @ParameterizedTest
    @CsvSource({"U8", "I8", "I16"})
    void poolsSmallIntegers(DType type) {
        assertConverts(g, pool("MaxPool", g.input("x", type, 1, 6, 7, 2), "2 3", "2 2", "SAME"));
    }

    @Test
    void windowMayBeAConstantOperand() {
        GraphNode y = g.op("MaxPoolV2", g.input("x", F32, 1, 6, 7, 2), g.ints(1, 2, 3, 1), g.ints(1, 2, 1, 1));
        assertThat(assertConverts(g, y.attr("padding", "SAME")).ops()).containsExactly("max_pool_2d");
    }

    @Test
    void refusesAWindowThatIsAnInput() {
        GraphNode y = g.op("MaxPoolV2", g.input("x", F32, 1, 6, 7, 2), g.input("k", DType.I32, 4), g.ints(1, 2, 1, 1));
        assertRefuses(g, "the window must be constant", y.attr("padding", "SAME"));
    }
}
