package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.lowering.Conversions;
import dev.tenon.testkit.TestGraph;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompositesTest {
    private final TestGraph g = new TestGraph();

    @Test
    void crossProduct() {
        assertConverts(g, g.op("Cross", g.input("a", DType.F32, -1, 2, 3), g.input("b", DType.F32, -1, 2, 3)));
    }

    @Test
    void shardingIsDropped() {
        var converted = Conversions.convert(g, g.op("Abs", g.op("XlaSharding", g.input("x", DType.F32, 3))));
        assertThat(converted.ops()).containsExactly("abs");
        TestGraph twin = new TestGraph();
        Conversions.assertComputesLike(converted, twin, twin.op("Abs", twin.input("x", DType.F32, 3)));
    }

    @Test
    void approximateEqualIncludesItsTolerance() {
        var y = g.op("ApproximateEqual", g.input("x", DType.F32, 4), Cases.vector(DType.F32, 1, 1, 1, 1))
                .attr("tolerance", 0.25f);
        assertConverts(g, Map.of("x", Cases.vector(DType.F32, 1, 1.25, 0.8, 0.7)), y);
    }

    @ParameterizedTest
    @CsvSource({
        "V2, true, true, false, -1",
        "V2, false, true, true, -1",
        "V3, true, false, false, -1",
        "V3, true, true, true, 1",
        "V4, false, true, false, 0",
        "V4, false, false, false, -1"
    })
    void quantizeAndDequantize(String version, boolean given, boolean signed, boolean narrow, int axis) {
        var x = g.input("x", DType.F32, 2, 2, 9);
        Tensor min = axis < 0 ? Tensor.scalar(DType.F32, -0.7) : Cases.vector(DType.F32, -0.7, 0);
        Tensor max = axis < 0 ? Tensor.scalar(DType.F32, 0.4) : Cases.vector(DType.F32, 0.4, 0.9);
        String op = "QuantizeAndDequantize" + version;
        var y = version.equals("V3")
                ? g.op(op, x, min, max, 4)
                : g.op(op, x, min, max).attr("num_bits", 4);
        assertConverts(
                g,
                y.attr("range_given", given)
                        .attr("signed_input", signed)
                        .attr("narrow_range", narrow)
                        .attr("axis", axis));
    }

    @ParameterizedTest
    @ValueSource(strings = {"HALF_UP", "HALF_TO_EVEN"})
    void tiesFollowTheRoundMode(String mode) {
        var y = g.op("QuantizeAndDequantizeV2", g.input("x", DType.F32, 4), -128f, 127f)
                .attr("range_given", true)
                .attr("round_mode", mode);
        assertConverts(g, Map.of("x", Cases.vector(DType.F32, -1.5, 0.5, 1.5, 2.5)), y);
    }
}
