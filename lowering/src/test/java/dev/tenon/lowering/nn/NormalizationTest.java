package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.nn.Specs.dims;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NormalizationTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @CsvSource({
        "Softmax, 5, softmax",
        "Softmax, ? 3 ?, softmax",
        "Softmax, 2 1 2 3 4, softmax",
        "LogSoftmax, 2 3 4, log_softmax",
        "LogSoftmax, ?, log_softmax",
        "LRN, 2 3 4 13, local_response_normalization"
    })
    void isOneOp(String op, String shape, String lowered) {
        assertThat(assertConverts(g, g.op(op, g.input("x", F32, dims(shape)))).ops())
                .containsExactly(lowered);
    }

    @ParameterizedTest
    @CsvSource({"2, 0.6", "1, 1", "9, 0.5"})
    void localResponseKeepsItsParameters(int radius, float beta) {
        GraphNode y = g.op("LRN", g.input("x", F32, 1, 2, 3, 6)).attr("depth_radius", radius);
        assertConverts(g, y.attr("bias", 1.5f).attr("alpha", 0.3f).attr("beta", beta));
    }

    @ParameterizedTest
    @CsvSource({"NHWC, 2 4", "NHWC, ? 3 4", "NCHW, 2 4 3 5", "NCHW, 2 4 3"})
    void addsBias(String format, String shape) {
        GraphNode y =
                g.op("BiasAdd", g.input("x", F32, dims(shape)), g.random(4)).attr("data_format", format);
        assertThat(assertConverts(g, y).ops()).containsExactly("add");
    }

    private GraphNode batchNorm(String op, String format, String shape) {
        Tensor variance = Tensors.uniform(1, F32, 0.1, 2, 4);
        return g.op(op, g.input("x", F32, dims(shape)), g.random(4), g.random(4), g.random(4), variance)
                .attr("data_format", format)
                .attr("epsilon", 0.01f);
    }

    @ParameterizedTest
    @CsvSource({"FusedBatchNorm, NHWC, 2 3 5 4", "FusedBatchNormV2, NCHW, ? 4 3 5", "FusedBatchNormV3, NDHWC, 2 3 ? 5 4"
    })
    void batchNormIsAScaleAndAShift(String op, String format, String shape) {
        assertThat(assertConverts(g, batchNorm(op, format, shape).attr("is_training", false))
                        .ops())
                .containsExactly("mul", "add");
    }

    @ParameterizedTest
    @CsvSource({"NHWC, 2 3 5 4, 1", "NCHW, ? 4 ? 5, 0.25"})
    void batchNormInTrainingUsesTheBatch(String format, String shape, float factor) {
        GraphNode y = batchNorm("FusedBatchNormV3", format, shape).attr("exponential_avg_factor", factor);
        assertConverts(g, y, y.output(1), y.output(2));
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void oldestBatchNormIsTheSame(boolean scales) {
        Tensor mean = Tensors.random(1, F32, 4);
        Tensor variance = Tensors.uniform(2, F32, 0.1, 2, 4);
        Tensor offset = Tensors.random(3, F32, 4);
        Tensor scale = Tensors.random(4, F32, 4);
        GraphNode y =
                g.op("BatchNormWithGlobalNormalization", g.input("x", F32, 2, 3, 5, 4), mean, variance, offset, scale);
        y.attr("variance_epsilon", 0.1f).attr("scale_after_normalization", scales);

        TestGraph h = new TestGraph();
        GraphNode z = h.op(
                "FusedBatchNorm",
                h.input("x", F32, 2, 3, 5, 4),
                scales ? scale : Tensor.ofFloats(Shape.of(4), 1, 1, 1, 1),
                offset,
                mean,
                variance);
        Specs.assertConvertsLike(h, z.attr("epsilon", 0.1f).attr("is_training", false), g, y);
    }

    @Test
    void l2LossHalvesTheSumOfSquares() {
        assertConverts(g, g.op("L2Loss", g.input("x", F32, -1, 3)));
    }

    @Test
    void refusesTheScratchResultsOfBatchNorm() {
        assertRefuses(
                g, "gradient", batchNorm("FusedBatchNormV3", "NHWC", "1 2 3 4").output(3));
    }
}
