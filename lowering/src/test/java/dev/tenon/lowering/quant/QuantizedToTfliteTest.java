package dev.tenon.lowering.quant;

import static dev.tenon.lowering.quant.Programs.assertConverts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.text.HloText;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantizedToTfliteTest {
    private static final String TYPES = """
            !x = !quant.uniform<i8:f32, 0.01:-7>
            !y = !quant.uniform<i8:f32, 0.04:3>
            !z = !quant.uniform<i8:f32, 0.05:-20>
            !w = !quant.uniform<i8<-127:127>:f32, 0.003>
            !w0 = !quant.uniform<i8<-127:127>:f32:0, {0.002, 0.003, 0.004, 0.005}>
            !w1 = !quant.uniform<i8<-127:127>:f32:1, {0.002, 0.003, 0.004, 0.005}>
            !w3 = !quant.uniform<i8<-127:127>:f32:3, {0.002, 0.003, 0.004, 0.005}>
            !s0 = !quant.uniform<i32:f32:0, {2.0e-5, 3.0e-5, 4.0e-5, 5.0e-5}>
            !s1 = !quant.uniform<i32:f32:1, {2.0e-5, 3.0e-5, 4.0e-5, 5.0e-5}>
            !s2 = !quant.uniform<i32:f32:2, {2.0e-5, 3.0e-5, 4.0e-5, 5.0e-5}>
            """;
    private static final List<Double> WEIGHT_SCALES =
            List.of((double) 0.002f, (double) 0.003f, (double) 0.004f, (double) 0.005f);

    private static String convolution(String input, String kernel, String window, int groups, String result) {
        return TYPES + """
                func.func @main(%%x: tensor<%1$sx!x>) -> tensor<%5$sx!y> {
                  %%w = constant random<127> as i8 %2$s !w3
                  %%y = stablehlo.convolution(%%x, %%w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {%3$s}
                    {batch_group_count = 1 : i64, feature_group_count = %4$d : i64} : (tensor<%1$sx!x>, tensor<%2$sx!w3>) -> tensor<%5$sx!y>
                  return %%y : tensor<%5$sx!y>
                }""".formatted(input, kernel, window, groups, result);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1x6x7x3 | 3x2x3x4 | pad = [[1, 1], [0, 1]]                          | 1 | 1x6x7x4  | conv_2d
            ?x6x7x3 | 3x2x3x4 | stride = [2, 1], pad = [[2, 2], [0, 3]]         | 1 | ?x4x9x4  | pad conv_2d
            1x6x7x4 | 3x3x2x4 | rhs_dilate = [2, 1]                             | 2 | 1x2x5x4  | conv_2d
            1x6x7x4 | 3x3x1x4 | pad = [[1, 1], [1, 1]]                          | 4 | 1x6x7x4  | depthwise_conv_2d
            1x6x7x2 | 3x3x1x4 | pad = [[1, 1], [1, 1]]                          | 2 | 1x6x7x4  | depthwise_conv_2d
            1x3x4x3 | 3x3x3x4 | pad = [[2, 2], [2, 2]], lhs_dilate = [2, 2]     | 1 | 1x7x9x4  | transpose_conv
            """)
    void convolutionsKeepTheirScales(
            String input, String kernel, String window, int groups, String result, String ops) {
        Converted converted = assertConverts(convolution(input, kernel, window, groups, result), 1);
        assertThat(converted.ops()).containsExactly(ops.split(" "));
        Operation layer = Objects.requireNonNull(
                Raisings.main(converted.module()).results().getFirst().producer());
        assertThat(QuantTypes.get(layer.operand(1)).scales()).isEqualTo(WEIGHT_SCALES);
        assertThat(layer.result().element()).isEqualTo(QuantTypes.full(DType.I8, 0.04f, 3));
    }

    @Test
    void weightsThatNoKernelTakesComputeInFloat() {
        String text = convolution("1x6x7x3", "3x2x3x4", "", 1, "1x4x6x4");
        Converted lowest = assertConverts(text.replace("<-127:127>", "").replace("random<127>", "dense<-128>"), 1);
        assertThat(lowest.ops()).containsExactlyInAnyOrder("dequantize", "dequantize", "conv_2d", "quantize");
        assertThat(lowest.context().warnings()).singleElement().asString().contains("a weight is -128");
        Converted shifted = assertConverts(
                text.replace("!w3>", "!w>").replace("x4 !w3", "x4 !w").replace("0.003>", "0.003:9>"), 1);
        assertThat(shifted.context().warnings()).singleElement().asString().contains("its weights have a zero point");
    }

    @Test
    void aChannelsFirstBlockIsTransposedOnlyAtItsEnds() {
        Converted converted = assertConverts(TYPES + """
                func.func @main(%in: tensor<1x4x6x6xf32>) -> tensor<1x4x3x3xf32> {
                  %x = stablehlo.uniform_quantize %in : (tensor<1x4x6x6xf32>) -> tensor<1x4x6x6x!x>
                  %w = constant random<127> as i8 4x4x3x3 !w0
                  %b = constant random<20000> as i32 4 !s0
                  %c = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {pad = [[1, 1], [1, 1]]}
                    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x6x6x!x>, tensor<4x4x3x3x!w0>) -> tensor<1x4x6x6x!s1>
                  %bs = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<4x!s0>) -> tensor<1x4x6x6x!s1>
                  %sum = stablehlo.add %c, %bs : tensor<1x4x6x6x!s1>
                  %y = stablehlo.uniform_quantize %sum : (tensor<1x4x6x6x!s1>) -> tensor<1x4x6x6x!y>
                  %zero = constant dense<3> as i8 1x4x6x6 !y
                  %relu = stablehlo.maximum %y, %zero : tensor<1x4x6x6x!y>
                  %z = stablehlo.add %relu, %relu : (tensor<1x4x6x6x!y>, tensor<1x4x6x6x!y>) -> tensor<1x4x6x6x!z>
                  %low = constant dense<-128> as i8 !z
                  %pooled = "stablehlo.reduce_window"(%z, %low) ({
                    ^bb0(%l: tensor<!z>, %r: tensor<!z>):
                      %m = stablehlo.maximum %l, %r : tensor<!z>
                      stablehlo.return %m : tensor<!z>
                  }) {window_dimensions = array<i64: 1, 1, 2, 2>, window_strides = array<i64: 1, 1, 2, 2>} : (tensor<1x4x6x6x!z>, tensor<!z>) -> tensor<1x4x3x3x!z>
                  %out = stablehlo.uniform_dequantize %pooled : (tensor<1x4x3x3x!z>) -> tensor<1x4x3x3xf32>
                  return %out : tensor<1x4x3x3xf32>
                }""", 0.05);
        assertThat(converted.ops())
                .containsExactly("quantize", "transpose", "conv_2d", "add", "max_pool_2d", "transpose", "dequantize");
        assertThat(Programs.first(converted.module(), TflNn.CONV_2D).get(Activation.ACTIVATION))
                .isEqualTo(Activation.RELU);
    }

    @Test
    void aDenseLayerTakesItsBiasAndItsClamp() {
        Converted converted = assertConverts(TYPES + """
                func.func @main(%x: tensor<2x5x8x!x>) -> tensor<2x5x4x!y> {
                  %w = constant random<127> as i8 8x4 !w1
                  %b = constant dense<[-700,20001,9000,-3]> as i32 4 !s0
                  %p = stablehlo.dot_general %x, %w, contracting_dims = [2] x [0] : (tensor<2x5x8x!x>, tensor<8x4x!w1>) -> tensor<2x5x4x!s2>
                  %bs = stablehlo.broadcast_in_dim %b, dims = [2] : (tensor<4x!s0>) -> tensor<2x5x4x!s2>
                  %sum = stablehlo.add %p, %bs : tensor<2x5x4x!s2>
                  %zero = constant dense<0> as i32 2x5x4 !s2
                  %relu = stablehlo.maximum %sum, %zero : tensor<2x5x4x!s2>
                  %y = stablehlo.uniform_quantize %relu : (tensor<2x5x4x!s2>) -> tensor<2x5x4x!y>
                  return %y : tensor<2x5x4x!y>
                }""", 1);
        assertThat(converted.ops()).containsExactly("fully_connected");
        Operation dense = Programs.first(converted.module(), TflNn.FULLY_CONNECTED);
        assertThat(dense.operand(2).constantInts()).containsExactly(-700, 20001, 9000, -3);
        assertThat(dense.get(Activation.ACTIVATION)).isEqualTo(Activation.RELU);
    }

    @Test
    void productsOfActivations() {
        Converted converted = assertConverts(TYPES + """
                func.func @main(%a: tensor<2x3x8x!x>, %b: tensor<2x8x5x!x>, %c: tensor<2x3x5x!x>) -> tensor<2x3x5x!z> {
                  %p = stablehlo.dot_general %a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<2x3x8x!x>, tensor<2x8x5x!x>) -> tensor<2x3x5x!y>
                  %q = stablehlo.multiply %p, %c : (tensor<2x3x5x!y>, tensor<2x3x5x!x>) -> tensor<2x3x5x!z>
                  return %q : tensor<2x3x5x!z>
                }""", 1);
        assertThat(converted.ops()).containsExactly("batch_matmul", "mul");
    }

    @Test
    void movesStayInteger() {
        Converted converted = assertConverts(TYPES + """
                func.func @main(%a: tensor<4x6x!x>, %b: tensor<3x4x!y>) -> tensor<35x!x> {
                  %t = stablehlo.transpose %a, dims = [1, 0] : (tensor<4x6x!x>) -> tensor<6x4x!x>
                  %s = stablehlo.slice %t [1:5, 0:4] : (tensor<6x4x!x>) -> tensor<4x4x!x>
                  %r = stablehlo.uniform_quantize %b : (tensor<3x4x!y>) -> tensor<3x4x!x>
                  %c = stablehlo.concatenate %s, %r, dim = 0 : (tensor<4x4x!x>, tensor<3x4x!x>) -> tensor<7x4x!x>
                  %v = constant dense<11> as i8 !x
                  %p = stablehlo.pad %c, %v, low = [0, 1], high = [0, 0], interior = [0, 0] : (tensor<7x4x!x>, tensor<!x>) -> tensor<7x5x!x>
                  %y = stablehlo.reshape %p : (tensor<7x5x!x>) -> tensor<35x!x>
                  return %y : tensor<35x!x>
                }""", 0);
        assertThat(converted.ops()).containsOnlyOnce("quantize").doesNotContain("dequantize");
    }

    @Test
    void anAveragePoolBetweenOneTypeIsInteger() {
        String text = TYPES + """
                func.func @main(%q: tensor<1x6x6x2x!x>) -> tensor<1x2x2x2x!x> {
                  %x = stablehlo.uniform_dequantize %q : (tensor<1x6x6x2x!x>) -> tensor<1x6x6x2xf32>
                  %zero = stablehlo.constant dense<0.0> : tensor<f32>
                  %sum = "stablehlo.reduce_window"(%x, %zero) ({
                    ^bb0(%l: tensor<f32>, %r: tensor<f32>):
                      %m = stablehlo.add %l, %r : tensor<f32>
                      stablehlo.return %m : tensor<f32>
                  }) {window_dimensions = array<i64: 1, 3, 3, 1>, window_strides = array<i64: 1, 3, 3, 1>} : (tensor<1x6x6x2xf32>, tensor<f32>) -> tensor<1x2x2x2xf32>
                  %nine = stablehlo.constant dense<9.0> : tensor<1x2x2x2xf32>
                  %mean = stablehlo.divide %sum, %nine : tensor<1x2x2x2xf32>
                  %y = stablehlo.uniform_quantize %mean : (tensor<1x2x2x2xf32>) -> tensor<1x2x2x2x!x>
                  return %y : tensor<1x2x2x2x!x>
                }""";
        assertThat(assertConverts(text, 1).ops()).containsExactly("average_pool_2d");
        assertThat(assertConverts(text.replace("1x2x2x2x!x", "1x2x2x2x!y"), 1).ops())
                .containsExactly("dequantize", "average_pool_2d", "quantize");
    }

    @Test
    void tablesAndHybridWeightsStayIntegerInTheFile() {
        Converted converted = assertConverts(TYPES + """
                func.func @main(%ids: tensor<5x1xi32>) -> tensor<5x4xf32> {
                  %table = constant random<127> as i8 10x8 !x
                  %rows = "stablehlo.gather"(%table, %ids) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 8>} : (tensor<10x8x!x>, tensor<5x1xi32>) -> tensor<5x8x!x>
                  %x = stablehlo.uniform_dequantize %rows : (tensor<5x8x!x>) -> tensor<5x8xf32>
                  %w = constant random<127> as i8 8x4 !w1
                  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<5x8xf32>, tensor<8x4x!w1>) -> tensor<5x4xf32>
                  return %y : tensor<5x4xf32>
                }""", 1e-5);
        assertThat(Programs.first(converted.module(), TflArray.GATHER).result().dtype())
                .isEqualTo(DType.I8);
        Value weights =
                Programs.first(converted.module(), TflNn.FULLY_CONNECTED).operand(1);
        assertThat(QuantTypes.get(Objects.requireNonNull(IntegerBuiltins.source(weights)))
                        .scales())
                .isEqualTo(WEIGHT_SCALES);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            i8<-20:30>:f32, 0.02:1          | 0.02
            u8:f32, 0.02:100                | 0.02
            i16:f32, 0.02                   | 0.02
            i16:f32, 0.02:77                | 0.02
            i32:f32, 0.1:5                  | 0.1
            i8:f32:1, {0.02:1, 0.005:-9}    | 0.02
            """)
    void anyTypeRoundsAsItSays(String type, double step) {
        assertConverts("""
                !q = !quant.uniform<%s>
                func.func @main(%%x: tensor<20x2xf32>) -> tensor<20x2xf32> {
                  %%q = stablehlo.uniform_quantize %%x : (tensor<20x2xf32>) -> tensor<20x2x!q>
                  %%s = stablehlo.sine %%q : tensor<20x2x!q>
                  %%y = stablehlo.uniform_dequantize %%s : (tensor<20x2x!q>) -> tensor<20x2xf32>
                  return %%y : tensor<20x2xf32>
                }""".formatted(type), step / 100);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            logistic %x             | 0.00390625:-128 | logistic
            logistic %x             | 0.005:-100      | dequantize logistic quantize
            tanh %x                 | 0.0078125       | tanh
            add %x, %half           | 0.02:9          | add
            subtract %x, %y         | 0.0001          | sub
            subtract %x, %y         | 0.00005         | dequantize dequantize sub quantize
            multiply %x, %y         | 0.000002        | mul
            multiply %x, %y         | 0.000001        | dequantize dequantize mul quantize
            """)
    void anOpIsIntegerWithinTheScalesOfItsKernel(String op, String result, String ops) {
        String text = TYPES + """
                !r = !quant.uniform<i8:f32, RESULT>
                !f = tensor<2000xf32>
                func.func @main(%a: tensor<2000x!x>) -> tensor<2000x!r> {
                  %b = constant random<127> as i8 2000 !near
                  %x = stablehlo.uniform_dequantize %a : (tensor<2000x!x>) -> !f
                  %y = stablehlo.uniform_dequantize %b : (tensor<2000x!near>) -> !f
                  %half = stablehlo.constant dense<0.503> : !f
                  %z = stablehlo.OP : !f
                  %r = stablehlo.uniform_quantize %z : (!f) -> tensor<2000x!r>
                  return %r : tensor<2000x!r>
                }""";
        text = "!near = !quant.uniform<i8:f32, 0.0103:2>\n"
                + text.replace("RESULT", result).replace("OP", op);
        assertThat(assertConverts(text, 1).ops()).containsExactly(ops.split(" "));
    }

    @Test
    void aMeanOfAnUnknownBatchIsInteger() {
        Converted converted = assertConverts(TYPES + """
                func.func @main(%q: tensor<?x4x4x8x!x>) -> tensor<?x8x!x> {
                  %x = stablehlo.uniform_dequantize %q : (tensor<?x4x4x8x!x>) -> tensor<?x4x4x8xf32>
                  %zero = stablehlo.constant dense<0.0> : tensor<f32>
                  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1, 2] : (tensor<?x4x4x8xf32>, tensor<f32>) -> tensor<?x8xf32>
                  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x4x4x8xf32>) -> tensor<i32>
                  %rows = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
                  %columns = stablehlo.constant dense<8> : tensor<1xi32>
                  %shape = stablehlo.concatenate %rows, %columns, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
                  %count = stablehlo.constant dense<16.0> : tensor<f32>
                  %counts = stablehlo.dynamic_broadcast_in_dim %count, %shape, dims = [] : (tensor<f32>, tensor<2xi32>) -> tensor<?x8xf32>
                  %mean = stablehlo.divide %sum, %counts : tensor<?x8xf32>
                  %y = stablehlo.uniform_quantize %mean : (tensor<?x8xf32>) -> tensor<?x8x!x>
                  return %y : tensor<?x8x!x>
                }""", 1);
        assertThat(converted.ops()).containsExactly("mean");
    }

    @Test
    void anInfinityNeverReachesTheQuantizeKernel() {
        assertConverts(TYPES + """
                func.func @main(%x: tensor<40xf32>) -> tensor<40x!x> {
                  %low = stablehlo.constant dense<-0.75> : tensor<40xf32>
                  %zero = stablehlo.constant dense<0.0> : tensor<40xf32>
                  %size = stablehlo.maximum %x, %zero : tensor<40xf32>
                  %log = stablehlo.log %size : tensor<40xf32>
                  %held = stablehlo.maximum %log, %low : tensor<40xf32>
                  %y = stablehlo.uniform_quantize %held : (tensor<40xf32>) -> tensor<40x!x>
                  return %y : tensor<40x!x>
                }""", 1);
    }

    @Test
    void aLoopCarriesQuantizedValues() {
        assertConverts(TYPES + """
                func.func @main(%x: tensor<12x!x>) -> tensor<12x!x> {
                  %zero = stablehlo.constant dense<0> : tensor<i32>
                  %r:2 = stablehlo.while(%i = %zero, %v = %x) : tensor<i32>, tensor<12x!x>
                  cond {
                    %n = stablehlo.constant dense<3> : tensor<i32>
                    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
                    stablehlo.return %more : tensor<i1>
                  } do {
                    %one = stablehlo.constant dense<1> : tensor<i32>
                    %j = stablehlo.add %i, %one : tensor<i32>
                    %u = stablehlo.tanh %v : tensor<12x!x>
                    stablehlo.return %j, %u : tensor<i32>, tensor<12x!x>
                  }
                  return %r#1 : tensor<12x!x>
                }""", 1);
    }

    @Test
    void fourBitsAreRefusedWithTheWayToStoreThem() {
        String text = """
                !q = !quant.uniform<i4:f32, 0.5>
                func.func @main(%x: tensor<40xf32>) -> tensor<40x!q> {
                  %y = stablehlo.uniform_quantize %x : (tensor<40xf32>) -> tensor<40x!q>
                  return %y : tensor<40x!q>
                }""";
        assertThatThrownBy(() -> HloText.read(text, "a.mlir")).hasMessageContaining("i8<-8:7>");
        assertConverts(text.replace("i4", "i8<-8:7>"), 1);
    }
}
