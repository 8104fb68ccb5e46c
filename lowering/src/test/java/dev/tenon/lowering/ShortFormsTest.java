package dev.tenon.lowering;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chains that the fusions shorten, run in the real interpreter. */
class ShortFormsTest {
    private final TestGraph g = new TestGraph();

    private List<String> ops(GraphValue y) {
        return Conversions.assertConverts(g, y).ops();
    }

    private GraphNode reshape(GraphValue x, int... dims) {
        return g.op("Reshape", x, g.ints(dims));
    }

    /** As {@code tf.tensordot} writes it. */
    private GraphNode tensordot(GraphValue x, int height, int width) {
        return reshape(g.op("MatMul", reshape(x, -1, 4), g.random(4, 5)), -1, height, width, 5);
    }

    @Test
    void tensordotAfterAReshapeNeedsNoOther() {
        GraphNode x = reshape(g.input("x", F32, -1, 4, 2, 3), -1, 3, 2, 4);
        assertThat(ops(tensordot(x, 3, 2))).containsExactly("reshape", "fully_connected");
    }

    @Test
    void tensordotAfterAMeanNeedsNoReshape() {
        GraphNode x = g.op("Mean", g.input("x", F32, -1, 2, 3, 4), g.ints(1, 2)).attr("keep_dims", true);
        assertThat(ops(tensordot(x, 1, 1))).containsExactly("mean", "fully_connected");
    }

    @Test
    void transposeMovesUnitAxesToo() {
        GraphNode x = reshape(g.input("x", F32, -1, 6, 8, 1), -1, 1, 6, 8);
        assertThat(ops(g.op("Transpose", x, g.ints(0, 3, 1, 2)))).containsExactly("transpose");
    }

    @Test
    void scalePassesPositionEmbeddings() {
        GraphNode dense = g.op("BatchMatMulV2", g.input("x", F32, -1, 3, 4), g.random(4, 5));
        assertThat(ops(g.op("Mul", g.op("AddV2", dense, g.random(3, 5)), g.random(5))))
                .containsExactly("fully_connected", "add");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Abs", "Sign", "Floor", "Ceil", "Round"})
    void onceIsEnough(String op) {
        assertThat(ops(g.op(op, g.op(op, g.input("x", F32, -1, 9))))).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"I32", "I64"})
    void convolutionSharesThePadBeforeIt(DType amounts) {
        GraphNode padded = g.op(
                "Pad",
                g.input("x", F32, -1, 4, 6, 3),
                Tensors.of(amounts, new double[] {0, 0, 2, 0, 1, 1, 0, 0}, 4, 2));
        GraphNode y = g.op("Conv2D", padded, g.random(3, 1, 3, 5))
                .attr("strides", List.of(1, 2, 2, 1))
                .attr("padding", "SAME");
        assertThat(ops(y)).containsExactly("pad", "conv_2d");
    }
}
