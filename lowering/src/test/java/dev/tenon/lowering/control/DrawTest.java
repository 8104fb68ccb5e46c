package dev.tenon.lowering.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lowering.Conversions;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.TestGraph;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The interpreter draws other numbers than TensorFlow, so these check the distribution. */
class DrawTest {
    private final TestGraph g = new TestGraph();

    private Tensor draw(GraphNode node) {
        try (LiteRt interpreter = LiteRt.load(
                Conversions.convert(g, node.attr("seed", 1).attr("seed2", 2)).file(), LiteRt.Kernels.BUILTIN)) {
            Tensor first = interpreter.run(List.of()).getFirst();
            assertThat(interpreter.run(List.of()).getFirst()).isNotEqualTo(first);
            return first;
        }
    }

    @ParameterizedTest
    @CsvSource({"I32, -3, 4", "I32, -2000000000, 2000000000", "I64, 0, 1099511627776"})
    void integersFillTheirRange(DType dtype, long low, long high) {
        long[] drawn = draw(g.op(
                        "RandomUniformInt",
                        g.ints(20_000),
                        g.constant(Tensor.ofLongs(dtype, Shape.SCALAR, low)),
                        g.constant(Tensor.ofLongs(dtype, Shape.SCALAR, high))))
                .longs();
        int[] sevenths = new int[7];
        int[] remainders = new int[7];
        for (long x : drawn) {
            assertThat(x).isBetween(low, high - 1);
            sevenths[(int) ((x - low) * 7 / (high - low))]++;
            remainders[Math.floorMod(x, 7)]++;
        }
        for (int count : sevenths) assertThat(count).isBetween(2650, 3050);
        for (int count : remainders) assertThat(count).isBetween(2650, 3050);
    }

    @Test
    void shapesAndBoundsAreThoseOfTensorFlow() {
        GraphNode shape = g.op("Shape", g.input("x", DType.F32, -1, 2));
        GraphNode normal = g.op("TruncatedNormal", shape).attr("dtype", DType.F32);
        Conversions.assertConverts(g, g.op("RandomUniformInt", shape, -3, -2), g.op("Less", g.op("Abs", normal), 2f));
    }

    @Test
    void truncatedNormalHasItsBoundsAndVariance() {
        double[] drawn = draw(g.op("TruncatedNormal", g.ints(20_000)).attr("dtype", DType.F32))
                .doubles();
        assertThat(Arrays.stream(drawn).map(Math::abs).max().orElseThrow()).isBetween(1.99, 2.0);
        assertThat(Arrays.stream(drawn).average().orElseThrow()).isCloseTo(0, within(0.02));
        assertThat(Arrays.stream(drawn).map(x -> x * x).average().orElseThrow()).isCloseTo(0.7737, within(0.02));
    }
}
