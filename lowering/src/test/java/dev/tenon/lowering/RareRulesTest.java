package dev.tenon.lowering;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules that only unusual graphs reach, because another rule or folding normally comes first. */
class RareRulesTest {
    private final TestGraph g = new TestGraph();

    @Test
    void topKWithAnAttributeIsTopKV2() {
        GraphNode y = g.op("TopK", g.input("x", F32, -1, 7)).attr("k", 3);
        TestGraph modern = new TestGraph();
        GraphNode z = modern.op("TopKV2", modern.input("x", F32, -1, 7), 3);
        for (int result = 0; result < 2; result++) {
            Conversions.assertComputesLike(Conversions.convert(g, y.output(result)), modern, z.output(result));
        }
    }

    @ParameterizedTest
    @CsvSource({"TopKV2, F16", "TopKV2, U16", "Unique, F16", "Unique, U16"})
    void narrowTypesAreComparedAsWiderOnes(String op, DType type) {
        GraphNode x = g.input("x", type, 6);
        GraphNode y = op.equals("TopKV2") ? g.op(op, x, 2) : g.op(op, x);
        Map<String, Tensor> feeds = Map.of("x", Tensor.ofDoubles(type, Shape.of(6), 3, 40_000, 3, 0, 7, 0));
        assertThat(assertConverts(g, feeds, y.output(0), y.output(1)).fired("compare-as-wider-type"))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SpaceToDepth", "DepthToSpace"})
    void blockMovesOfConstantsFold(String op) {
        GraphNode moved = g.op(op, g.random(2, 4, 6, 8)).attr("block_size", 2);
        assertThat(assertConverts(g, g.op("Mul", g.input("x", F32), moved)).ops())
                .containsExactly("mul");
    }

    @Test
    void aRankThatOnlyTheInputDecidesIsMeasured() {
        GraphNode y = g.op("Rank", g.op("Reshape", g.input("x", F32, 12), g.input("shape", I32, -1)));
        Tensor x = Tensors.random(1, F32, 12);
        List<Map<String, Tensor>> calls =
                List.of(Map.of("x", x, "shape", Tensor.ints(3, 4)), Map.of("x", x, "shape", Tensor.ints(2, 3, 2)));
        assertThat(assertConverts(g, calls, y).ops()).contains("rank");
    }

    /** The two runtimes draw different numbers, so only what holds of every draw can be compared. */
    @Test
    void randomDrawsHaveTheShapeAndBoundsOfTensorFlows() {
        GraphNode shape = g.op("Shape", g.input("x", F32, -1, 50));
        GraphNode normal = g.op("TruncatedNormal", shape).attr("dtype", F32);
        GraphNode integers = g.op("RandomUniformInt", shape, -3, 4);
        assertConverts(g, g.op("LessEqual", g.op("Abs", normal), 2f), g.op("LessEqual", g.op("Abs", integers), 3));
    }

    @Test
    void theOldAddLowersWithoutBeingMadeCanonical() {
        GraphNode y = g.op("Add", g.input("a", F32, -1, 4), g.input("b", F32, 4));
        Converted converted = Conversions.convertWithout("canonical-add", g, y);
        Conversions.assertComputesLike(converted, g, y);
        assertThat(converted.fired("lower-add")).isTrue();
    }
}
