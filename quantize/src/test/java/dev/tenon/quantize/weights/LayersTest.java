package dev.tenon.quantize.weights;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Shape;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.Tensors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every op that has weights, in every mode that needs no data. */
class LayersTest {
    /** {@code hybrid} says whether dynamic mode needs no dequantize. */
    record Case(String name, boolean hybrid, String text) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final String SAME = "padding = \"SAME\"";
    private static final String RELU = "fused_activation_function = \"RELU\"";

    private static Case layer(String name, boolean hybrid, String input, String weights, int channels, String op) {
        return new Case(
                name, hybrid, """
                func.func @f(%%x: tensor<%s>) {
                  %%w = tfl.pseudo_const random : tensor<%sxf32>
                  %%b = tfl.pseudo_const random : tensor<%dxf32>
                  %%none = tfl.no_value
                  %%s = tfl.pseudo_const dense<[2, 10, 12, 9]> : tensor<4xi32>
                  %%s3 = tfl.pseudo_const dense<[1, 3, 4, 5, 9]> : tensor<5xi32>
                  %%y = tfl.%s
                  return %%y
                }
                """.formatted(input.contains("i") ? input : input + "xf32", weights, channels, op));
    }

    private static Case dense(String name, String input, int units, int depth, String options) {
        return layer(name, true, input, units + "x" + depth, units, "fully_connected(%x, %w, %b) {" + options + "}");
    }

    private static Case conv(String name, boolean hybrid, String weights, int channels, String options) {
        return layer(
                name, hybrid, "2x7x9x16", weights, channels, "conv_2d(%x, %w, %b) {" + SAME + ", " + options + "}");
    }

    private static Case depthwise(String name, String weights, int channels, String options) {
        String op = "depthwise_conv_2d(%x, %w, %b) {" + options + "}";
        return layer(name, false, "2x7x9x128", weights, channels, op);
    }

    private static Case product(String name, boolean hybrid, String left, String right, String options) {
        return layer(name, hybrid, left, right, 1, "batch_matmul(%x, %w) {" + options + "}");
    }

    private static Case lstm(String name, String peephole, String projection, int width) {
        StringBuilder weights = new StringBuilder();
        for (String gate : List.of("i", "f", "c", "o")) {
            weights.append("""
                    %%w%1$s = tfl.pseudo_const random : tensor<16x12xf32>
                    %%r%1$s = tfl.pseudo_const random : tensor<16x%2$dxf32>
                    %%p%1$s = %3$s
                    %%b%1$s = tfl.pseudo_const random : tensor<16xf32>
                    """.formatted(gate, width, peephole));
        }
        return new Case(name, true, """
                func.func @f(%%x: tensor<2x3x12xf32>) {
                  %s
                  %%n = tfl.no_value
                  %%proj = %s
                  %%h = tfl.pseudo_state : tensor<2x%dxf32>
                  %%c = tfl.pseudo_state : tensor<2x16xf32>
                  %%y = tfl.unidirectional_sequence_lstm(%%x, %%wi, %%wf, %%wc, %%wo, %%ri, %%rf, %%rc, %%ro, %%pi, %%pf, %%po,
                      %%bi, %%bf, %%bc, %%bo, %%proj, %%n, %%h, %%c, %%n, %%n, %%n, %%n) {fused_activation_function = "TANH"}
                  return %%y
                }
                """.formatted(weights, projection, width));
    }

