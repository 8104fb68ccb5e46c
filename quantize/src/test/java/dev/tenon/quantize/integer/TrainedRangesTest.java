package dev.tenon.quantize.integer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.testkit.Tensors;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Quantization-aware models, with no samples unless a test says so. */
class TrainedRangesTest {
    private final Net net = new Net();
    private final PassContext context = PassContext.checked();

    private Value trained(Value x, float low, float high, int bits) {
        return net.op(TflMath.FAKE_QUANT, x)
                .set(FakeQuant.MIN, low)
                .set(FakeQuant.MAX, high)
                .set(TflMath.NUM_BITS, bits)
                .value();
    }

    /** Whole multiples of a step, which do not reach the ends of their range. */
    private static Tensor levels(int lowest, int highest, float step, long... dims) {
        float[] values =
                Tensors.uniform(highest, DType.F32, lowest, highest, dims).floats();
        for (int i = 0; i < values.length; i++) values[i] = Math.round(values[i]) * step;
        return Tensor.ofFloats(Shape.of(dims), values);
    }

    private Net.Quantized convert(Mode mode, Value result) {
        return net.returning(result).convert(mode, null, context);
    }

    private Value convolution(Value image, float step) {
        return net.op(TflNn.CONV_2D, image, levels(-100, 100, step, 4, 1, 1, 3), net.w(4))
                .set(TflNn.STRIDE_H, 1)
                .set(TflNn.STRIDE_W, 1)
                .set(TflNn.PADDING, Padding.VALID)
                .value();
    }

    @ParameterizedTest
    @CsvSource({"INT8, 8", "INT8, 4", "INT16X8, 8", "INT16X8, 4"})
    void aLayerComputesWhatItWasTrainedTo(Mode mode, int bits) {
        Tensor weights = levels(-90, 90, 0.0071f, 5, 8);
        Value y = trained(net.dense(trained(net.x(4, 8), -0.7f, 1.5f, bits), weights), -1, 0.8f, bits);

        Net.Quantized quantized = convert(mode, y).assertDecibels(50);

        assertThat(quantized.floatOps()).isEmpty();
        assertThat(quantized.operators()).doesNotContain("fake_quant");
        assertThat(Objects.requireNonNull(Constant.of(
                                quantized.only(TflNn.FULLY_CONNECTED).operand(1)))
                        .floats())
                .containsExactly(weights.floats(), within(1e-6f));
    }

    @Test
    void eightBitsNeedNoMoreOps() {
        Value y = trained(net.dense(trained(net.x(4, 8), -1, 2, 8), levels(-127, 127, 0.01f, 5, 8)), -3, 2, 8);

        assertThat(convert(Mode.INT8, y).operators()).containsExactly("quantize", "fully_connected", "dequantize");
    }

    @Test
    void asymmetricWeightsAreRoundedAgain() {
        Value y = net.dense(trained(net.x(4, 32), -1, 2, 8), levels(-200, 55, 0.001f, 5, 32));

        assertThat(convert(Mode.INT8, trained(y, -4, 1, 8)).assertDecibels(38).floatOps())
                .isEmpty();
    }

    @Test
    void rangesFollowFromTrainedOnes() {
        Value sum = net.call(TflMath.ADD, trained(net.x(4, 8), -1, 2, 8), trained(net.x(4, 8), -1, 1, 8));
        Value y = net.call(TflMath.LOGISTIC, net.call(TflMath.MEAN, sum, Tensor.ints(1)));

        assertThat(convert(Mode.INT8, y).assertDecibels(38).floatOps()).isEmpty();
    }

    @Test
    void aValueIsNotClippedForItsOtherReaders() {
        Value x = trained(net.x(4, 8), -1, 2, 8);

        convert(Mode.INT8, net.call(TflMath.SUB, x, trained(x, 0, 0.5f, 8))).assertDecibels(38);
    }

    @Test
    void aLayerWithNoRangeNeedsSamples() {
        Value y = net.dense(trained(net.x(4, 8), -1, 2, 8), net.w(5, 8));

        assertThat(convert(Mode.INT8, y).assertDecibels(33).reasons())
                .contains("no sample gave its result a finite range");
        assertThat(net.convert(Mode.INT8).assertDecibels(33).floatOps()).isEmpty();
    }

    @Test
    void anImageIsTakenToBeWithinOne() {
        Value y = trained(convolution(net.between(-1, 1, 1, 4, 4, 3), 0.03f), -3, 3, 8);

        assertThat(convert(Mode.INT8, y).assertDecibels(35).floatOps()).isEmpty();
        assertThat(context.warnings()).singleElement().asString().contains("[-1, 1]");
    }

    @Test
    void anImageIsNotIfTheWeightsAreForLargerPixels() {
        Value y = trained(convolution(net.between(0, 255, 1, 4, 4, 3), 0.0002f), -3, 3, 8);

        assertThat(convert(Mode.INT8, y).assertDecibels(35).reasons())
                .contains("no sample gave an operand a finite range");
        assertThat(context.warnings()).isEmpty();
    }
}
