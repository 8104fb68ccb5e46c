package dev.tenon.lowering.math;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.Conversions;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.lowering.TfToTflite;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainedRangesTest {
    private final TestGraph g = new TestGraph();
    private final GraphValue x = g.input("x", DType.F32, 40, 2);

    private Converted forIntegers(GraphValue y) {
        return Conversions.convert(Conversions.load(g, y), TfToTflite.pipeline(Device.CPU, Set.of(), true));
    }

    /** The tolerance is a fraction of the largest result. */
    private void assertAgrees(GraphValue y, double tolerance, String... ops) {
        Converted kept = forIntegers(y);
        assertThat(kept.ops()).containsExactly(ops);
        assertThat(kept.context().warnings()).isEmpty();
        Converted exact = Conversions.assertConverts(g, y);
        assertThat(exact.context().warnings()).singleElement().asString().contains("--quantize int8");
        Tensors.assertClose(run(exact), run(kept), tolerance);
    }

    private static List<Tensor> run(Converted converted) {
        try (LiteRt runtime = LiteRt.load(converted.file(), LiteRt.Kernels.BUILTIN)) {
            return runtime.run(List.of(Tensors.random(1, DType.F32, 40, 2)));
        }
    }

    @Test
    void aFullRangeIsKeptAsItIs() {
        assertAgrees(g.op("FakeQuantWithMinMaxVars", x, -0.3f, 0.8f), 1e-6, "fake_quant");
    }

    @Test
    void aNarrowRangeRegainsItsLowestLevel() {
        assertAgrees(g.op("FakeQuantWithMinMaxVars", x, -0.5f, 0.5f).attr("narrow_range", true), 0.008, "fake_quant");
    }

    @Test
    void aNarrowRangeOfFewLevelsIsExact() {
        var y = g.op("FakeQuantWithMinMaxVars", x, -0.3f, 0.8f)
                .attr("narrow_range", true)
                .attr("num_bits", 3);
        assertAgrees(y, 1e-6, "maximum", "fake_quant");
    }

    @Test
    void channelsKeepTheirOwnLimits() {
        var y = g.op(
                "FakeQuantWithMinMaxVarsPerChannel",
                x,
                Cases.vector(DType.F32, -0.1, -0.7),
                Cases.vector(DType.F32, 0.9, 0.2));
        assertAgrees(y, 0.007, "minimum", "maximum", "fake_quant");
    }

    @ParameterizedTest
    @CsvSource({"V2, true, false", "V4, false, false", "V4, false, true"})
    void quantizeAndDequantizeKeepsItsLevels(String version, boolean signed, boolean narrow) {
        var y = g.op("QuantizeAndDequantize" + version, x, -0.7f, 0.4f)
                .attr("range_given", true)
                .attr("signed_input", signed)
                .attr("narrow_range", narrow);
        assertAgrees(y, 1e-6, "fake_quant");
    }

    @Test
    void aMeasuredRangeIsNotATrainedOne() {
        Converted converted = forIntegers(g.op("QuantizeAndDequantizeV2", x, 0f, 0f));
        assertThat(converted.ops()).doesNotContain("fake_quant");
        assertThat(converted.context().warnings()).isEmpty();
    }

    @Test
    void aRangeThatWasNeverTrainedIsNotKept() {
        assertThat(forIntegers(g.op("FakeQuantWithMinMaxVars", x, 0f, 0f)).ops())
                .doesNotContain("fake_quant");
    }
}
