package dev.tenon.lowering.raise.linear;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.stablehlo.linear.Slide.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.semantics.Combiner;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowReductionsTest {
    private static final List<Combiner> COMBINERS =
            List.of(Combiner.ADD, Combiner.MAXIMUM, Combiner.MINIMUM, Combiner.MULTIPLY);

    private final Assembled p = new Assembled();

    @ParameterizedTest
    @MethodSource("dev.tenon.lowering.raise.linear.ConvsTest#seeds")
    void reducesAnyWindow(int seed) {
        Random random = new Random(seed);
        for (int i = 0; i < 12; i++) {
            long[] dims = random.longs(random.nextInt(1, 6), 1, 5).toArray();
            boolean spaces = random.nextInt(5) == 0;
            List<Slide> slides = new ArrayList<>();
            for (long length : dims)
                slides.add(random.nextBoolean() ? IDLE : Assembled.randomSlide(random, length, spaces, true));
            if (seed % 2 == 0 && slides.getFirst().equals(IDLE)) dims[0] = Shape.UNKNOWN;
            DType type = random.nextInt(5) == 0 ? DType.I32 : F32;
            Combiner combiner = COMBINERS.get(random.nextInt(4));
            boolean clips = (combiner == Combiner.MAXIMUM || combiner == Combiner.MINIMUM) && random.nextInt(4) == 0;
            p.give(p.window(
                    p.input(type, dims), combiner, clips ? Tensor.scalar(type, 0) : combiner.identity(type), slides));
        }
        p.assertRaises();
    }

    @Test
    void initialValueCountsOnce() {
        p.assertRaises(p.window(
                p.input(F32, 2, 5), Combiner.ADD, Tensor.scalar(F32, 3), List.of(IDLE, new Slide(2, 1, 0, 0, 1, 1))));
    }

    @Test
    void maximumIsOnePool() {
        Slide same = new Slide(3, 2, 0, 1, 1, 1);
        assertThat(p.assertRaises(p.window(p.input(F32, -1, 6, 8, 3), Combiner.MAXIMUM, IDLE, same, same, IDLE))
                        .ops())
                .containsExactly("max_pool_2d");
    }

    @Test
    void sumOverItsSizeIsAnAverage() {
        Slide valid = new Slide(3, 2, 0, 0, 1, 1);
        Value sum = p.window(p.input(F32, 2, 7, 7, 3), Combiner.ADD, IDLE, valid, valid, IDLE);
        Value mean = p.op(HloMath.DIVIDE, sum, Tensor.splat(sum.shape(), Tensor.scalar(F32, 9)))
                .value();
        assertThat(p.assertRaises(mean).ops()).containsExactly("average_pool_2d");
    }

    /** The larger count is too large to fold. */
    @ParameterizedTest
    @ValueSource(ints = {6, 100})
    void sumOverAPooledCountIsAnAverage(int size) {
        Slide same = new Slide(3, 1, 1, 1, 1, 1);
        Value x = p.input(F32, 1, size, size, 3);
        Value ones = p.op(HloArray.BROADCAST_IN_DIM, Tensor.scalar(F32, 1))
                .set(HloAttrs.BROADCAST_DIMENSIONS, List.of())
                .type(x.type())
                .value();
        Value sum = p.window(x, Combiner.ADD, IDLE, same, same, IDLE),
                count = p.window(ones, Combiner.ADD, IDLE, same, same, IDLE);
        assertThat(p.assertRaises(p.op(HloMath.DIVIDE, sum, count).value()).ops())
                .containsExactly("average_pool_2d");
    }

    @Test
    void runningSumIsOneOp() {
        Value x = p.input(F32, -1, 5);
        Value forwards = p.window(x, Combiner.ADD, IDLE, new Slide(5, 1, 4, 0, 1, 1));
        assertThat(p.assertRaises(forwards, p.window(x, Combiner.ADD, IDLE, new Slide(5, 1, 0, 4, 1, 1)))
                        .ops())
                .containsExactly("cumsum", "cumsum");
    }

    @Test
    void scansInBothDirections() {
        for (DType type : List.of(F32, DType.I32)) {
            Value x = p.input(type, 7, 2);
            for (Combiner combiner : COMBINERS) {
                p.give(p.window(x, combiner, new Slide(7, 1, 6, 0, 1, 1), IDLE));
                p.give(p.window(x, combiner, new Slide(7, 1, 0, 6, 1, 1), IDLE));
            }
        }
        p.assertRaises(p.window(p.input(DType.BOOL, 6), Combiner.OR, new Slide(2, 2, 1, 0, 1, 1)));
    }

    @Test
    void appliesAnyRegion() {
        Raisings.assertRaises("""
                func.func @main(%x: tensor<3x5xf32>, %y: tensor<3x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x5xf32>) {
                  %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
                  %zero = stablehlo.constant dense<0.0> : tensor<f32>
                  %best:2 = "stablehlo.reduce_window"(%x, %y, %low, %zero) ({
                  ^bb0(%a: tensor<f32>, %p: tensor<f32>, %b: tensor<f32>, %q: tensor<f32>):
                    %keeps = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
                    %c = stablehlo.select %keeps, %a, %b : tensor<i1>, tensor<f32>
                    %r = stablehlo.select %keeps, %p, %q : tensor<i1>, tensor<f32>
                    stablehlo.return %c, %r : tensor<f32>, tensor<f32>
                  }) {window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 1, 2>, padding = dense<[[0, 0], [0, 1]]> : tensor<2x2xi64>}
                      : (tensor<3x5xf32>, tensor<3x5xf32>, tensor<f32>, tensor<f32>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
                  %any = "stablehlo.reduce_window"(%x, %zero) ({
                  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
                    %sum = stablehlo.add %a, %b : tensor<f32>
                    %both = stablehlo.multiply %a, %b : tensor<f32>
                    %c = stablehlo.subtract %sum, %both : tensor<f32>
                    stablehlo.return %c : tensor<f32>
                  }) {window_dimensions = array<i64: 1, 5>, padding = dense<[[0, 0], [4, 0]]> : tensor<2x2xi64>}
                      : (tensor<3x5xf32>, tensor<f32>) -> tensor<3x5xf32>
                  return %best#0, %best#1, %any : tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x5xf32>
                }
                """);
    }

    @ParameterizedTest
    @CsvSource({"f32, GE", "i32, LE"})
    void sendsAGradientBackToTheChosen(String type, String direction) {
        Raisings.assertRaises("""
                func.func @main(%x: tensor<4x5xT>, %g: tensor<3x3xT>, %start: tensor<T>) -> tensor<4x5xT> {
                  %y = "stablehlo.select_and_scatter"(%x, %g, %start) ({
                  ^bb0(%a: tensor<T>, %b: tensor<T>):
                    %keeps = stablehlo.compare DIR, %a, %b : (tensor<T>, tensor<T>) -> tensor<i1>
                    stablehlo.return %keeps : tensor<i1>
                  }, {
                  ^bb0(%a: tensor<T>, %b: tensor<T>):
                    %sum = stablehlo.add %a, %b : tensor<T>
                    stablehlo.return %sum : tensor<T>
                  }) {window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 1, 2>, padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>}
                      : (tensor<4x5xT>, tensor<3x3xT>, tensor<T>) -> tensor<4x5xT>
                  return %y : tensor<4x5xT>
                }
                """.replace("T", type).replace("DIR", direction));
    }

    @Test
    void paddingMayFollowAnUnknownSize() {
        String text = """
                func.func @main(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
                  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x2xf32>) -> tensor<i32>
                  %four = stablehlo.constant dense<4> : tensor<i32>
                  %rest = stablehlo.remainder %n, %four : tensor<i32>
                  %low = stablehlo.reshape %rest : (tensor<i32>) -> tensor<1xi32>
                  %others = stablehlo.constant dense<[1, 0, 0]> : tensor<3xi32>
                  %all = stablehlo.concatenate %low, %others, dim = 0 : (tensor<1xi32>, tensor<3xi32>) -> tensor<4xi32>
                  %pad = stablehlo.reshape %all : (tensor<4xi32>) -> tensor<2x2xi32>
                  %start = stablehlo.constant dense<0xFF800000> : tensor<f32>
                  %window = stablehlo.constant dense<[4, 1]> : tensor<2xi32>
                  %strides = stablehlo.constant dense<[2, 1]> : tensor<2xi32>
                  %ones = stablehlo.constant dense<1> : tensor<2xi32>
                  %y = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %start, %window, %strides, %ones, %ones, %pad)
                      {api_version = 2 : i32, called_computations = [@max]}
                      : (tensor<?x2xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>)
                      -> tensor<?x2xf32>
                  return %y : tensor<?x2xf32>
                }
                func.func private @max(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
                  %c = stablehlo.maximum %a, %b : tensor<f32>
                  return %c : tensor<f32>
                }
                """;
        assertThat(Raisings.assertRaises(text).ops()).contains("max_pool_2d");
        String sized = "stablehlo.broadcast_in_dim %n, dims = [] : (tensor<i32>) ->";
        Raisings.assertRefuses(text.replace("stablehlo.constant dense<[4, 1]> :", sized), "is given must be known");
    }

    @Test
    void refusesALargeWindowThatNoPoolTakes() {
        p.give(p.window(p.input(F32, 400), Combiner.MULTIPLY, new Slide(300, 1, 0, 0, 1, 1)));
        Raisings.assertRefuses(p.text(), "256 elements at most");
    }
}
