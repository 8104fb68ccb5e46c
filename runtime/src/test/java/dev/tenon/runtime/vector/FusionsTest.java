package dev.tenon.runtime.vector;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.KernelCheck;
import dev.tenon.testkit.Tensors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FusionsTest {
    private final KernelCheck k = new KernelCheck();

    private static Tensor weights(long... dims) {
        return Tensors.random(dims.length, DType.F32, dims);
    }

    @ParameterizedTest
    @CsvSource({"swish,3,true", "swish,37,true", "hard_swish,37,true", "tanh,37,false", "shared,37,false"})
    void curveAfterDepthwise(String curve, long channels, boolean fuses) {
        Value x = k.op(
                        TflNn.DEPTHWISE_CONV_2D,
                        k.random(DType.F32, 2, 9, 61, channels),
                        weights(1, 3, 3, channels),
                        weights(channels))
                .set(TflNn.PADDING, Padding.SAME)
                .set(TflNn.STRIDE_H, 2)
                .set(TflNn.STRIDE_W, 1)
                .set(TflNn.DEPTH_MULTIPLIER, 1)
                .value();
        Draft last = switch (curve) {
            case "swish" -> k.op(TflMath.MUL, x, k.op(TflMath.LOGISTIC, x).value());
            case "hard_swish" -> k.op(TflMath.HARD_SWISH, x);
            case "tanh" -> k.op(TflMath.TANH, x);
            default -> k.op(TflMath.ADD, k.op(TflMath.HARD_SWISH, x).value(), x);
        };
        assertThat(k.assertAgrees(last).contains("fuse-depthwise-curve")).isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({
        "61,3,1,1,SAME,relu6,true",
        "61,3,2,1,VALID,swish,true",
        "61,5,2,1,SAME,hard_swish,true",
        "61,2,3,1,SAME,relu6,true",
        "61,3,1,2,SAME,swish,true",
        "61,3,2,1,SAME,shared,false",
        "9,3,1,1,SAME,relu6,false"
    })
    void expansionBeforeDepthwise(
            long height, long side, int stride, int dilation, Padding padding, String between, boolean fuses) {
        Value wide = pointwise(k.random(DType.F32, 2, height, 59, 3), 37)
                .set(ACTIVATION, between.equals("relu6") ? Activation.RELU6 : Activation.NONE)
                .value();
        Value x = switch (between) {
            case "swish" ->
                k.op(TflMath.MUL, wide, k.op(TflMath.LOGISTIC, wide).value()).value();
            case "hard_swish" -> k.op(TflMath.HARD_SWISH, wide).value();
            default -> wide;
        };
        Value y = k.op(TflNn.DEPTHWISE_CONV_2D, x, weights(1, side, side, 37), weights(37))
                .set(TflNn.PADDING, padding)
                .set(TflNn.STRIDE_H, stride)
                .set(TflNn.STRIDE_W, 2)
                .set(TflNn.DILATION_H, dilation)
                .set(TflNn.DEPTH_MULTIPLIER, 1)
                .value();
        Draft last = between.equals("shared")
                ? k.op(
                        TflMath.ADD,
                        y,
                        k.op(TflMath.REDUCE_MAX, x, Tensor.ints(0, 1, 2)).value())
                : k.op(TflMath.HARD_SWISH, y);
        assertThat(k.assertAgrees(last).contains("fuse-expansion")).isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({"3,3,2,SAME,true", "1,2,1,SAME,true", "3,3,2,VALID,true", "5,1,2,SAME,true", "5,3,2,SAME,false"})
    void stemBeforeDepthwise(long channels, long side, int stride, Padding padding, boolean fuses) {
        Value x = k.random(DType.F32, 2, 65L * stride, 58L * stride + 1, channels);
        Value wide = k.op(TflNn.CONV_2D, x, small(37, side, side, channels), weights(37))
                .set(TflNn.PADDING, padding)
                .set(TflNn.STRIDE_H, stride)
                .set(TflNn.STRIDE_W, stride)
                .value();
        assertThat(k.assertAgrees(depthwise(wide, 37, 2)).contains("fuse-expansion"))
                .isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({"true,61,19,1,true", "false,61,2,1,true", "false,61,19,2,false", "false,9,19,1,false"})
    void projectionAfterDepthwise(boolean expands, long height, long channels, int stride, boolean fuses) {
        Value x = k.random(DType.F32, 2, height, 59, 2);
        Value wide = depthwise(expands ? pointwise(x, 38).value() : x, 38, 1).value();
        Value narrow = pointwise(k.op(TflMath.HARD_SWISH, wide).value(), channels)
                .set(TflNn.STRIDE_H, stride)
                .set(TflNn.STRIDE_W, stride)
                .set(ACTIVATION, Activation.RELU_N1_TO_1)
                .value();
        assertThat(k.assertAgrees(k.op(TflMath.HARD_SWISH, narrow)).contains("fuse-projection"))
                .isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({"1,1,9,true", "2,1,9,false", "1,9,9,false", "1,1,2,false"})
    void gateBeforeConvolution(long gates, long gateWidth, long width, boolean fuses) {
        Value gate = k.random(DType.F32, gates, 1, gateWidth, 7);
        Value gated =
                k.op(TflMath.MUL, gate, k.random(DType.F32, 2, 5, width, 7)).value();
        Draft last = k.op(TflMath.ADD, pointwise(gated, 5).value(), k.random(DType.F32, 2, 5, width, 5));
        assertThat(k.assertAgrees(last).contains("move-gate-into-filter")).isEqualTo(fuses);
    }

    private Draft depthwise(Value x, long channels, int stride) {
        return k.op(TflNn.DEPTHWISE_CONV_2D, x, small(1, 3, 3, channels), weights(channels))
                .set(TflNn.PADDING, Padding.SAME)
                .set(TflNn.STRIDE_H, stride)
                .set(TflNn.STRIDE_W, stride)
                .set(TflNn.DEPTH_MULTIPLIER, (int) (channels / x.shape().dim(3)));
    }

    /** Weights that keep a chain's values near 1, as trained ones do. */
    private static Tensor small(long... dims) {
        return Tensors.uniform(dims.length, DType.F32, -0.25, 0.25, dims);
    }

    private Draft pointwise(Value x, long channels) {
        return k.op(TflNn.CONV_2D, x, small(channels, 1, 1, x.shape().dim(3)), weights(channels))
                .set(TflNn.PADDING, Padding.SAME)
                .set(TflNn.STRIDE_H, 1)
                .set(TflNn.STRIDE_W, 1);
    }

    @ParameterizedTest
    @CsvSource({"NONE,true", "RELU6,false"})
    void swish(Activation activation, boolean fuses) {
        Value x = k.floats(5, 37);
        Draft product = k.op(TflMath.MUL, k.op(TflMath.LOGISTIC, x).value(), x).set(ACTIVATION, activation);
        assertThat(k.assertAgrees(product).contains("fuse-swish")).isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({"3,1,3,true", "300,1,300,true", "7,1,1,true", "7,131,1,false", "1,1,5,false"})
    void scaleAndShift(long channels, long scaleRows, long scaleColumns, boolean fuses) {
        Value scaled = k.op(TflMath.MUL, k.floats(131, channels), weights(scaleRows, scaleColumns))
                .value();
        Draft shifted = k.op(TflMath.ADD, scaled, weights(channels)).set(ACTIVATION, Activation.RELU);
        assertThat(k.assertAgrees(shifted).contains("fuse-scale-shift")).isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({"1,0.125,true", "37,0.125,false", "1,-2,false"})
    void scaledSoftmax(long length, double scale, boolean fuses) {
        Value scaled = k.op(
                        TflMath.MUL, k.floats(5, 37), Tensor.splat(Shape.of(length), Tensor.scalar(DType.F32, scale)))
                .value();
        assertThat(k.assertAgrees(k.op(TflNn.SOFTMAX, scaled)).contains("fuse-scale-into-softmax"))
                .isEqualTo(fuses);
    }

    @ParameterizedTest
    @CsvSource({
        "37,2,true,true,ADD,true",
        "5,-1,false,true,ADD,true",
        "64,2,true,false,SUB,true",
        "37,1,true,true,ADD,false",
        "37,2,true,true,SUB,false",
        "37,2,true,false,ADD,false"
    })
    void layerNorm(long depth, long axis, boolean scales, boolean shifts, String last, boolean fuses) {
        Value x = k.floats(3, 101, depth);
        Value mean = mean(x, axis);
        Value variance = mean(k.op(TflMath.SQUARED_DIFFERENCE, x, mean).value(), axis);
        Value factor = k.op(
                        TflMath.RSQRT,
                        k.op(TflMath.ADD, variance, Tensor.scalar(DType.F32, 0.1))
                                .value())
                .value();
        if (scales) factor = k.op(TflMath.MUL, factor, weights(1, 1, depth)).value();
        Value offset = k.op(TflMath.MUL, mean, factor).value();
        if (shifts) offset = k.op(TflMath.SUB, weights(depth), offset).value();
        Draft result = k.op(
                last.equals("ADD") ? TflMath.ADD : TflMath.SUB,
                k.op(TflMath.MUL, x, factor).value(),
                offset);
        assertThat(k.assertAgrees(result).contains("fuse-layer-norm")).isEqualTo(fuses);
    }

    private Value mean(Value x, long axis) {
        return k.op(TflMath.MEAN, x, Tensor.ints(axis))
                .set(TflMath.KEEP_DIMS, true)
                .value();
    }
}
