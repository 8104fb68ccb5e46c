package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;

import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The runtimes pick among many kernels by size, so seeded shapes reach corners that a table does not. */
class RandomShapesTest {
    private final Random random = new Random(7);

    @ParameterizedTest
    @CsvSource({
        "Conv2D, 4",
        "DepthwiseConv2dNative, 4",
        "Conv2DBackpropInput, 4",
        "Conv3D, 5",
        "Conv3DBackpropInputV2, 5"
    })
    void agreeWithTensorFlow(String op, int rank) {
        for (int i = 0; i < 60; i++) {
            TestGraph g = new TestGraph();
            GraphNode y = convolution(g, op, rank);
            assertConverts(g, y);
        }
    }

    private GraphNode convolution(TestGraph g, String op, int rank) {
        boolean same = random.nextBoolean();
        boolean depthwise = op.startsWith("Depthwise");
        long groups = op.equals("Conv2D") ? upTo(2) : 1;
        long[] filter = new long[rank];
        long[] wide = new long[rank];
        long[] narrow = new long[rank];
        List<Long> strides = new ArrayList<>(Collections.nCopies(rank, 1L));
        List<Long> dilations = new ArrayList<>(strides);
        for (int axis = 1; axis < rank - 1; axis++) {
            filter[axis - 1] = upTo(4);
            strides.set(axis, depthwise && axis > 1 ? strides.get(1) : upTo(3));
            // On a CPU, TensorFlow's own Conv3D leaves its documented padding when the stride is longer than this.
            if (op.equals("Conv3D")) strides.set(axis, Math.min(strides.get(axis), filter[axis - 1] + 1));
            if (op.equals("Conv2D") && groups == 1) dilations.set(axis, upTo(2));
            Window.Axis window = new Window.Axis(
                    filter[axis - 1], strides.get(axis), dilations.get(axis), same ? Padding.SAME : Padding.VALID);
            wide[axis] = upTo(6) + (same ? 0 : window.extent() - 1);
            narrow[axis] = window.steps(wide[axis]);
        }
        wide[0] = upTo(2);
        narrow[0] = wide[0];
        filter[rank - 2] = upTo(3);
        filter[rank - 1] = upTo(3) * groups;
        wide[rank - 1] = filter[rank - 2] * groups;
        narrow[rank - 1] = filter[rank - 1];
        GraphNode y = op.contains("Backprop")
                ? g.op(op, Tensor.ints(wide), g.random(filter), g.input("x", F32, narrow))
                : g.op(op, g.input("x", F32, wide), g.random(filter));
        y.attr("strides", strides).attr("dilations", dilations).attr("padding", same ? "SAME" : "VALID");
        return g.op(
                "Relu",
                g.op(
                        "AddV2",
                        y,
                        g.random(
                                op.contains("Backprop")
                                        ? wide[rank - 1]
                                        : depthwise ? filter[2] * filter[3] : filter[rank - 1])));
    }

    @ParameterizedTest
    @CsvSource({"MaxPool", "AvgPool"})
    void poolsAgreeWithTensorFlow(String op) {
        for (int i = 0; i < 60; i++) {
            TestGraph g = new TestGraph();
            boolean same = random.nextBoolean();
            List<Long> window = List.of(1L, upTo(5), upTo(5), 1L);
            GraphNode x = g.input(
                    "x",
                    F32,
                    upTo(2),
                    upTo(6) + (same ? 0 : window.get(1) - 1),
                    upTo(6) + (same ? 0 : window.get(2) - 1),
                    upTo(4));
            assertConverts(
                    g,
                    g.op(op, x)
                            .attr("ksize", window)
                            .attr("strides", List.of(1L, upTo(4), upTo(4), 1L))
                            .attr("padding", same ? "SAME" : "VALID"));
        }
    }

    @Test
    void productsAgreeWithTensorFlow() {
        for (int i = 0; i < 60; i++) {
            TestGraph g = new TestGraph();
            long[] batch = {upTo(3), upTo(3), upTo(3)};
            long depth = upTo(4);
            boolean flipA = random.nextBoolean();
            boolean flipB = random.nextBoolean();
            long[] right = matrices(batch, depth, !flipB);
            GraphNode y = g.op(
                    "BatchMatMulV2",
                    g.input("a", F32, matrices(batch, depth, flipA)),
                    random.nextBoolean() ? g.random(right) : g.input("b", F32, right));
            assertConverts(g, y.attr("adj_x", flipA).attr("adj_y", flipB));
        }
    }

    private long[] matrices(long[] batch, long depth, boolean depthFirst) {
        LongStream leading = Arrays.stream(batch).skip(random.nextInt(4)).map(size -> random.nextBoolean() ? size : 1);
        return LongStream.concat(leading, depthFirst ? LongStream.of(depth, upTo(4)) : LongStream.of(upTo(4), depth))
                .toArray();
    }

    @ParameterizedTest
    @CsvSource({"ResizeBilinear", "ResizeNearestNeighbor"})
    void resizesAgreeWithTensorFlow(String op) {
        for (int i = 0; i < 60; i++) {
            TestGraph g = new TestGraph();
            GraphNode y = g.op(op, g.input("x", F32, 1, upTo(12), upTo(12), 2), Tensor.ints(upTo(24), upTo(24)));
            assertConverts(g, y.attr("align_corners", i % 3 == 1).attr("half_pixel_centers", i % 3 == 2));
        }
    }

    private long upTo(int most) {
        return 1L + random.nextInt(most);
    }
}
