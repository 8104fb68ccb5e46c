package dev.tenon.runtime.quantized;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

public class QuantizedKernelsTest {
    private static final String SAME = " {padding = \"SAME\", stride_h = 2 : i32}";
    private static final String DILATED =
            " {padding = \"VALID\", dilation_w_factor = 2 : i32, fused_activation_function = \"RELU6\"}";
    private static final String POOL =
            " {padding = \"SAME\", filter_height = 3 : i32, filter_width = 2 : i32, stride_w = 2 : i32}";

    /** Each row once for signed and once for unsigned bytes, whose zero points are 128 apart. */
    private static Stream<String> bytes(String... rows) {
        Pattern type = Pattern.compile("i8@([\\d.]+)(?::(-?\\d+))?");
        return Stream.of(rows)
                .flatMap(row -> Stream.of(
                        row,
                        type.matcher(row)
                                .replaceAll(found ->
                                        "u8@$1:" + (128 + Integer.parseInt(Objects.toString(found.group(2), "0"))))));
    }

    public static Stream<String> exact() {
        return Stream.concat(
                bytes(
                        "conv_2d(x 2x9x8x5 i8@0.05:-7, c 19x3x2x5 i8@0.01, c 19 i32@0.0005)" + SAME + " -> i8@0.0137:3",
                        "conv_2d(x 1x19x18x3 i8@0.05:9, c 8x2x3x3 i8@0.01, c 8 i32@0.0005)" + DILATED
                                + " -> i8@0.0313:-100",
                        "depthwise_conv_2d(x 2x19x18x8 i8@0.05:-7, c 1x3x3x8 i8@0.01, c 8 i32@0.0005)" + SAME
                                + " -> i8@0.0313:3",
                        "depthwise_conv_2d(x 1x9x8x3 i8@0.05:-7, c 1x2x3x6 i8@0.01, c 6 i32@0.0005) {padding = \"SAME\", depth_multiplier = 2 : i32} -> i8@0.0713:3",
                        "transpose_conv([2,8,5,6], c 6x3x2x4 i8@0.01, x 2x4x5x4 i8@0.05:4, c 6 i32@0.0005)" + SAME
                                + " -> i8@0.0713:3",
                        "fully_connected(x 70x3 i8@0.05:-7, c 33x3 i8@0.01, c 33 i32@0.0005) -> i8@0.0137:3",
                        "fully_connected(x 2x3x300 i8@0.05:-7, x 9x300 i8@0.01, none) {keep_num_dims = true} -> i8@0.913:3",
                        "max_pool_2d(x 2x7x9x3 i8@0.05:-7)" + POOL + " -> i8@0.05:-7",
                        "average_pool_2d(x 2x7x9x3 i8@0.05:-7)" + POOL + " -> i8@0.05:-7",
                        "add(x 4x1x50 i8@0.05:-7, x 3x1 i8@0.031:20) {fused_activation_function = \"RELU\"} -> i8@0.0713:3",
                        "add(x 40x50 i8@0.05:-7, x 40x50 i8@0.031:20) -> i8@0.0713:3",
                        "sub(x 50 i8@0.05:-7, x 4x3x50 i8@0.031:20) -> i8@0.0713:3",
                        "mean(x 2x5x7x90 i8@0.05:-7, [1,2]) -> i8@0.0113:3",
                        "mean(x 20x5x70 i8@0.05:-7, [-1]) {keep_dims = true} -> i8@0.0113:3",
                        "sum(x 2x50x7 i8@0.05:-7, [0,2]) -> i8@0.313:3",
                        "softmax(x 40x13 i8@0.05:-7) {beta = 0.7 : f32} -> i8@0.00390625:-128",
                        "logistic(x 999 i8@0.05:-7) -> i8@0.00390625:-128",
                        "tanh(x 999 i8@0.02:-7) -> i8@0.0078125",
                        "gelu(x 999 i8@0.02:-7) -> i8@0.013:-100",
                        "relu(x 999 i8@0.05:-7) -> i8@0.0313:-100",
                        "relu6(x 999 i8@0.07:-7) -> i8@0.0313:-100",
                        "relu_n1_to_1(x 999 i8@0.02:-7) -> i8@0.0113:3",
                        "relu_0_to_1(x 999 i8@0.02:-7) -> i8@0.0113:3",
                        "leaky_relu(x 999 i8@0.05:-7) {alpha = 0.3 : f32} -> i8@0.0413:-50",
                        "prelu(x 2x9x9x5 i8@0.05:-7, c 1x1x5 i8@0.004:9) -> i8@0.0613:-50",
                        "less(x 40x9 i8@0.05:-7, x 9 i8@0.03:9) -> i1",
                        "greater_equal(x 40x9 i8@0.05:-7, x 9 i8@0.03:9) -> i1",
                        "equal(x 400x1 i8@0.05:-7, x 90 i8@0.05:9) -> i1",
                        "arg_max(x 9x20 i8@0.05:-7, 1) -> i32",
                        "maximum(x 9x20 i8@0.05:-7, c 20 i8@0.05:-7) -> i8@0.05:-7",
                        "reduce_max(x 9x20 i8@0.05:-7, [0]) -> i8@0.05:-7",
                        "pad(x 2x3 i8@0.05:-7, [[1,0],[2,1]]) -> i8@0.05:-7",
                        "space_to_batch_nd(x 1x3x4x2 i8@0.05:-7, [2,2], [[1,0],[1,1]]) -> i8@0.05:-7",
                        "concatenation(x 2x3 i8@0.05:-7, c 2x4 i8@0.05:-7) {axis = 1 : i32} -> i8@0.05:-7",
                        "split(1, x 2x6 i8@0.05:-7) -> i8@0.05:-7, i8@0.05:-7",
                        "gather(c 5x6 i8@0.05:-7, x 7 i32) -> i8@0.05:-7",
                        "transpose(x 2x3x4 i8@0.05:-7, [2,0,1]) -> i8@0.05:-7",
                        "resize_nearest_neighbor(x 2x3x4x2 i8@0.05:-7, [7,9]) -> i8@0.05:-7",
                        "quantize(x 999 f32) -> i8@0.0071:-7",
                        "dequantize(x 999 i8@0.0071:-7) -> f32"),
                Stream.of(
                        "conv_2d(x 2x19x18x2 i8@0.05:-7, c 19x1x1x2 i8@0.01/0, c 19 i32@0.0005/0)" + SAME
                                + " -> i8@0.0213:3",
                        "conv_2d(x 2x9x8x6 i8@0.05:-7, c 9x3x2x2 i8@0.01/0, c 9 i32@0.0005/0)" + SAME
                                + " -> i8@0.0713:3",
                        "conv_2d(x 1x5x4x70 i16@0.0005, c 5x3x3x70 i8@0.01/0, c 5 i64@0.000005/0)" + SAME
                                + " -> i16@0.0071",
                        "depthwise_conv_2d(x 2x19x18x17 i8@0.05:-7, c 1x2x2x17 i8@0.01/3, c 17 i32@0.0005/0)" + DILATED
                                + " -> i8@0.0313:-100",
                        "depthwise_conv_2d(x 2x9x8x7 i16@0.0005, c 1x3x3x7 i8@0.01/3, c 7 i64@0.000005/0)" + SAME
                                + " -> i16@0.0021",
                        "transpose_conv([2,8,5,6], c 6x3x2x4 i8@0.01/0, x 2x4x5x4 i16@0.0005, none)" + SAME
                                + " -> i16@0.0021",
                        "fully_connected(x 70x3 i8@0.05:-7, c 33x3 i8@0.01/0, c 33 i32@0.0005/0) -> i8@0.0313:3",
                        "fully_connected(x 7x30 i16@0.0005, c 9x30 i8@0.01, c 9 i64@0.000005) -> i16@0.0041",
                        "batch_matmul(x 2x1x15x7 i8@0.05:-7, x 3x7x14 i8@0.01:4) -> i8@0.0713:3",
                        "batch_matmul(x 2x7x15 i8@0.05:-7, x 2x14x7 i8@0.01:4) {adj_x = true, adj_y = true} -> i8@0.0713:3",
                        "batch_matmul(x 2x5x70 i16@0.0005, x 2x4x70 i16@0.0001) {adj_y = true} -> i16@0.03",
                        "matrix_diag(x 2x3 i8@0.05:-7) -> i8@0.05:-7",
                        "add(x 40x9 i16@0.0005, x 9 i16@0.00031) {pot_scale_int16 = false} -> i16@0.00071",
                        "sub(x 40x9 i16@0.0005, x 9 i16@0.00031) {pot_scale_int16 = false} -> i16@0.00071",
                        "mul(x 40x9 i16@0.0005, x 9 i16@0.00031) -> i16@0.0051",
                        "squared_difference(x 40x9 i8@0.05:-7, x 9 i8@0.031:20) -> i8@0.313:-128",
                        "average_pool_2d(x 2x7x9x3 i16@0.05)" + POOL + " -> i16@0.05",
                        "mean(x 20x5x7 i16@0.05, [1]) -> i16@0.0413",
                        "abs(x 999 i8@0.05:-7) -> i8@0.0313:-128",
                        "exp(x 999 i8@0.02:-7) -> i8@0.0613:-128",
                        "elu(x 999 i8@0.02:-7) -> i8@0.0213:-50",
                        "relu(x 999 i16@0.05) -> i16@0.0613",
                        "leaky_relu(x 999 i16@0.05) {alpha = 0.3 : f32} -> i16@0.0613",
                        "resize_bilinear(x 2x3x4x2 i8@0.05:-7, [7,9]) {half_pixel_centers = true} -> i8@0.05:-7",
                        "resize_bilinear(x 1x13x4x2 i16@0.05, [7,19]) {align_corners = true} -> i16@0.05",
                        "quantize(x 999 i8@0.05:-7) -> u8@0.05:121",
                        "quantize(x 999 i16@0.0005) -> i8@0.131:4",
                        "dequantize(x 3x4x5 i8@0.05/1) -> f32",
                        "dequantize(c 3x4x5 i8@0.05/2) -> f32",
                        "dequantize(x 99 i16@0.05) -> f32",
                        "dequantize(c 99 f16) -> f32"));
    }

