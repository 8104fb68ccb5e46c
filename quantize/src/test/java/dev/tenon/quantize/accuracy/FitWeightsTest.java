package dev.tenon.quantize.accuracy;

import static dev.tenon.quantize.accuracy.Network.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.Tensors;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FitWeightsTest {
    private static final int SAMPLES = 48;

    private static Named<Network> layer(String name, Network network, Function<Network, Draft> op) {
        return Named.of(name, network.returning(op.apply(network).build().result()));
    }

    /** Unequal sizes and strides, so that a patch that is gathered from the wrong place cannot gain. */
    static List<Named<Network>> layers() {
        return List.of(
                Named.of("dense", dense()),
                layer(
                        "dense, wider than a block and a part",
                        new Network(24, 150),
                        n -> n.op(TflNn.FULLY_CONNECTED, n.x, n.filters(0, 130, 150), n.random(130))),
                layer(
                        "dense without a bias",
                        new Network(8, 48),
                        n -> n.op(TflNn.FULLY_CONNECTED, n.x, n.filters(0, 24, 48), n.call(Tfl.NO_VALUE))),
                layer(
                        "strided, padded and clamped",
                        new Network(2, 7, 9, 8),
                        n -> n.op(TflNn.CONV_2D, n.x, n.filters(0, 12, 3, 2, 8), n.random(12))
                                .set(TflNn.PADDING, Padding.SAME)
                                .set(TflNn.STRIDE_H, 2)
                                .set(Activation.ACTIVATION, Activation.RELU)),
                layer(
                        "grouped and dilated",
                        new Network(1, 7, 9, 16),
                        n -> n.op(TflNn.CONV_2D, n.x, n.filters(0, 12, 3, 2, 8), n.random(12))
                                .set(TflNn.PADDING, Padding.VALID)
                                .set(TflNn.DILATION_W, 2)),
                layer(
                        "depthwise",
                        new Network(1, 7, 9, 6),
                        n -> n.op(TflNn.DEPTHWISE_CONV_2D, n.x, n.filters(3, 1, 3, 5, 12), n.random(12))
                                .set(TflNn.PADDING, Padding.SAME)
                                .set(TflNn.DEPTH_MULTIPLIER, 2)),
                layer(
                        "transposed",
                        new Network(1, 4, 5, 16),
                        n -> n.op(
                                        TflNn.TRANSPOSE_CONV,
                                        Tensor.ofLongs(DType.I32, Shape.of(4), new long[] {1, 8, 15, 12}),
                                        n.filters(0, 12, 3, 4, 16),
                                        n.x,
                                        n.random(12))
                                .set(TflNn.PADDING, Padding.SAME)
                                .set(TflNn.STRIDE_H, 2)
                                .set(TflNn.STRIDE_W, 3)));
    }

    private static Network dense() {
        Network n = new Network(8, 64);
        return n.returning(n.dense(n.x, 32));
    }

    private static double gain(Network network, Settings settings, Set<String> disabled) {
        return network.quantize(settings, SAMPLES, disabled).decibels()
                - network.quantize(settings, SAMPLES, PLAIN).decibels();
    }

    private static Set<String> allBut(Technique technique) {
        Set<String> names = new TreeSet<>(PLAIN);
        names.remove(technique.ruleName());
        return names;
    }

    /** With 16-bit activations, nearly all error is the weights'. */
    @ParameterizedTest
    @MethodSource("layers")
    void eachKindOfLayerGains(Network network) {
        assertThat(gain(network, Settings.of(Mode.INT16X8), Set.of())).isGreaterThan(3);
    }

    @ParameterizedTest
    @EnumSource(names = {"WEIGHTS", "DYNAMIC", "INT4", "INT8"})
    void eachModeGains(Mode mode) {
        assertThat(gain(dense(), Settings.of(mode), Set.of())).isGreaterThan(3);
    }

    @Test
    void oneScaleForAllChannelsGains() {
        Settings perTensor = new Settings(Recipe.of(Mode.INT16X8), true, DType.F32, DType.F32, false);
        assertThat(gain(dense(), perTensor, Set.of())).isGreaterThan(3);
    }

    @ParameterizedTest
    @EnumSource
    void eachTechniqueGainsAlone(Technique technique) {
        Network n = new Network(128, 8);
        n.returning(n.dense(n.x, 160));
        assertThat(n.quantize(Mode.INT16X8, SAMPLES, allBut(technique)).kept).containsOnlyKeys(technique.ruleName());
        assertThat(gain(n, Settings.of(Mode.INT16X8), allBut(technique))).isGreaterThan(1);
    }

    @Test
    void aLayerMakesUpForTheOneBefore() {
        Network n = new Network(8, 64);
        Value first = n.call(TflNn.FULLY_CONNECTED, n.x, n.filters(0, 32, 64), n.call(Tfl.NO_VALUE));
        // The first layer has no bias to correct, and the second no error of its own.
        float[] identity = new float[32 * 32];
        for (int i = 0; i < identity.length; i += 33) identity[i] = 1;
        n.returning(n.call(TflNn.FULLY_CONNECTED, first, Tensor.ofFloats(Shape.of(32, 32), identity), n.random(32)));
        assertThat(gain(n, Settings.of(Mode.INT16X8), allBut(Technique.CORRECT_BIAS)))
                .isGreaterThan(3);
    }

    @Test
    void sharedWeightsAreStillStoredOnce() {
        Network n = new Network(8, 64);
        Tensor weights = n.filters(0, 64, 64), bias = n.random(64);
        n.returning(n.call(TflNn.FULLY_CONNECTED, n.call(TflNn.FULLY_CONNECTED, n.x, weights, bias), weights, bias));
        assertNothingIsKept(n, SAMPLES);
    }

    /** Every fourth sample is held out, and here has the opposite mean, so a bias that suits the others harms it. */
    @Test
    void whatHarmsTheHeldOutSamplesIsDropped() {
        Network n = new Network(
                TensorType.of(DType.F32, 8, 64),
                seed -> Tensors.uniform(seed, DType.F32, seed % 4 == 1 ? -1 : 0.5, seed % 4 == 1 ? -0.5 : 1, 8, 64));
        n.returning(n.dense(n.x, 32));
        assertThat(n.quantize(Mode.INT16X8, SAMPLES, allBut(Technique.CORRECT_BIAS)).kept)
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void tooFewSamplesChangeNothing(int samples) {
        Network n = new Network(1, 64);
        assertNothingIsKept(n.returning(n.dense(n.x, 32)), samples);
    }

    private static void assertNothingIsKept(Network network, int samples) {
        Network.Result result = network.quantize(Mode.INT8, samples, Set.of());
        assertThat(result.kept).isEmpty();
        assertThat(result.file).isEqualTo(network.quantize(Mode.INT8, samples, PLAIN).file);
    }

    @Test
    void weightsOfAnInputThatWasAlwaysZeroSurvive() {
        Network n = new Network(TensorType.of(DType.F32, 8, 64), seed -> {
            float[] values = Network.smooth(seed, 8, 64).floats();
            for (int i = 0; i < values.length && seed < SAMPLES; i += 2) values[i] = 0;
            return Tensor.ofFloats(Shape.of(8, 64), values);
        });
        n.returning(n.dense(n.x, 32));
        assertThat(gain(n, Settings.of(Mode.WEIGHTS), Set.of())).isGreaterThan(-1);
    }

    @Test
    void anInfiniteResultLeavesTheWeightsPlain() {
        Network n = new Network(8, 64);
        n.returning(n.dense(n.call(TflMath.DIV, n.x, n.call(TflMath.SUB, n.x, n.x)), 32));
        Network.Result result = n.quantize(Mode.WEIGHTS, SAMPLES, Set.of());
        assertThat(result.kept).isEmpty();
        assertThat(result.file).isEqualTo(n.quantize(Mode.WEIGHTS, SAMPLES, PLAIN).file);
    }

    @Test
    void noiseDoesNotChangeWhichRowsAreChosen() {
        Network n = new Network(64, 64);
        Value hidden = n.dense(n.x, 32);
        Value scores = n.call(TflMath.REDUCE_MAX, n.call(TflMath.SIN, hidden), Tensor.scalar(DType.I32, 1));
        Value chosen = n.call(TflArray.WHERE, n.call(TflMath.GREATER, scores, Tensor.scalar(DType.F32, 0.99)));
        n.returning(hidden, n.dense(n.call(TflArray.GATHER_ND, hidden, chosen), 32));
        assertThat(n.quantize(Mode.WEIGHTS, SAMPLES, Set.of()).kept).containsEntry("fit-rounding", 2);
    }

    @Test
    void sizesMayDifferFromSampleToSample() {
        Network n = new Network(
                TensorType.of(DType.F32, Shape.UNKNOWN, 64), seed -> Network.smooth(seed, 2 + seed % 7, 64));
        n.returning(n.dense(n.x, 32));
        assertThat(n.quantize(Mode.INT8, SAMPLES, Set.of()).kept).containsEntry("fit-rounding", 1);
    }

    @Test
    void halfPrecisionWeightsComeBeforeAFittedLayer() {
        Network n = new Network(8, 64);
        Value offsets = n.call(TflQuantization.DEQUANTIZE, Tensors.uniform(1, DType.F16, 0, 1, 64));
        n.returning(n.dense(n.call(TflMath.ADD, n.x, offsets), 32));
        assertThat(gain(n, Settings.of(Mode.INT16X8), Set.of())).isGreaterThan(3);
    }

    /** A parallel stream works in the pool of the task that starts it. */
    @Test
    void theNumberOfThreadsDoesNotChangeTheFile() {
        Network n = new Network(16, 300);
        n.returning(n.dense(n.dense(n.x, 300), 16));
        try (ForkJoinPool one = new ForkJoinPool(1);
                ForkJoinPool many = new ForkJoinPool(7)) {
            assertThat(many.submit(() -> n.quantize(Mode.INT8, 16, Set.of()).file)
                            .join())
                    .isEqualTo(one.submit(() -> n.quantize(Mode.INT8, 16, Set.of()).file)
                            .join());
        }
    }
}
