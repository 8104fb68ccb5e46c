package dev.tenon.quantize.integer;

import static dev.tenon.ir.Tensor.ints;
import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.quantize.integer.Net.number;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.integer.Net.Quantized;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.quantize.weights.WeightGrid;
import dev.tenon.testkit.LiteRt;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Weights, biases and ranges on which the plain formulas overflow, vanish, or make a kernel refuse. */
class ScalesTest {
    private final Net net = new Net();

    private Tensor weightsWithRowTimes(int row, float factor) {
        float[] weights = net.w(4, 16).floats();
        for (int i = 0; i < 16; i++) weights[16 * row + i] *= factor;
        return Tensor.ofFloats(Shape.of(4, 16), weights);
    }

    @ParameterizedTest
    @CsvSource({"INT8,0", "INT8,1e-9", "INT8,1e-37", "INT16X8,0", "INT16X8,1e-9", "INT16X8,1e-37"})
    void aDeadChannelKeepsItsBias(Mode mode, float factor) {
        Tensor bias = Tensor.ofFloats(Shape.of(4), 0.1f, 3.3f, -0.2f, 0);
        net.returning(net.call(TflNn.FULLY_CONNECTED, net.between(-1, 1, 5, 16), weightsWithRowTimes(1, factor), bias));
        net.quantize(mode).assertDecibels(38);
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void aHugeBiasSwitchesItsChannelOff(Mode mode) {
        Tensor bias = Tensor.ofFloats(Shape.of(4), 0.1f, -1e30f, -0.2f, 0);
        net.returning(net.op(TflNn.FULLY_CONNECTED, net.x(5, 16), net.w(4, 16), bias)
                .set(ACTIVATION, Activation.RELU)
                .value());
        net.quantize(mode).assertDecibels(35);
        net.quantize(new Settings(Recipe.of(mode), true, DType.F32, DType.F32, false))
                .assertDecibels(35);
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void tensorsOfZerosSpoilNothing(Mode mode) {
        Value zeros = net.given(Tensor.splat(Shape.of(5, 16), number(0)));
        Value small = net.between(-0.01, 0.02, 5, 16);
        Value dead = net.op(TflMath.SUB, net.x(5, 16), number(1000))
                .set(ACTIVATION, Activation.RELU6)
                .value();
        net.returning(
                net.call(TflMath.ADD, zeros, small),
                net.call(TflNn.FULLY_CONNECTED, zeros, net.w(4, 16), net.w(4)),
                net.call(TflNn.FULLY_CONNECTED, small, Tensor.splat(Shape.of(4, 16), number(0)), net.w(4)),
                net.dense(small, Tensor.splat(Shape.of(4, 16), number(0))),
                net.call(TflMath.MUL, zeros, small),
                dead);
        net.quantize(mode).assertDecibels(38);
    }

    /** Each result is zero, or nearly, while its operands are large. */
    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void resultsFarFinerThanTheirOperandsStillRun(Mode mode) {
        Value x = net.between(100, 1000, 1, 3, 3, 4);
        Value negative = net.call(TflMath.MUL, x, number(-1));
        net.returning(
                net.call(TflMath.SUB, x, x),
                net.call(TflMath.SQUARED_DIFFERENCE, x, x),
                net.call(TflMath.RELU, negative),
                net.call(TflMath.HARD_SWISH, negative),
                net.op(TflMath.ADD, negative, negative)
                        .set(ACTIVATION, Activation.RELU)
                        .value(),
                net.op(TflMath.MUL, x, negative)
                        .set(ACTIVATION, Activation.RELU)
                        .value(),
                net.call(TflMath.MEAN, net.given(Tensor.ofFloats(Shape.of(1, 2, 1, 1), -50, 50)), ints(1, 2)),
                net.op(TflNn.CONV_2D, negative, Tensor.splat(Shape.of(2, 1, 1, 4), number(30)), net.w(2))
                        .set(TflNn.PADDING, Padding.VALID)
                        .set(ACTIVATION, Activation.RELU)
                        .value());
        Quantized quantized = net.quantize(mode);
        byte[] file = TfliteWriter.of(quantized.module()).toByteArray();
        for (LiteRt.Kernels kernels : LiteRt.Kernels.values()) {
            try (LiteRt interpreter = LiteRt.load(file, kernels)) {
                for (Tensor result : interpreter.run(net.samples().getFirst().inputs()))
                    assertThat(Arrays.stream(result.doubles())).allMatch(value -> Math.abs(value) < 0.5);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"INT8,1e-8", "INT8,1e12", "INT16X8,1e-8", "INT16X8,1e12"})
    void magnitudeDoesNotMatter(Mode mode, double size) {
        Value x = net.between(-size, size, 5, 16);
        net.returning(net.call(TflMath.ADD, net.dense(x, net.w(16, 16)), x));
        net.quantize(mode).assertDecibels(35);
    }

    @Test
    void aLongSumWithoutABiasDoesNotOverflow() {
        net.returning(net.dense(net.between(0.9, 1, 2, 2048), Tensor.splat(Shape.of(3, 2048), number(1))));
        net.quantize(Mode.INT16X8).assertDecibels(60);
    }

    @Test
    void sharedWeightsAreStoredOnceWithABiasForEachUser() {
        Value weights = net.constant(net.w(16, 16));
        Value bias = net.constant(net.w(16));
        Value hidden = net.call(TflNn.FULLY_CONNECTED, net.x(5, 16), weights, bias);
        net.returning(net.call(TflMath.ADD, net.call(TflNn.FULLY_CONNECTED, hidden, weights, bias), bias));
        List<Operation> layers = net.quantize(Mode.INT8).assertDecibels(33).all(TflNn.FULLY_CONNECTED);
        assertThat(layers.getFirst().operand(1)).isSameAs(layers.getLast().operand(1));
        assertThat(layers.getFirst().operand(2).type())
                .isNotEqualTo(layers.getLast().operand(2).type());
    }

    @Test
    void weightsThatAreRoundedAlreadyKeepTheirIntegers() {
        Tensor floats = net.w(4, 16);
        Tensor rounded = WeightGrid.nearest(floats, Weighted.symmetric(List.of(0.25, 0.125, 0.5, 0.25), 0));
        net.returning(net.dense(net.x(5, 16), net.call(TflQuantization.DEQUANTIZE, rounded)));
        Quantized quantized = net.quantize(Mode.INT8);
        assertThat(quantized.only(TflNn.FULLY_CONNECTED).operand(1).constant()).isEqualTo(rounded);
        assertThat(quantized.operators()).containsExactly("quantize", "fully_connected", "dequantize");
    }
}
