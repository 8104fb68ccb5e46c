package dev.tenon.lowering.raise.linear;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.ConvAxes.Layout;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.testkit.Tensors;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConvsTest {
    private static final Layout NHWC = new Layout(0, 3, List.of(1, 2)), NCHW = new Layout(0, 1, List.of(2, 3));
    private static final ConvAxes LAST = new ConvAxes(NHWC, new Layout(3, 2, List.of(0, 1)), NHWC);
    private static final ConvAxes FIRST = new ConvAxes(NCHW, NCHW, NCHW);
    private static final Slide SAME = new Slide(3, 1, 1, 1, 1, 1);

    private final Assembled p = new Assembled();

    @ParameterizedTest
    @MethodSource("seeds")
    void convolvesInEveryWay(int seed) {
        Random random = new Random(seed);
        for (int i = 0; i < 12; i++) p.give(randomConvolution(random, seed % 2 == 0));
        p.assertRaises();
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("tenon.seeds", 4));
    }

    private Value randomConvolution(Random random, boolean unknownBatch) {
        int rank = random.nextInt(8) == 0 ? 0 : random.nextInt(1, 4);
        ConvAxes axes = new ConvAxes(layout(random, rank), layout(random, rank), layout(random, rank));
        // XLA pairs the wrong groups when there is no spatial axis.
        long groups = random.nextBoolean() || rank == 0 ? 1 : random.nextInt(2, 4), depth = random.nextInt(1, 4);
        boolean inBatch = !unknownBatch && random.nextInt(3) == 0, spaces = random.nextInt(3) == 0;
        boolean strides = !spaces || random.nextInt(4) == 0;
        long[] x = new long[rank + 2], kernel = new long[rank + 2];
        x[axes.input().batch()] = unknownBatch ? Shape.UNKNOWN : random.nextInt(1, 3) * (inBatch ? groups : 1);
        x[axes.input().feature()] = depth * (inBatch ? 1 : groups);
        kernel[axes.kernel().feature()] = depth;
        kernel[axes.kernel().batch()] = groups * random.nextInt(1, 3);
        List<Slide> slides = new ArrayList<>();
        for (int i = 0; i < rank; i++) {
            long length = random.nextInt(1, 7);
            slides.add(Assembled.randomSlide(random, length, spaces, strides));
            x[axes.input().spatial().get(i)] = length;
            kernel[axes.kernel().spatial().get(i)] = slides.getLast().size();
        }
        DType type = rank < 3 && random.nextInt(6) == 0 ? DType.I32 : F32;
        Value filter = random.nextInt(4) == 0 ? p.input(type, kernel) : p.weights(type, kernel);
        return p.conv(p.input(type, x), filter, axes, slides)
                .set(inBatch ? HloAttrs.BATCH_GROUP_COUNT : HloAttrs.FEATURE_GROUP_COUNT, groups)
                .value();
    }

    private static Layout layout(Random random, int rank) {
        List<Integer> axes = DotsTest.shuffled(random, rank + 2);
        return new Layout(axes.get(0), axes.get(1), axes.subList(2, axes.size()));
    }

    @Test
    void dilatesVolumesWithMoreChannelsThanPlanes() {
        Layout volumes = new Layout(0, 4, List.of(1, 2, 3));
        ConvAxes axes = new ConvAxes(volumes, new Layout(4, 3, List.of(0, 1, 2)), volumes);
        List<Slide> slides = List.of(Slide.IDLE, new Slide(2, 1, 0, 0, 1, 2), SAME);
        p.assertRaises(p.conv(p.input(F32, 1, 2, 4, 3, 5), p.weights(F32, 1, 2, 3, 5, 2), axes, slides)
                .value());
    }

    @Test
    void reversesTheWindow() {
        Raisings.assertRaises("""
                func.func @main(%x: tensor<1x4x5x2xf32>, %k: tensor<2x3x2x2xf32>) -> tensor<1x3x3x2xf32> {
                  %y = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
                      window = {reverse = [false, true]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
                      : (tensor<1x4x5x2xf32>, tensor<2x3x2x2xf32>) -> tensor<1x3x3x2xf32>
                  return %y : tensor<1x3x3x2xf32>
                }
                """);
    }

    @ParameterizedTest
    @CsvSource({"3, 2, 1", "4, 2, 2", "2, 1, 1", "3, 2, 2"})
    void spacedInputIsOneTransposedConvolution(int size, int before, int after) {
        Slide slide = new Slide(size, 1, before, after, 2, 1);
        Value y = p.conv(p.input(F32, 1, 4, 3, 2), p.weights(F32, size, size, 2, 3), LAST, List.of(slide, slide))
                .value();
        assertThat(p.assertRaises(y).ops()).containsExactly("transpose_conv");
    }

    @Test
    void imagesMayHaveAnySize() {
        Value x = p.input(F32, -1, -1, -1, 2);
        Slide up = new Slide(3, 1, 2, 1, 2, 1), cut = new Slide(2, 2, -1, 2, 1, 1);
        for (Slide slide : List.of(SAME, up, cut)) {
            p.give(p.conv(x, p.weights(F32, slide.size(), slide.size(), 2, 3), LAST, List.of(slide, slide))
                    .value());
        }
        p.assertRaises();
    }

    @Test
    void paddingMayBeComputed() {
        String program = """
                func.func @main(%%x: tensor<1x5x2xf32>, %%k: tensor<3x2x2xf32>, %%pad: tensor<1x2xi32>) -> tensor<1x2x2xf32> {
                  %%y = %s batch_group_count = 1 : i64, feature_group_count = 1 : i64,
                      dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, window_strides = array<i64: 2>}
                      : (tensor<1x5x2xf32>, tensor<3x2x2xf32>%s) -> tensor<1x2x2xf32>
                  return %%y : tensor<1x2x2xf32>
                }
                """;
        Raisings.assertRaisesLike(
                program.formatted("\"stablehlo.dynamic_conv\"(%x, %k, %pad) {", ", tensor<1x2xi32>"),
                program.formatted(
                        "\"stablehlo.convolution\"(%x, %k) {padding = dense<[[-1, 2]]> : tensor<1x2xi64>,", ""),
                List.of(List.of(
                        Tensors.random(1, F32, 1, 5, 2),
                        Tensors.random(2, F32, 3, 2, 2),
                        Tensor.ints(-1, 2).reshape(1, 2))));
    }

    @Test
    void channelsFirstNetworkIsTransposedOnlyAtItsEnds() {
        Value x = p.conv(p.input(F32, 2, 3, 8, 8), p.weights(F32, 4, 3, 3, 3), FIRST, List.of(SAME, SAME))
                .value();
        Value variance = p.op(HloMath.ABS, p.weights(F32, 4)).value();
        x = p.op(HloLinear.BATCH_NORM_INFERENCE, x, p.weights(F32, 4), p.weights(F32, 4), p.weights(F32, 4), variance)
                .set(HloAttrs.EPSILON, 0.1f)
                .set(HloAttrs.FEATURE_INDEX, 1L)
                .value();
        Slide half = new Slide(2, 2, 0, 0, 1, 1);
        x = p.window(x, Combiner.MAXIMUM, Slide.IDLE, Slide.IDLE, half, half);
        Value branch = p.conv(x, p.weights(F32, 4, 1, 3, 3), FIRST, List.of(SAME, SAME))
                .set(HloAttrs.FEATURE_GROUP_COUNT, 4L)
                .value();
        assertThat(p.assertRaises(p.op(HloMath.ADD, x, branch).value()).ops())
                .containsExactly("transpose", "conv_2d", "max_pool_2d", "depthwise_conv_2d", "add", "transpose");
    }

    @Test
    void layersOfOneAxisShareTheirReshapesOnAnUnknownBatch() {
        Layout sequences = new Layout(0, 2, List.of(1));
        ConvAxes axes = new ConvAxes(sequences, new Layout(2, 1, List.of(0)), sequences);
        UnaryOperator<Value> layer =
                x -> p.conv(x, p.weights(F32, 3, 2, 2), axes, List.of(SAME)).value();
        Value x = p.input(F32, -1, 5, 2);
        assertThat(p.assertRaises(layer.apply(p.op(HloMath.MULTIPLY, layer.apply(x), layer.apply(x))
                                .value()))
                        .ops())
                .containsExactly("reshape", "conv_2d", "conv_2d", "mul", "conv_2d", "reshape");
    }

    @Test
    void convolvesBytesAndComplexNumbers() {
        List<Slide> slides = List.of(SAME, SAME);
        p.give(p.conv(p.input(DType.C64, 1, 3, 4, 2), p.weights(DType.C64, 3, 3, 2, 2), LAST, slides)
                .value());
        Value y = p.conv(p.input(DType.I8, 1, 3, 4, 2), p.weights(DType.I8, 3, 3, 2, 2), LAST, slides)
                .element(DType.I32)
                .value();
        assertThat(p.assertRaises(y).ops()).doesNotContain("sum");
    }

    @Test
    void verifiesGroupsAndWindows() {
        Value x = p.input(F32, 1, 4, 4, 6), kernel = p.input(F32, 3, 3, 2, 4);
        assertThatThrownBy(() -> p.conv(x, kernel, LAST, List.of(SAME, SAME)).value())
                .hasMessageContaining("is 6, but the kernel's is 2");
        assertThatThrownBy(() -> p.conv(x, kernel, LAST, List.of())
                        .set(HloAttrs.FEATURE_GROUP_COUNT, 3L)
                        .value())
                .hasMessageContaining("4 output features do not make 3 equal groups");
        assertThatThrownBy(() ->
                        p.conv(x, p.input(F32, 3, 3, 6, 4), LAST, List.of(SAME)).value())
                .hasMessageContaining("2 pairs of integers");
    }
}
