package dev.tenon.lowering.target;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lite.target.Device.GPU;
import static dev.tenon.lite.target.Device.MICRO;
import static dev.tenon.lowering.target.Steered.assertSteers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.Conversions;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SteeringTest {
    private static final long[] WIDE = {2, 3, 4, 2, 5};

    record Case(Device device, String rule, BiFunction<TestGraph, GraphValue, GraphValue> op, Shape shape) {
        @Override
        public String toString() {
            return rule + " " + shape;
        }

        /** Between flat tensors, as a stretch of high rank is in a model. */
        Converted run() {
            TestGraph g = new TestGraph();
            GraphValue x = g.op("Reshape", g.input("x", F32, shape.size()), g.constant(Tensor.ints(shape.dims())));
            return assertSteers(device, g, g.op("Reshape", op.apply(g, x), g.ints(-1)));
        }
    }

    private static Case gpu(String rule, BiFunction<TestGraph, GraphValue, GraphValue> op, long... dims) {
        return new Case(GPU, rule, op, Shape.of(dims));
    }

    private static Case micro(String rule, BiFunction<TestGraph, GraphValue, GraphValue> op, long... dims) {
        return new Case(MICRO, rule, op, Shape.of(dims));
    }

    private static GraphValue clamp(TestGraph g, GraphValue x, float low) {
        return g.op("Maximum", g.op("Minimum", x, g.scalar(1f)), g.scalar(low));
    }

    private static GraphValue strided(TestGraph g, GraphValue x, int stride) {
        return g.op("StridedSlice", x, g.ints(1, -2, -9), g.ints(0, 0, 3), g.ints(1, 1, stride))
                .attr("shrink_axis_mask", 2)
                .attr("begin_mask", 1)
                .attr("end_mask", 1);
    }

    private static GraphValue join(TestGraph g, GraphValue x, int count) {
        return g.op(
                "ConcatV2",
                IntStream.range(0, count)
                        .mapToObj(i -> g.op("AddV2", x, g.scalar(i + 1f)))
                        .toList(),
                1);
    }

    private static GraphValue gelu(TestGraph g, GraphValue x) {
        GraphValue cubic = g.op("AddV2", x, g.op("Mul", g.scalar(0.044715f), g.op("Pow", x, g.scalar(3f))));
        GraphValue gate = g.op("AddV2", g.scalar(1f), g.op("Tanh", g.op("Mul", g.scalar(0.7978846f), cubic)));
        return g.op("Mul", g.op("Mul", g.scalar(0.5f), x), gate);
    }

    private static GraphValue upsample(TestGraph g, GraphValue x) {
        GraphValue y = g.op("Conv2DBackpropInput", g.ints(1, 6, 8, 3), g.random(2, 2, 3, 2), x)
                .attr("strides", List.of(1, 2, 2, 1))
                .attr("padding", "SAME");
        return g.op("BiasAdd", y, g.random(3));
    }

    private static GraphValue difference(TestGraph g, GraphNode parts) {
        return g.op("Sub", parts.output(0), parts.output(1));
    }

    static List<Case> firing() {
        return List.of(
                gpu("collapse-elementwise", (g, x) -> g.op("Mul", x, g.random(3, 4, 1, 1)), WIDE),
                gpu("collapse-elementwise", (g, x) -> g.op("Sub", g.random(2, 1, 1, 2, 5), g.op("Tanh", x)), WIDE),
                gpu("collapse-transpose", (g, x) -> g.op("Transpose", x, g.ints(0, 1, 3, 2, 4, 5)), 1, 2, 3, 4, 2, 5),
                gpu("collapse-transpose", (g, x) -> g.op("Transpose", x, g.ints(3, 4, 2, 0, 1)), 2, 3, 1, 4, 5),
                gpu("collapse-reduction", (g, x) -> g.op("Mean", x, g.ints(1, 2, -1)), WIDE),
                gpu("collapse-reduction", (g, x) -> g.op("Max", x, g.ints(0, 3)), 1, 3, 4, 2, 5),
                gpu("collapse-join", (g, x) -> g.op("ConcatV2", List.of(x, g.random(2, 3, 1, 2, 5)), 2), WIDE),
                gpu(
                        "collapse-join",
                        (g, x) -> g.op("Pack", List.of(x, g.op("Tanh", x))).attr("axis", 2),
                        2,
                        3,
                        4,
                        5),
                gpu(
                        "collapse-split",
                        (g, x) -> difference(g, g.op("Split", 2, x).attr("num_split", 2)),
                        WIDE),
                gpu(
                        "collapse-split",
                        (g, x) ->
                                difference(g, g.op("Unpack", x).attr("axis", 1).attr("num", 3)),
                        WIDE),
                gpu("collapse-slice", (g, x) -> g.op("Slice", x, g.ints(0, 1, 0, 1, 0), g.ints(2, 2, 4, 1, 5)), WIDE),
                gpu("collapse-tile", (g, x) -> g.op("Tile", x, g.ints(1, 2, 1, 3, 1)), WIDE),
                gpu("collapse-rows", (g, x) -> g.op("Softmax", x), WIDE),
                gpu("collapse-rows", (g, x) -> g.op("Mul", x, g.op("BatchMatMulV2", x, g.random(5, 5))), WIDE),
                gpu(
                        "collapse-batches",
                        (g, x) -> g.op("BatchMatMulV2", x, g.op("Tanh", x)).attr("adj_y", true),
                        WIDE),
                gpu("broadcast-to-tile", (g, x) -> g.op("BroadcastTo", x, g.ints(2, 3, 4)), 3, 1),
                gpu("broadcast-to-tile", (g, x) -> g.op("BroadcastTo", x, g.ints(2, 3, 4, 2, 5)), 2, 3, 1, 2, 5),
                gpu("split-clamp", (g, x) -> clamp(g, x, 0), 4, 9),
                gpu("strided-slice-to-slice", (g, x) -> strided(g, x, 1), 2, 3, 4),
                gpu("unfuse-activation", (g, x) -> g.op("Relu", upsample(g, x)), 1, 3, 4, 2),
                gpu("ceil-to-floor", (g, x) -> g.op("Ceil", x), 4, 9),
                gpu(
                        "add-n-to-adds",
                        (g, x) -> g.op("AddN", List.of(x, g.op("Tanh", x), g.op("Sin", x), g.op("Cos", x))),
                        7),
                gpu(
                        "gather-by-vector",
                        (g, x) -> g.op(
                                "GatherV2",
                                x,
                                g.constant(Tensor.ints(2, 0, 1, 1).reshape(2, 2)),
                                1),
                        2,
                        3),
                gpu("align-ranks", (g, x) -> g.op("Mul", x, g.random(3, 4)), 2, 3, 4),
                gpu("raise-dense-rank", (g, x) -> g.op("MatMul", x, g.random(4, 5)), 1, 4),
                gpu("raise-slice-rank", (g, x) -> g.op("Slice", x, g.ints(1, 2), g.ints(2, 3)), 4, 9),
                gpu(
                        "raise-pad-rank",
                        (g, x) -> g.op(
                                "Pad", x, g.constant(Tensor.ints(1, 0, 2, 3).reshape(2, 2))),
                        4,
                        9),
                gpu(
                        "expand-l2-normalization",
                        (g, x) -> g.op(
                                "Mul",
                                x,
                                g.op(
                                        "Rsqrt",
                                        g.op(
                                                "Maximum",
                                                g.op("Sum", g.op("Square", x), g.ints(1))
                                                        .attr("keep_dims", true),
                                                g.scalar(1e-12f)))),
                        4,
                        9),
                micro("split-symmetric-clamp", (g, x) -> clamp(g, x, -1), 4, 9),
                micro(
                        "select-to-select-v2",
                        (g, x) -> g.op(
                                "Select", g.op("Less", g.op("Sum", x, g.ints(1)), g.scalar(0f)), x, g.op("Sin", x)),
                        6,
                        6),
                micro("any-to-all", (g, x) -> g.op("Any", g.op("Less", x, g.scalar(0f)), g.ints(1)), 12, 2),
                micro("tile-to-concatenation", (g, x) -> g.op("Tile", x, g.ints(2, 13)), 2, 3),
                micro("tile-to-concatenation", (g, x) -> g.op("Tile", x, g.ints(4, 1)), 1, 3),
                micro("nest-concatenation", (g, x) -> join(g, x, 21), 2, 3),
                micro("expand-gelu", SteeringTest::gelu, 4, 9));
    }

    @ParameterizedTest
    @MethodSource("firing")
    void firesAndThenEverythingFits(Case test) {
        Converted converted = test.run();

        assertThat(converted.context().firings()).containsKey(test.rule);
        assertThat(test.device.misfits(converted.module())).isEmpty();
    }

    static List<Case> declining() {
        return List.of(
                gpu("collapse-elementwise", (g, x) -> g.op("Mul", x, g.random(2, 1, 4, 1, 5)), WIDE),
                gpu("collapse-transpose", (g, x) -> g.op("Transpose", x, g.ints(4, 3, 2, 1, 0)), WIDE),
                gpu("collapse-reduction", (g, x) -> g.op("Sum", x, g.ints(1, 3)), WIDE),
                gpu("collapse-join", (g, x) -> join(g, x, 2), 2, 3, 4, 5),
                gpu(
                        "collapse-split",
                        (g, x) -> difference(g, g.op("Split", 1, x).attr("num_split", 2)),
                        3,
                        4),
                gpu("collapse-slice", (g, x) -> g.op("Slice", x, g.ints(0, 1, 1, 0, 1), g.ints(2, 2, 2, 1, 2)), WIDE),
                gpu("collapse-tile", (g, x) -> g.op("Tile", x, g.ints(1, 2, 2, 2, 2)), WIDE),
                gpu("collapse-rows", (g, x) -> g.op("Softmax", x), 2, 3, 4),
                gpu("unfuse-activation", SteeringTest::upsample, 1, 3, 4, 2),
                gpu("collapse-batches", (g, x) -> g.op("BatchMatMulV2", x, g.random(2, 1, 4, 5, 3)), WIDE),
                gpu("strided-slice-to-slice", (g, x) -> strided(g, x, 2), 2, 3, 4),
                gpu("gather-by-vector", (g, x) -> g.op("GatherV2", x, g.ints(2, 0, 0), 1), 2, 3),
                gpu("align-ranks", (g, x) -> g.op("Mul", x, g.random(4)), 2, 3, 4),
                gpu("raise-slice-rank", (g, x) -> g.op("Slice", x, g.ints(0, 1, 2), g.ints(1, 2, 3)), 2, 4, 9),
                gpu(
                        "raise-pad-rank",
                        (g, x) -> g.op(
                                "Pad",
                                x,
                                g.constant(Tensor.ints(0, 1, 1, 0, 2, 3).reshape(3, 2))),
                        2,
                        4,
                        9),
                micro("tile-to-concatenation", (g, x) -> g.op("Tile", x, g.ints(101)), 2),
                micro("nest-concatenation", (g, x) -> join(g, x, 10), 2, 3));
    }

    @ParameterizedTest
    @MethodSource("declining")
    void declines(Case test) {
        assertThat(test.run().fired(test.rule)).isFalse();
    }

    @ParameterizedTest
    @MethodSource("dev.tenon.lite.target.Device#values")
    void leavesOpsOfUnknownSize(Device device) {
        TestGraph g = new TestGraph();
        GraphValue x = g.input("x", F32, -1, 6);
        GraphValue[] outputs = {g.op("Ceil", x), clamp(g, x, 0), clamp(g, x, -1), gelu(g, x)};

        assertThat(assertSteers(device, g, outputs).ops())
                .isEqualTo(Conversions.convert(g, outputs).ops());
    }
}
