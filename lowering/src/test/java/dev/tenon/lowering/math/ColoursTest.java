package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColoursTest {
    /** Black, a grey, colours whose largest channels tie, and one of each largest channel. */
    private static final Tensor SPECIAL = Tensors.of(
            DType.F32,
            new double[] {0, 0, 0, .5, .5, .5, 1, 1, 0, 0, 1, 1, 1, 0, 1, .9, .2, .4, .1, .8, .3, .3, .2, .7},
            1,
            2,
            4,
            3);

    private final TestGraph g = new TestGraph();
    private final GraphValue x = g.input("x", DType.F32, -1, -1, 4, 3);

    @ParameterizedTest
    @ValueSource(strings = {"RGBToHSV", "HSVToRGB"})
    void converts(String op) {
        assertAgrees(g.op(op, x));
    }

    @ParameterizedTest
    @CsvSource({
        "AdjustHue, 0.3",
        "AdjustHue, -0.8",
        "AdjustSaturation, 0.4",
        "AdjustSaturation, 3",
        "AdjustContrastv2, 1.7"
    })
    void adjusts(String op, float amount) {
        assertAgrees(g.op(op, x, amount));
    }

    @Test
    void hueOfNegativeColoursTurns() {
        assertConverts(g, g.op("AdjustHue", x, 0.2f));
    }

    @Test
    void doublePrecisionIsRefused() {
        assertRefuses(g, "f64", g.op("RGBToHSV", g.op("Cast", x).attr("DstT", DType.F64)));
    }

    private void assertAgrees(GraphValue y) {
        assertConverts(
                g, List.of(Map.of("x", SPECIAL), Map.of("x", Tensors.uniform(1, DType.F32, 0, 1, 2, 5, 4, 3))), y);
    }
}