    private static List<Case> layers() {
        return List.of(
                dense("dense", "5x64", 40, 64, RELU),
                dense("dense of odd depth", "3x35", 33, 35, ""),
                dense("dense of little depth", "3x8", 200, 8, ""),
                dense("dense with one unit", "200x1024", 1, 1024, ""),
                dense("dense that keeps its axes", "2x3x66", 19, 66, "keep_num_dims = true"),
                layer("dense without a bias", true, "4x64", "32x64", 1, "fully_connected(%x, %w, %none)"),
                conv("conv", true, "9x3x3x16", 9, RELU),
                conv("pointwise conv", true, "130x1x1x16", 130, RELU),
                conv("strided conv", true, "12x3x3x16", 12, "stride_h = 2, stride_w = 2"),
                conv("dilated conv", true, "12x3x2x16", 12, "dilation_h_factor = 2, dilation_w_factor = 3"),
                conv("grouped conv", false, "32x3x3x4", 32, RELU),
                depthwise("depthwise", "1x3x3x128", 128, SAME + ", " + RELU),
                depthwise("multiplying depthwise", "1x3x2x256", 256, SAME + ", depth_multiplier = 2"),
                layer(
                        "transposed conv",
                        true,
                        "2x5x6x16",
                        "9x3x3x16",
                        9,
                        "transpose_conv(%s, %w, %x, %b) {" + SAME + ", stride_h = 2, stride_w = 2, " + RELU + "}"),
                layer(
                        "transposed conv without a bias",
                        true,
                        "2x5x6x16",
                        "9x3x3x16",
                        9,
                        "transpose_conv(%s, %w, %x, %none) {" + SAME + ", stride_h = 2, stride_w = 2}"),
                layer("3-D conv", false, "1x3x4x5x8", "2x3x3x8x9", 9, "conv_3d(%x, %w, %b) {" + SAME + "}"),
                layer(
                        "transposed 3-D conv",
                        false,
                        "1x3x4x5x8",
                        "2x3x3x9x8",
                        9,
                        "conv_3d_transpose(%s3, %w, %x, %b) {" + SAME + "}"),
                product("product", true, "3x4x24", "3x24x20", ""),
                product("product with a flipped right side", true, "3x4x24", "3x20x24", "adj_y = true"),
                product("product with one right matrix", true, "3x4x40", "1x40x30", ""),
                product("product with one left matrix", true, "4x24", "3x24x20", ""),
                product("product with a flipped left side", false, "3x24x4", "3x24x20", "adj_x = true"),
                product("product with two batch axes", false, "2x3x4x24", "2x3x24x20", ""),
                layer("product with weights on the left", false, "3x24x4", "3x20x24", 1, "batch_matmul(%w, %x)"),
                layer("gather", false, "2x3xi32", "40x33", 1, "gather(%w, %x)"),
                layer("gather of long rows", true, "2x3xi64", "9x641", 1, "gather(%w, %x)"),
                layer("gather of one long row", true, "i32", "8x2x400", 1, "gather(%w, %x)"),
                layer("gather of columns", false, "5xi32", "700x9", 1, "gather(%w, %x) {axis = 1}"),
                layer("batched gather", false, "4x3xi32", "4x8x90", 1, "gather(%w, %x) {axis = 1, batch_dims = 1}"),
                layer("lookup", true, "5xi32", "40x33", 1, "embedding_lookup(%x, %w)"),
                lstm("LSTM", "tfl.no_value", "tfl.no_value", 16),
                lstm(
                        "LSTM with peepholes and a projection",
                        "tfl.pseudo_const random : tensor<16xf32>",
                        "tfl.pseudo_const random : tensor<8x16xf32>",
                        8),
                new Case("RNN", true, """
                        func.func @f(%x: tensor<2x2x200xf32>) {
                          %w = tfl.pseudo_const random : tensor<6x200xf32>
                          %r = tfl.pseudo_const random : tensor<6x6xf32>
                          %b = tfl.pseudo_const random : tensor<6xf32>
                          %h = tfl.pseudo_state : tensor<2x6xf32>
                          %y = tfl.unidirectional_sequence_rnn(%x, %w, %r, %b, %h)
                          return %y
                        }
                        """));
    }

    static List<Arguments> cases() {
        List<Arguments> cases = new ArrayList<>();
        for (Case layer : layers()) {
            cases.add(Arguments.of(layer, Mode.FLOAT16, false));
            for (Mode mode : List.of(Mode.WEIGHTS, Mode.DYNAMIC, Mode.INT4)) {
                cases.add(Arguments.of(layer, mode, false));
                cases.add(Arguments.of(layer, mode, true));
            }
        }
        return cases;
    }

    /** Those whose input's first axis need match nothing else. */
    static List<Arguments> resizable() {
        return cases().stream()
                .filter(each ->
                        ((Case) each.get()[0]).name.matches("(?!transposed).*(dense|conv|depthwise|one right).*"))
                .toList();
    }

    @ParameterizedTest(name = "{0} in {1}, per tensor: {2}")
    @MethodSource("resizable")
    void itsBatchMayGrowAndShrink(Case layer, Mode mode, boolean perTensor) {
        Settings settings = new Settings(Recipe.of(mode), perTensor, DType.F32, DType.F32, false);
        Shape shape = Compressed.RULES
                .parse(layer.text)
                .entryPoints()
                .getFirst()
                .arguments()
                .getFirst()
                .shape();
        IrModule module = Compressed.RULES.parse(layer.text.replaceFirst("tensor<\\d+x", "tensor<?x"));
        Compressed.of(module, settings)
                .assertFaithful(
                        leastDecibels(mode),
                        Stream.of(1, 4, 2)
                                .map(times -> shape.withDim(0, times * shape.dim(0)))
                                .map(each -> List.of(Tensors.random(1, DType.F32, each.dims())))
                                .toList());
    }

    private static double leastDecibels(Mode mode) {
        return switch (mode) {
            case FLOAT16 -> 60;
            case INT4 -> 17;
            default -> 30;
        };
    }

    @ParameterizedTest(name = "{0} in {1}, per tensor: {2}")
    @MethodSource("cases")
    void isSmallerAndStillRight(Case layer, Mode mode, boolean perTensor) {
        Settings settings = new Settings(Recipe.of(mode), perTensor, DType.F32, DType.F32, false);
        Compressed model = Compressed.of(Compressed.RULES.parse(layer.text), settings);

        model.assertFaithful(leastDecibels(mode));
        if (mode == Mode.DYNAMIC && !perTensor)
            assertEquals(layer.hybrid, model.all(TflQuantization.DEQUANTIZE).isEmpty());
        if (mode != Mode.WEIGHTS || !layer.name.contains("LSTM"))
            assertTrue(model.after().length < model.before().length);
    }
}