    @Test
    void theSumOfNothingIsTheZeroPoint() {
        OneOp sum = new OneOp("sum(x 0x2 i8@0.05:-7, [0]) -> i8@0.313:3");
        assertThat(sum.run(sum.newSession(), sum.inputs(0)).getFirst().longs()).containsExactly(3, 3);
    }

    @ParameterizedTest
    @MethodSource("exact")
    void givesTheInterpretersIntegers(String spec) {
        new OneOp(spec).assertMatchesInterpreter(0);
    }

    /** Here the interpreter's own result depends on the processor, or on hand-made tables. */
    public static Stream<String> close() {
        return Stream.concat(
                bytes(
                        "mul(x 40x50 i8@0.05:-7, x 50 i8@0.031:20) -> i8@0.213:3",
                        "mean(x 2x5x7x90 i8@0.05:-7, [1,2]) {keep_dims = true} -> i8@0.0113:3",
                        "hard_swish(x 999 i8@0.05:-7) -> i8@0.0313:-100",
                        "quantize(x 999 i8@0.05:-7) -> i8@0.0713:9",
                        "log_softmax(x 40x13 i8@0.05:-7) -> i8@0.0625:127",
                        "l2_normalization(x 40x13 i8@0.05:-7) -> i8@0.0078125",
                        "resize_bilinear(x 2x3x4x2 i8@0.05:-7, [7,9]) -> i8@0.05:-7"),
                Stream.of(
                        "concatenation(x 2x30 u8@0.05:7, x 2x40 u8@0.03:100) {axis = 1 : i32} -> u8@0.07:50",
                        "div(x 40x9 u8@0.05:100, c 9 u8@0.03:30) -> u8@0.07:120",
                        "softmax(x 40x13 i16@0.0001) {beta = 1.0 : f32} -> i16@0.000030517578125",
                        "logistic(x 9999 i16@0.0004) -> i16@0.000030517578125",
                        "tanh(x 9999 i16@0.0002) -> i16@0.000030517578125",
                        "exp(x 999 i16@0.0001) -> i16@0.001"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "matrix_set_diag(x 3x3 i8@0.05:-7, x 3 i8@0.05:-7) -> i8@0.05:-7",
                "scatter_nd([[1,0],[2,1]], x 2 i8@0.05:-7, [3,3]) -> i8@0.05:-7",
                "where(x 900 i8@0.05:3) -> i64"
            })
    void referenceLoopsTakeTheStoredIntegers(String spec) {
        new OneOp(spec).assertMatchesInterpreter(0);
    }

    @ParameterizedTest
    @MethodSource("close")
    void isWithinOneStep(String spec) {
        new OneOp(spec).assertMatchesInterpreter(1);
    }

    public static Stream<String> floats() {
        return Stream.of(
                "conv_2d(x 2x9x8x5 f32, c 7x3x2x5 i8@0.01, c 7 f32)" + SAME + " -> f32",
                "conv_2d(x 2x9x8x5 f32, c 7x3x2x5 i8@0.01/0, c 7 f32)" + DILATED + " -> f32",
                "depthwise_conv_2d(x 2x9x8x5 f32, c 1x3x2x5 i8@0.01/3, c 5 f32)" + SAME + " -> f32",
                "transpose_conv([2,8,5,6], c 6x3x2x4 i8@0.01/0, x 2x4x5x4 f32, c 6 f32)" + SAME + " -> f32",
                "fully_connected(x 3x40 f32, c 9x40 i8@0.01, c 9 f32) -> f32",
                "fully_connected(x 19x530 f32, c 500x530 i8@0.001, c 500 f32) -> f32",
                "fully_connected(x 3x40 f32, c 9x40 i8@0.01/0, none) {asymmetric_quantize_inputs = true} -> f32",
                "batch_matmul(x 2x3x40 f32, c 40x9 i8@0.01) {asymmetric_quantize_inputs = true} -> f32",
                "embedding_lookup(x 7 i32, c 5x6 i8@0.01/0) -> f32");
    }

    @ParameterizedTest
    @MethodSource("floats")
    void hybridOpsMatch(String spec) {
        new OneOp(spec).assertMatchesInterpreter(0);
    }

    @ParameterizedTest
    @MethodSource({"exact", "close", "floats"})
    void aRepeatedCallAllocatesNothing(String spec) {
        new OneOp(spec).assertAllocatesNothing();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tanh(x 9 i16@0.000244140625) -> i16@0.000030517578125",
                "reduce_prod(x 2x9 i8@0.05:7, [0]) -> i8@0.05:7",
                "fully_connected(x 3x4 f32, c 9x4 u8@0.01:9, none) -> f32"
            })
    void anOpWithoutAKernelIsRefusedByName(String spec) {
        OneOp model = new OneOp(spec);
        assertThatThrownBy(() -> model.run(model.newSession(), model.inputs(0)))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining(spec.substring(0, spec.indexOf('(')));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            transpose(c 2x3 i8@0.05:7, [1,0]) -> i8@0.05:7 | true
            transpose(c 2x3 i8@0.05:7, [1,0]) -> i8@0.07:7 | false
            gather(c 2x3 i8@0.05/0, [1,0]) -> i8@0.05 | false
            concatenation(c 2 u8@0.05:7, c 3 u8@0.07:7) -> u8@0.05:7 | false
            pad(c 2 i8@0.05:7, [[1,1]]) -> i8@0.05:7 | false
            add(c 2 i8@0.05:7, c 2 i8@0.05:7) -> i8@0.05:7 | false
            """)
    void onlyMovesUnderOneScaleAreFolded(String spec, boolean folds) {
        Operation op = new OneOp(spec)
                .module()
                .entryPoints()
                .getFirst()
                .results()
                .getFirst()
                .producer();
        assertThat(Folding.fold(op, Inference.of(op)) != null).isEqualTo(folds);
    }
}
