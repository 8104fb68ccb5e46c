package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.nn.Specs.assertConvertsAtSizes;
import static dev.tenon.lowering.nn.Specs.dims;
import static dev.tenon.lowering.nn.Specs.list;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImagesTest {
    private final TestGraph g = new TestGraph();

    private static GraphNode sliding(GraphNode node, String strides, String rates, String padding) {
        return node.attr("strides", list("1 " + strides + " 1"))
                .attr("rates", list("1 " + rates + " 1"))
                .attr("padding", padding);
    }

    @ParameterizedTest
    @CsvSource({"2 7 8 2, 2 1, 1 2, SAME", "? ? 8 2, 1 3, 2 1, VALID"})
    void dilates(String x, String strides, String rates, String padding) {
        assertConvertsAtSizes(
                g, sliding(g.op("Dilation2D", g.input("x", F32, dims(x)), g.random(3, 2, 2)), strides, rates, padding));
    }

    @ParameterizedTest
    @CsvSource({"bilinear, 2 6 8 3, 3 4", "bilinear, 2 ? ? 3, 1 5", "nearest, 2 6 8 3, 4 1", "nearest, 2 6 8 3, 5 3"})
    void cropsAndResizes(String method, String images, String size) {
        GraphNode boxes = g.op("AddV2", g.op("Mul", g.input("boxes", F32, 5, 4), 0.7f), 0.5f);
        GraphNode y = g.op(
                "CropAndResize",
                g.input("x", F32, dims(images)),
                boxes,
                g.ints(1, 0, 0, 1, 1),
                Tensor.ints(dims(size)));
        assertConverts(g, y.attr("method", method).attr("extrapolation_value", 7f));
    }

    @ParameterizedTest
    @CsvSource({"20, 5, 0.3", "-1, 10, 0.1", "12, 12, 0", "6, 9, 1"})
    void suppresses(long count, int limit, float overlap) {
        GraphNode boxes = g.input("boxes", F32, count, 4);
        GraphNode scores = g.input("scores", F32, count);
        GraphNode v2 = g.op("NonMaxSuppressionV2", boxes, scores, limit, overlap);
        GraphNode v3 = g.op("NonMaxSuppressionV3", boxes, scores, limit, overlap, -0.5f);
        GraphNode v4 =
                g.op("NonMaxSuppressionV4", boxes, scores, limit, overlap, 0f).attr("pad_to_max_output_size", true);
        GraphNode hard = g.op("NonMaxSuppressionV5", boxes, scores, limit, overlap, -0.5f, 0f);
        GraphNode soft = g.op("NonMaxSuppressionV5", boxes, scores, limit, overlap, 0.01f, 0.5f);
        assertConverts(g, v2, v3, v4, v4.output(1), hard, hard.output(1), soft, soft.output(1), soft.output(2));
    }

    @Test
    void keepsABoxWhoseOverlapIsExactlyTheThreshold() {
        GraphNode y = g.op(
                "NonMaxSuppressionV3", g.input("boxes", F32, 2, 4), Tensor.ofFloats(Shape.of(2), 2, 1), 2, 0.5f, 0f);
        assertConverts(g, Map.of("boxes", Tensor.ofFloats(Shape.of(2, 4), 0, 0, 1, 2, 0, 0, 1, 1)), y);
    }

    @ParameterizedTest
    @CsvSource({"1, 3, 4, false, true", "3, 2, 20, false, false", "1, 2, 20, true, true"})
    void suppressesEachClass(int boxesPerAnchor, int perClass, int total, boolean padPerClass, boolean clip) {
        GraphNode y = g.op(
                "CombinedNonMaxSuppression",
                g.input("boxes", F32, 2, 8, boxesPerAnchor, 4),
                g.input("scores", F32, 2, 8, 3),
                perClass,
                total,
                0.2f,
                0.3f);
        assertConverts(
                g,
                y.attr("pad_per_class", padPerClass).attr("clip_boxes", clip),
                y.output(1),
                y.output(2),
                y.output(3));
    }
}
