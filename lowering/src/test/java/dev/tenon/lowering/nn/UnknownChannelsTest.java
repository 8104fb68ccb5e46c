package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.nn.Specs.assertConvertsAtSizes;
import static dev.tenon.lowering.nn.Specs.dims;
import static dev.tenon.lowering.nn.Specs.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One interpreter is given images whose number of channels changes from call to call. */
class UnknownChannelsTest {
    private final TestGraph g = new TestGraph();

    private GraphNode apply(String op, GraphValue x) {
        if (op.startsWith("Resize")) return g.op(op, x, g.ints(9, 4));
        if (!op.contains("Pool")) return g.op(op, x);
        String depth = op.endsWith("3D") ? "2 " : "";
        return g.op(op, x)
                .attr("ksize", list("1 " + depth + "2 3 1"))
                .attr("strides", list("1 " + depth + "2 1 1"))
                .attr("padding", "SAME");
    }

    @ParameterizedTest
    @CsvSource({
        "MaxPool, 2 5 6 ?",
        "MaxPool, ? 5 6 ?",
        "MaxPool, 1 ? ? ?",
        "MaxPool3D, ? 4 5 6 ?",
        "ResizeBilinear, 2 5 6 ?",
        "ResizeBilinear, ? 5 6 ?",
        "ResizeBilinear, ? ? 6 ?"
    })
    void eachChannelBecomesAnImage(String op, String shape) {
        assertThat(assertConvertsAtSizes(g, apply(op, g.input("x", F32, dims(shape))))
                        .ops())
                .contains("transpose");
    }

    @ParameterizedTest
    @CsvSource({
        "MaxPool, ? ? ? 3",
        "ResizeBilinear, ? ? ? 3",
        "AvgPool, 2 5 6 ?",
        "ResizeNearestNeighbor, 2 5 6 ?",
        "Softmax, 2 5 6 ?"
    })
    void knownChannelsAndSoundKernelsTakeOneOp(String op, String shape) {
        assertThat(assertConvertsAtSizes(g, apply(op, g.input("x", F32, dims(shape))))
                        .ops())
                .hasSize(1);
    }

    @Test
    void channelsThatOnlyAReshapeLeavesOpenAreKnown() {
        GraphNode x = g.input("x", F32, -1, 90);
        GraphNode batch = g.op("StridedSlice", g.op("Shape", x), g.ints(0), g.ints(1), g.ints(1))
                .attr("shrink_axis_mask", 1);
        GraphNode images = g.op("Reshape", x, g.op("Pack", List.of(batch, 5, 6, -1)));
        assertThat(assertConverts(g, apply("MaxPool", images)).ops()).containsExactly("reshape", "max_pool_2d");
    }

    @Test
    void whatXnnpackDoesNotTakeStaysAsItIs() {
        GraphNode x = g.input("x", F32, 2, 5, 6, -1);
        GraphNode sparse = apply("MaxPool", x).attr("strides", list("1 3 1 1"));
        GraphNode computed = g.op("ResizeBilinear", x, g.op("Shape", g.input("like", F32, -1, 4)));
        assertThat(assertConverts(g, sparse, computed).ops()).doesNotContain("transpose");
    }

    @Test
    void otherOpsOnImagesFollowTheChannels() {
        GraphNode x = g.input("x", F32, 2, 4, 6, -1);
        GraphNode blocks = g.op("SpaceToDepth", x).attr("block_size", 2);
        assertConvertsAtSizes(
                g,
                blocks,
                g.op("DepthToSpace", g.op("Abs", blocks)).attr("block_size", 2),
                g.op("Mean", x, g.ints(1, 2)),
                g.op("Sum", x, g.ints(2, 3)),
                g.op("Pad", x, Tensor.ints(0, 0, 1, 1, 2, 0, 0, 1).reshape(4, 2)),
                g.op("ConcatV2", List.of(x, x), 3),
                apply("AvgPool", x).attr("padding", "VALID"),
                apply("AvgPool", x).attr("padding", "VALID").attr("ksize", list("1 4 6 1")));
    }
}
