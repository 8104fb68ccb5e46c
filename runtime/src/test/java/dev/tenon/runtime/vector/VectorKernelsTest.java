package dev.tenon.runtime.vector;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.runtime.KernelCheck.assertAgrees;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Resize;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.KernelCheck;
import dev.tenon.testkit.Tensors;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class VectorKernelsTest {
    private static final long[] CHANNELS = {1, 3, 16, 37};

    static List<OpDef> curves() {
        return List.of(
                TflMath.ABS,
                TflMath.NEG,
                TflMath.SQUARE,
                TflMath.SQRT,
                TflMath.RSQRT,
                TflMath.RELU,
                TflMath.RELU6,
                TflMath.RELU_N1_TO_1,
                TflMath.RELU_0_TO_1,
                TflMath.LEAKY_RELU,
                TflMath.HARD_SWISH,
                TflMath.EXP,
                TflMath.ELU,
                TflMath.TANH,
                TflMath.LOGISTIC,
                TflMath.GELU,
                TflMath.LOG,
                TflMath.SIN,
                TflMath.COS,
                TflMath.FLOOR,
                TflMath.CEIL,
                TflMath.ROUND,
                TflMath.SIGN);
    }

    @ParameterizedTest
    @MethodSource("curves")
    void curvesHoldOverTheWholeRange(OpDef def) {
        float[] x = new float[4001];
        for (int i = 0; i < x.length; i++) x[i] = (float) Math.sinh((i - 2000) / 350.0) * (i % 2 == 0 ? 1 : 0.01f);
        float[] odd = {
            Float.NaN,
            Float.POSITIVE_INFINITY,
            Float.NEGATIVE_INFINITY,
            1e30f,
            -1e30f,
            88.7f,
            -87.5f,
            1e-20f,
            -1e-20f,
            0.5f
        };
        System.arraycopy(odd, 0, x, 0, odd.length);
        for (boolean approximate : def == TflMath.GELU ? List.of(false, true) : List.of(false)) {
            KernelCheck k = new KernelCheck();
            Draft op = k.op(def, k.input(Tensor.ofFloats(Shape.of(x.length), x)));
            if (def == TflMath.LEAKY_RELU) op.set(TflMath.ALPHA, 0.3f);
            if (approximate) op.set(TflMath.APPROXIMATE, true);
            float[] actual = k.run(op).getFirst().floats(),
                    expected = k.reference().getFirst().floats();
            double floor = def == TflMath.GELU || def == TflMath.HARD_SWISH ? 0.2 : 1e-31;
            for (int i = 0; i < x.length; i++) {
                float tolerance =
                        Float.isFinite(expected[i]) ? (float) (3e-6 * Math.max(Math.abs(expected[i]), floor)) : 0;
                assertEquals(expected[i], actual[i], tolerance, "at " + x[i]);
            }
        }
    }

    @Test
    void arithmeticBroadcasts() {
        long[][][] shapes = {
            {{}, {}},
            {{0, 3}, {3}},
            {{53}, {53}},
            {{2, 37}, {}},
            {{2, 5, 3}, {3}},
            {{3, 5, 1}, {1, 19}},
            {{3, 5, 4, 33}, {3, 1, 1, 33}},
            {{7, 1, 61, 37}, {5, 1, 37}},
            {{50_001}, {1}}
        };
        for (OpDef def : List.of(
                TflMath.ADD,
                TflMath.SUB,
                TflMath.MUL,
                TflMath.DIV,
                TflMath.MAXIMUM,
                TflMath.MINIMUM,
                TflMath.SQUARED_DIFFERENCE,
                TflMath.PRELU)) {
            for (long[][] pair : shapes) {
                assertAgrees(k -> k.op(def, k.floats(pair[0]), k.floats(pair[1])));
                assertAgrees(k -> k.op(def, k.floats(pair[1]), k.floats(pair[0])));
            }
        }
        for (long c : CHANNELS)
            assertAgrees(k -> k.op(TflMath.SUB, k.floats(3, c), k.floats(c)).set(ACTIVATION, Activation.RELU6));
    }

    @ParameterizedTest
    @CsvSource({
        "3,3,1,1,1,1",
        "3,3,2,2,1,1",
        "3,3,2,1,1,1",
        "5,5,1,1,1,1",
        "5,5,2,2,1,1",
        "2,3,1,3,1,2",
        "3,3,1,1,2,3",
        "1,1,1,2,1,1",
        "1,7,1,1,1,1"
    })
    void depthwise(int height, int width, int strideH, int strideW, int dilation, int multiplier) {
        for (Padding padding : List.of(Padding.SAME, Padding.VALID)) {
            for (long c : CHANNELS) {
                for (long size : padding == Padding.SAME ? new long[] {1, 2, 7, 12} : new long[] {7, 12}) {
                    assertAgrees(k -> k.op(
                                    TflNn.DEPTHWISE_CONV_2D,
                                    k.random(DType.F32, 2, size + 1, size, c),
                                    k.random(DType.F32, 1, height, width, c * multiplier),
                                    k.random(DType.F32, c * multiplier))
                            .set(TflNn.PADDING, padding)
                            .set(TflNn.STRIDE_H, strideH)
                            .set(TflNn.STRIDE_W, strideW)
                            .set(TflNn.DILATION_H, dilation)
                            .set(TflNn.DILATION_W, dilation)
                            .set(TflNn.DEPTH_MULTIPLIER, multiplier)
                            .set(ACTIVATION, size == 7 ? Activation.RELU_N1_TO_1 : Activation.NONE));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"2,2,2,VALID", "3,2,1,SAME", "3,3,2,SAME", "30,20,3,SAME"})
    void pools(int height, int width, int stride, Padding padding) {
        for (OpDef def : List.of(TflNn.MAX_POOL_2D, TflNn.AVERAGE_POOL_2D)) {
            for (long c : CHANNELS) {
                assertAgrees(k -> k.op(def, k.floats(2, 13, 10, c))
                        .set(TflNn.FILTER_H, height)
                        .set(TflNn.FILTER_W, width)
                        .set(TflNn.STRIDE_H, stride)
                        .set(TflNn.STRIDE_W, 2)
                        .set(TflNn.PADDING, padding)
                        .set(ACTIVATION, c == 16 ? Activation.RELU6 : Activation.NONE));
            }
        }
    }

    @Test
    void reductions() {
        for (OpDef def : List.of(TflMath.SUM, TflMath.MEAN, TflMath.REDUCE_MAX, TflMath.REDUCE_MIN)) {
            for (long[] axes : new long[][] {{0}, {1, 2}, {-1}, {3, 2}, {0, 1, 2, 3}}) {
                for (long c : new long[] {1, 5, 149})
                    assertAgrees(k -> k.op(
                                    def, k.input(Tensors.uniform(1, DType.F32, -1, 3, 3, 11, 13, c)), Tensor.ints(axes))
                            .set(TflMath.KEEP_DIMS, c == 5));
            }
            assertAgrees(k -> k.op(def, k.floats(3, 0, 2), Tensor.ints(1)));
        }
    }

    @Test
    void powers() {
        Tensor odd = Tensor.ofFloats(Shape.of(7), new float[] {-2, -1, 0, 0.5f, 1, Float.NaN, Float.POSITIVE_INFINITY});
        assertAgrees(k -> k.op(TflMath.POW, k.input(odd.reshape(7, 1)), k.input(odd)));
        assertAgrees(k -> k.op(TflMath.POW, k.floats(3, 37), Tensor.scalar(DType.F32, 3)));
    }

    @Test
    void sumsSeveralOperands() {
        assertAgrees(k -> k.op(TflMath.ADD_N, k.floats(301, 37), k.floats(301, 37), k.floats(301, 37)));
    }

    @Test
    void normalizesRows() {
        for (OpDef def : List.of(TflNn.LOG_SOFTMAX, TflNn.L2_NORMALIZATION)) {
            for (long depth : new long[] {1, 7, 32, 1001}) assertAgrees(k -> k.op(def, k.floats(21, depth)));
            assertAgrees(k -> k.op(def, k.input(Tensor.ofFloats(Shape.of(2, 20), new float[40]))));
        }
    }

    @Test
    void softmax() {
        for (long depth : new long[] {1, 7, 32, 1001})
            assertAgrees(k -> k.op(TflNn.SOFTMAX, k.floats(21, depth)).set(TflNn.BETA, 0.7f));
        float[] masked = new float[40];
        Arrays.fill(masked, 3, 30, Float.NEGATIVE_INFINITY);
        masked[35] = 1e30f;
        assertAgrees(k -> k.op(TflNn.SOFTMAX, k.input(Tensor.ofFloats(Shape.of(2, 20), masked))));
    }

    @ParameterizedTest
    @CsvSource({"false,false", "true,false", "false,true"})
    void resizes(boolean corners, boolean centers) {
        for (OpDef def : List.of(TflNn.RESIZE_BILINEAR, TflNn.RESIZE_NEAREST_NEIGHBOR)) {
            for (long c : CHANNELS) {
                assertAgrees(k -> k.op(def, k.floats(2, 9, 11, c), Tensor.ints(31, 7 + c))
                        .set(Resize.ALIGN_CORNERS, corners)
                        .set(Resize.HALF_PIXEL_CENTERS, centers));
            }
        }
    }
}
