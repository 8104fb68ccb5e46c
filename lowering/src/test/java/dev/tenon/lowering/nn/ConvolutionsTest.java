package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.nn.Specs.assertConvertsAtSizes;
import static dev.tenon.lowering.nn.Specs.dims;
import static dev.tenon.lowering.nn.Specs.list;
import static dev.tenon.lowering.nn.Specs.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConvolutionsTest {
    private final TestGraph g = new TestGraph();

    private GraphNode conv(String op, GraphValue x, GraphValue filter, String strides, String padding) {
        return padded(g.op(op, x, filter).attr("strides", list("1 " + strides + " 1")), padding);
    }

    private static GraphNode padded(GraphNode node, String padding) {
        if (Character.isLetter(padding.charAt(0))) return node.attr("padding", padding);
        return node.attr("padding", "EXPLICIT").attr("explicit_paddings", list("0 0 " + padding + " 0 0"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Conv2D                | 2 7 9 3   | 3 2 3 5   | 2 1   | 1 1   | SAME    | conv_2d
        Conv2D                | ? ? ? 3   | 3 2 3 5   | 1 2   | 1 1   | SAME    | conv_2d
        Conv2D                | 1 7 9 3   | 3 2 3 5   | 2 3   | 1 1   | VALID   | conv_2d
        Conv2D                | 1 7 9 3   | 3 2 3 5   | 1 1   | 2 3   | SAME    | conv_2d
        Conv2D                | 1 7 9 1   | 3 2 1 5   | 1 1   | 1 1   | SAME    | conv_2d
        Conv2D                | 1 7 9 4   | 3 3 2 6   | 1 1   | 1 1   | SAME    | conv_2d
        Conv2D                | 1 7 9 4   | 3 3 1 8   | 2 2   | 1 1   | SAME    | depthwise_conv_2d
        Conv2D                | 1 7 9 3   | 3 3 3 5   | 1 1   | 1 1   | 2 0 1 1 | pad conv_2d
        Conv2D                | 1 ? ? 3   | 3 3 3 5   | 1 1   | 1 1   | 1 1 1 1 | conv_2d
        Conv2D                | 1 8 8 3   | 3 3 3 5   | 2 2   | 1 1   | 1 1 1 1 | pad conv_2d
        Conv2D                | 1 ? ? 3   | 3 3 3 5   | 2 2   | 1 1   | 0 1 0 1 | pad conv_2d
        Conv2D                | ? 6 8 3   | 1 1 3 5   | 2 2   | 1 1   | SAME    | conv_2d
        Conv2D                | 1 ? ? 3   | 1 1 3 5   | 2 3   | 1 1   | SAME    | conv_2d
        Conv2D                | 1 6 8 3   | 3 1 3 5   | 2 2   | 1 1   | SAME    | pad conv_2d
        Conv2D                | 1 6 7 3   | 3 1 3 5   | 2 2   | 1 1   | SAME    | conv_2d
        Conv2D                | 1 6 9 3   | 2 2 3 5   | 3 3   | 1 1   | SAME    | conv_2d
        DepthwiseConv2dNative | 2 7 9 3   | 3 2 3 2   | 2 2   | 1 1   | SAME    | depthwise_conv_2d
        DepthwiseConv2dNative | ? ? 9 3   | 3 2 3 1   | 1 1   | 1 1   | VALID   | depthwise_conv_2d
        DepthwiseConv2dNative | 1 6 8 3   | 1 3 3 1   | 2 2   | 1 1   | SAME    | pad depthwise_conv_2d
        DepthwiseConv2dNative | 1 6 8 3   | 1 1 3 1   | 2 2   | 1 1   | SAME    | depthwise_conv_2d
        DepthwiseConv2dNative | 1 6 8 3   | 3 3 3 1   | 1 1   | 1 1   | 0 2 1 0 | pad depthwise_conv_2d
        Conv3D                | 2 4 5 6 2 | 2 3 2 2 3 | 1 2 3 | 1 1 1 | SAME    | conv_3d
        Conv3D                | ? 4 ? 6 2 | 2 3 2 2 3 | 2 1 2 | 1 1 1 | VALID   | conv_3d
        """)
    void convolves(String op, String x, String filter, String strides, String dilations, String padding, String ops) {
        GraphNode y = conv(op, g.input("x", F32, dims(x)), g.random(dims(filter)), strides, padding)
                .attr("dilations", list("1 " + dilations + " 1"));
        assertThat(assertConvertsAtSizes(g, y).ops()).isEqualTo(words(ops));
    }

    @ParameterizedTest
    @CsvSource({
        "Conv2D, 1 6 7 2",
        "Conv2D, 1 9 8 2",
        "Conv2D, 1 ? ? 2",
        "DepthwiseConv2dNative, 1 8 9 2",
        "DepthwiseConv2dNative, 1 ? 6 2"
    })
    void everySmallSameWindowIsRightUnderXnnpack(String op, String shape) {
        GraphNode x = g.input("x", F32, dims(shape));
        List<GraphValue> all = new ArrayList<>();
        for (int rows = 1; rows <= 3; rows++) {
            for (int columns = 1; columns <= 3; columns++) {
                for (int stride = 2; stride <= 4; stride++)
                    all.add(conv(op, x, g.random(rows, columns, 2, 3), stride + " " + stride, "SAME"));
            }
        }
        assertConvertsAtSizes(g, all.toArray(GraphValue[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ? 6 8 3 | 3 4     |     | 3 1 4 5 | 2 2 | conv_2d conv_2d
        2 9 8 3 | 3 4     |     | 1 5 4 5 | 3 3 | conv_2d conv_2d
        1 ? ? 3 | 3 4     |     | 3 1 4 5 | 1 2 | conv_2d conv_2d
        1 6 8 3 | 1 1 3 4 | 1 1 | 1 3 4 5 | 2 2 | conv_2d conv_2d
        1 ? ? 3 | 1 1 3 4 | 1 2 | 1 3 4 5 | 3 1 | conv_2d conv_2d
        1 6 8 3 | 1 1 3 4 | 2 2 | 3 1 4 5 | 2 2 | conv_2d pad conv_2d
        1 6 8 3 | 3 3 3 4 | 1 1 | 3 1 4 5 | 2 2 | conv_2d pad conv_2d
        1 9 8 3 | 3 4     |     | 2 3 4 5 | 3 3 | fully_connected pad conv_2d
        1 2 2 256 | 256 4 |     | 3 1 4 5 | 2 2 | fully_connected pad conv_2d
        """)
    void pointwiseLayerTakesOverAStrideThatOnlySkips(
            String x, String first, String firstStrides, String filter, String strides, String ops) {
        GraphNode images = g.input("x", F32, dims(x));
        GraphNode layer = firstStrides == null
                ? g.op("BatchMatMulV2", images, g.random(dims(first)))
                : conv("Conv2D", images, g.random(dims(first)), firstStrides, "SAME");
        GraphNode active = g.op("Relu", g.op("BiasAdd", layer, g.random(4)));
        GraphNode y = conv("Conv2D", active, g.random(dims(filter)), strides, "SAME");
        assertThat(assertConvertsAtSizes(g, y).ops()).isEqualTo(words(ops));
    }

    @ParameterizedTest
    @CsvSource({"Conv2D, 3 2 3 4", "Conv2D, 3 2 3 ?", "Conv2D, ? ? 3 2", "DepthwiseConv2dNative, 3 2 3 2"})
    void filterMayBeAnInput(String op, String filter) {
        assertConverts(g, conv(op, g.input("x", F32, 1, 6, 7, 3), g.input("w", F32, dims(filter)), "1 1", "SAME"));
    }

    @ParameterizedTest
    @CsvSource({"Conv2D, 2", "DepthwiseConv2dNative, 6"})
    void channelsMayComeFirst(String op, int depth) {
        Tensor filter = Tensors.random(1, F32, 3, 2, 3, 2);
        Tensor bias = Tensors.random(2, F32, depth);
        GraphNode y = g.op(op, g.input("x", F32, 2, 3, 7, 9), filter)
                .attr("strides", list("1 1 2 2"))
                .attr("data_format", "NCHW");
        y = g.op("BiasAdd", y.attr("padding", "EXPLICIT").attr("explicit_paddings", list("0 0 0 0 2 0 0 1")), bias)
                .attr("data_format", "NCHW");
        y = g.op("AvgPool", y)
                .attr("ksize", list("1 1 2 3"))
                .attr("strides", list("1 1 1 2"))
                .attr("padding", "SAME")
                .attr("data_format", "NCHW");

        TestGraph h = new TestGraph();
        GraphNode z = h.op("Transpose", h.input("x", F32, 2, 3, 7, 9), h.ints(0, 2, 3, 1));
        z = h.op("BiasAdd", padded(h.op(op, z, filter).attr("strides", list("1 2 2 1")), "2 0 0 1"), bias);
        z = h.op("AvgPool", z)
                .attr("ksize", list("1 2 3 1"))
                .attr("strides", list("1 1 2 1"))
                .attr("padding", "SAME");
        Specs.assertConvertsLike(h, h.op("Transpose", z, h.ints(0, 3, 1, 2)), g, y);
    }

    @Test
    void volumesMayBeGrouped() {
        Tensor filter = Tensors.random(1, F32, 2, 2, 2, 2, 6);
        GraphNode y = conv("Conv3D", g.input("x", F32, 1, 3, 4, 5, 4), g.constant(filter), "1 1 1", "SAME");

        TestGraph h = new TestGraph();
        GraphNode images = h.op("Split", 4, h.input("x", F32, 1, 3, 4, 5, 4)).attr("num_split", 2);
        GraphNode filters = h.op("Split", 4, filter).attr("num_split", 2);
        List<GraphNode> groups = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            groups.add(h.op("Conv3D", images.output(i), filters.output(i))
                    .attr("strides", list("1 1 1 1 1"))
                    .attr("padding", "SAME"));
        }
        Specs.assertConvertsLike(h, h.op("ConcatV2", groups, 4), g, y);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        2 4 5 3   | 3 3 2 3   | 2 8 10 2  | 2 2   | SAME    | transpose_conv
        1 4 5 3   | 3 2 2 3   | 1 7 9 2   | 2 2   | SAME    | transpose_conv
        1 4 3 3   | 4 5 2 3   | 1 8 7 2   | 2 3   | SAME    | transpose_conv
        1 4 3 3   | 1 2 2 3   | 1 8 9 2   | 2 3   | SAME    | transpose_conv
        1 4 3 3   | 3 2 2 3   | 1 10 9 2  | 2 3   | VALID   | transpose_conv
        1 4 3 3   | 1 1 2 3   | 1 8 5 2   | 2 2   | VALID   | transpose_conv
        1 4 3 3   | 2 2 2 3   | 1 8 6 2   | 2 2   | VALID   | transpose_conv
        1 1 1 2   | 3 3 1 2   | 1 2 1 1   | 2 3   | SAME    | transpose_conv
        1 4 5 3   | 3 3 2 3   | 8 10      | 2 2   | SAME    | transpose_conv
        1 4 5 3   | 3 3 2 3   | 1 8 10 2  | 2 2   | 1 1 1 1 | transpose_conv strided_slice
        2 2 3 2 2 | 2 3 2 3 2 | 2 4 6 3 3 | 2 2 2 | SAME    | conv_3d_transpose
        1 3 2 1 1 | 3 3 2 2 1 | 1 3 5 1 2 | 1 3 3 | SAME    | conv_3d_transpose strided_slice
        1 2 3 2 2 | 2 3 2 3 2 | 1 3 8 5 3 | 1 2 3 | VALID   | conv_3d_transpose
        """)
    void transposes(String x, String filter, String result, String strides, String padding, String ops) {
        String op = dims(x).length == 4 ? "Conv2DBackpropInput" : "Conv3DBackpropInputV2";
        GraphNode y = g.op(op, Tensor.ints(dims(result)), g.random(dims(filter)), g.input("x", F32, dims(x)));
        padded(y.attr("strides", list("1 " + strides + " 1")), padding);
        assertThat(assertConverts(g, y).ops())
                .hasSameSizeAs(words(ops))
                .startsWith(words(ops).getFirst());
    }

    @ParameterizedTest
    @CsvSource({"SAME", "2 0 1 1"})
    void transposesToAComputedShape(String padding) {
        GraphNode x = g.input("x", F32, -1, -1, -1, 3);
        GraphNode y = g.op("Conv2DBackpropInput", g.op("Shape", x), g.random(3, 3, 3, 3), x);
        assertConvertsAtSizes(g, padded(y.attr("strides", list("1 1 1 1")), padding));
    }

    /** TensorFlow dilates volumes on GPUs only, so the reference has a filter with zeros between its taps. */
    @ParameterizedTest
    @CsvSource({"Conv3D, 1 2 1", "Conv3D, 2 1 1", "Conv3DBackpropInputV2, 1 2 1", "Conv3DBackpropInputV2, 2 1 1"})
    void dilatesVolumes(String op, String dilations) {
        boolean deep = dims(dilations)[0] == 2;
        Tensor filter = Tensor.ofFloats(Shape.of(2, 2, 1, 1, 1), 1, 2, 3, 4);
        Tensor spread = deep
                ? Tensor.ofFloats(Shape.of(3, 2, 1, 1, 1), 1, 2, 0, 0, 3, 4)
                : Tensor.ofFloats(Shape.of(2, 3, 1, 1, 1), 1, 0, 2, 3, 0, 4);
        TestGraph h = new TestGraph();
        Specs.assertConvertsLike(
                h,
                volumetric(h, op, spread),
                g,
                volumetric(g, op, filter).attr("dilations", list("1 " + dilations + " 1")));
    }

    private static GraphNode volumetric(TestGraph graph, String op, Tensor filter) {
        GraphNode x = graph.input("x", F32, 2, 4, 5, 3, 1);
        GraphNode y = op.equals("Conv3D") ? graph.op(op, x, filter) : graph.op(op, graph.op("Shape", x), filter, x);
        return y.attr("strides", list("1 1 1 1 1")).attr("padding", "SAME");
    }

    @Test
    void transposesVolumesOfUnknownSize() {
        GraphNode wide = g.input("wide", F32, 1, -1, -1, 5, 2);
        GraphNode filter = g.random(4, 3, 2, 2, 3);
        GraphNode y = g.op(
                "Conv3DBackpropInputV2", g.op("Shape", wide), filter, conv("Conv3D", wide, filter, "2 2 2", "SAME"));
        assertConvertsAtSizes(g, y.attr("strides", list("1 2 2 2 1")).attr("padding", "SAME"));
    }

    @Test
    void transposesWithDilationAndChannelsFirst() {
        GraphNode x = g.input("x", F32, -1, 1, 5, 6);
        GraphNode y =
                g.op("Conv2DBackpropInput", g.op("Shape", x), Tensor.ofFloats(Shape.of(2, 2, 1, 1), 1, 2, 3, 4), x);
        y.attr("strides", list("1 1 1 1"))
                .attr("dilations", list("1 1 2 3"))
                .attr("padding", "SAME")
                .attr("data_format", "NCHW");

        TestGraph h = new TestGraph();
        Tensor spread = Tensor.ofFloats(Shape.of(3, 4, 1, 1), 1, 0, 0, 2, 0, 0, 0, 0, 3, 0, 0, 4);
        GraphNode z = h.op(
                "Conv2DBackpropInput",
                h.ints(2, 5, 6, 1),
                spread,
                h.op("Reshape", h.input("x", F32, 2, 1, 5, 6), h.ints(2, 5, 6, 1)));
        z.attr("strides", list("1 1 1 1")).attr("padding", "SAME");
        Specs.assertConvertsLike(h, h.op("Reshape", z, h.ints(2, 1, 5, 6)), g, y);
    }

    @Test
    void transposesDepthwiseAndInGroups() {
        Tensor filter = Tensors.random(1, F32, 3, 2, 3, 2);
        GraphNode x = g.input("x", F32, 2, 4, 3, 6);
        GraphNode depthwise = g.op("DepthwiseConv2dNativeBackpropInput", g.ints(2, 8, 5, 3), filter, x);
        GraphNode grouped = g.op("Conv2DBackpropInput", g.ints(2, 8, 5, 3), filter.reshape(3, 2, 1, 6), x);
        for (GraphNode y : List.of(depthwise, grouped))
            y.attr("strides", list("1 2 2 1")).attr("padding", "SAME");
        assertThat(assertConverts(g, depthwise).ops()).containsExactly("transpose_conv");
        Specs.assertConvertsLike(g, depthwise, g, grouped);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Conv2D                | 1 9 10 3 | 2 2 | 2 3 2 2 | 0 1 0 0 | VALID | conv_2d
        Conv2D                | ? 9 10 3 | 2 3 | 0 1 0 2 | 0 1 0 2 | VALID | conv_2d
        Conv2D                | 1 9 10 3 | 2 2 | 0 1 0 0 | 0 1 0 0 | SAME  | conv_2d
        Conv2D                | 1 9 10 3 | 2 2 | 3 0 1 1 | 0 0 0 0 | VALID | pad conv_2d
        DepthwiseConv2dNative | 2 9 10 3 | 3 2 | 3 3 2 2 | 0 0 0 0 | VALID | depthwise_conv_2d
        Conv2D                | 1 8 10 3 | 2 2 | 0 0 0 0 | 1 0 0 0 | VALID | space_to_batch_nd conv_2d batch_to_space_nd
        """)
    void findsDilation(String op, String x, String block, String paddings, String crops, String padding, String ops) {
        GraphNode scattered =
                g.op("SpaceToBatchND", g.input("x", F32, dims(x)), Tensor.ints(dims(block)), pairs(paddings));
        GraphNode y = conv(op, scattered, g.random(3, 3, 3, 2), "1 1", padding);
        assertThat(assertConverts(g, g.op("BatchToSpaceND", y, Tensor.ints(dims(block)), pairs(crops)))
                        .ops())
                .isEqualTo(words(ops));
    }

    @ParameterizedTest
    @CsvSource({"1 1, 2, true", "1 1, 2 1 2, false", "2 2, 2, false"})
    void findsDilationOnlyWithoutStridesAndAroundABiasPerChannel(String strides, String bias, boolean fires) {
        GraphNode scattered = g.op("SpaceToBatchND", g.input("x", F32, 1, 8, 8, 3), g.ints(2, 2), pairs("0 0 0 0"));
        GraphNode y =
                g.op("AddV2", conv("Conv2D", scattered, g.random(3, 3, 3, 2), strides, "VALID"), g.random(dims(bias)));
        assertThat(assertConverts(g, g.op("BatchToSpaceND", y, g.ints(2, 2), pairs("0 0 0 0")))
                        .fired("fuse-dilated-conv"))
                .isEqualTo(fires);
    }

    /** With the padding arithmetic that TensorFlow writes for an unknown length. */
    @ParameterizedTest
    @CsvSource({"11", "-1"})
    void findsDilationInOneDimension(long length) {
        GraphNode x = g.input("x", F32, -1, length, 4);
        GraphNode full =
                g.op("AddV2", g.op("StridedSlice", g.op("Shape", x), g.ints(1), g.ints(2), g.ints(1)), g.ints(6));
        GraphNode extra = g.op("FloorMod", g.op("Sub", g.ints(3), g.op("FloorMod", full, g.ints(3))), g.ints(3));
        GraphNode scattered = g.op("SpaceToBatchND", x, g.ints(3), pair(3, g.op("AddV2", g.ints(3), extra)));
        GraphNode y = conv("Conv2D", g.op("ExpandDims", scattered, -3), g.random(1, 3, 4, 5), "1 1", "VALID");
        GraphNode gathered =
                g.op("BatchToSpaceND", g.op("Squeeze", y).attr("squeeze_dims", List.of(-3)), g.ints(3), pair(0, extra));
        assertThat(assertConvertsAtSizes(g, gathered).ops()).hasSize(3).contains("conv_2d");
    }

    private GraphNode pair(int before, GraphNode after) {
        GraphNode scalar =
                g.op("StridedSlice", after, g.ints(0), g.ints(1), g.ints(1)).attr("shrink_axis_mask", 1);
        return g.op("Pack", List.of(g.op("Pack", List.of(g.scalar(before), scalar))));
    }

    private static Tensor pairs(String cell) {
        return Tensor.ints(dims(cell)).reshape(2, 2);
    }
}
