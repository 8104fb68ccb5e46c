package dev.tenon.quantize.repair;

import static dev.tenon.quantize.repair.Example.graded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.Tensors;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EqualizeTest {
    private static final String NAME = "equalize";
    private static final double SMALL = 0.03, LARGE = 30;

    /** The lines lead from {@code %a}, whose 8 channels differ a thousandfold, to {@code %b}, whose reader undoes that. */
    private static Example between(String activation, String lines) {
        return new Example(
                "%x: tensor<1x6x6x4xf32>",
                """
                %%none = const dense<0.0> : tensor<8xf32>
                %%first = const %s
                %%bias = const %s
                %%last = const %s
                %%a = tfl.conv_2d(%%x, %%first, %%bias) {fused_activation_function = "%s", padding = "SAME"}
                %s
                %%y = tfl.conv_2d(%%b, %%last, %%none) {padding = "SAME"}
                """.formatted(
                                graded(1, 0, SMALL, LARGE, 8, 1, 1, 4),
                                graded(2, 0, SMALL / 4, LARGE / 4, 8),
                                graded(3, 3, 1 / SMALL, 1 / LARGE, 8, 3, 3, 8),
                                activation,
                                lines));
    }

    private static final String DEPTHWISE = """
            %w = const random : tensor<1x3x3x8xf32>
            %b = tfl.depthwise_conv_2d(%a, %w, %none) {depth_multiplier = 1, fused_activation_function = "RELU", padding = "SAME"}""";

    @Test
    void factorsPassThroughADepthwiseLayer() {
        between("RELU", DEPTHWISE).assertGains(NAME, 30, 20);
    }

    /** A .tflite file may have such a layer. It is not run, since the float kernel crashes on it. */
    @Test
    void aLayerNeedsNoOperandForABias() {
        Example.Run run = between("RELU", DEPTHWISE.replace(", %none", "")).quantize();
        assertThat(run.context().firings()).containsKey(NAME);
        assertThat(run.floatOps()).isEmpty();
    }

    @Test
    void weightsWithOneScaleGainToo() {
        between("RELU", DEPTHWISE)
                .with(new Settings(Recipe.of(Mode.INT8), true, DType.F32, DType.F32, false))
                .assertGains(NAME, 28, 20);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%b = tfl.leaky_relu(%a) {alpha = 0.25}",
                "%b = tfl.max_pool_2d(%a) {filter_height = 2, filter_width = 2, padding = \"VALID\", stride_h = 2, stride_w = 2}",
                "%p = const dense<[[0, 0], [1, 2], [0, 1], [0, 0]]> : tensor<4x2xi32>\n%b = tfl.pad(%a, %p)",
                "%axes = const dense<1> : tensor<1xi32>\n%b = tfl.mean(%a, %axes) {keep_dims = true}",
                "%r = tfl.relu(%a)\n%b = tfl.add(%a, %r)",
                "%r = tfl.abs(%a)\n%b = tfl.concatenation(%a, %r) {axis = 1}",
                "%w = const random : tensor<8x1x1x4xf32>\n%g = tfl.conv_2d(%x, %w, %none) {padding = \"SAME\"}\n%gate = tfl.logistic(%g)\n%b = tfl.mul(%gate, %a)"
            })
    void factorsPassThroughHomogeneousOps(String lines) {
        between("NONE", lines).assertGains(NAME, 28, 15);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%b = tfl.tanh(%a)",
                "%b = tfl.mul(%a, %a)",
                "%k = const random : tensor<8xf32>\n%r = tfl.relu(%a)\n%b = tfl.maximum(%r, %k)",
                "%p = const dense<[[0, 0], [0, 0], [0, 0], [1, 0]]> : tensor<4x2xi32>\n%c = tfl.pad(%a, %p)\n"
                        + "%at = const dense<0> : tensor<4xi32>\n%n = const dense<[1, 6, 6, 8]> : tensor<4xi32>\n%b = tfl.slice(%c, %at, %n)"
            })
    void otherOpsHoldThemAtOne(String lines) {
        between("NONE", lines).assertLeftAlone(NAME);
    }

    /** The wide channels reach 6, and would give other results if they were scaled. */
    @Test
    void relu6LetsOnlyChannelsThatStayClearOfItBeScaled() {
        between("RELU6", "%b = tfl.abs(%a)").assertGains(NAME, 25, 5);
    }

    @Test
    void channelsKeepTheirFactorsSideBySideAndFlattened() {
        new Example(
                        "%x: tensor<1x2x2x4xf32>",
                        """
                %%none = const dense<0.0> : tensor<4xf32>
                %%u = const %s
                %%v = const %s
                %%w = const %s
                %%flat = const dense<[1, 32]> : tensor<2xi32>
                %%rows = const dense<[4, 32]> : tensor<2xi32>
                %%a = tfl.conv_2d(%%x, %%u, %%none) {padding = "SAME"}
                %%b = tfl.conv_2d(%%x, %%v, %%none) {padding = "SAME"}
                %%c = tfl.concatenation(%%a, %%b) {axis = 3}
                %%d = tfl.reshape(%%c, %%flat)
                %%dense = tfl.reshape(%%w, %%rows)
                %%y = tfl.fully_connected(%%d, %%dense, %%none)
                """.formatted(
                                        graded(1, 0, 1, 8, 4, 1, 1, 4),
                                        graded(2, 0, 16, 128, 4, 1, 1, 4),
                                        graded(3, 2, 1, 1.0 / 128, 4, 4, 8)))
                .assertGains(NAME, 33, 15);
    }

    @Test
    void groupedMultipliedAndTransposedFiltersTakeFactors() {
        new Example(
                        "%x: tensor<1x4x4x4xf32>",
                        """
                %%four = const dense<0.0> : tensor<4xf32>
                %%eight = const dense<0.0> : tensor<8xf32>
                %%u = const %s
                %%v = const random : tensor<1x3x3x8xf32>
                %%w = const %s
                %%t = const %s
                %%shape = const dense<[1, 8, 8, 4]> : tensor<4xi32>
                %%a = tfl.conv_2d(%%x, %%u, %%four) {padding = "SAME"}
                %%b = tfl.depthwise_conv_2d(%%a, %%v, %%eight) {depth_multiplier = 2, padding = "SAME"}
                %%c = tfl.conv_2d(%%b, %%w, %%eight) {padding = "SAME"}
                %%y = tfl.transpose_conv(%%shape, %%t, %%c, %%four) {padding = "SAME", stride_h = 2, stride_w = 2}
                """.formatted(
                                        graded(1, 0, 0.1, 10, 4, 1, 1, 4),
                                        graded(2, 3, 1, 0.2, 8, 1, 1, 4),
                                        graded(3, 3, 10, 0.1, 4, 3, 3, 8)))
                .assertGains(NAME, 28, 5);
    }

    @Test
    void aValueThatIsReturnedKeepsItsSize() {
        new Example(
                        "%x: tensor<4x4xf32>",
                        """
                %%n = tfl.no_value()
                %%u = const %s
                %%v = const %s
                %%a = tfl.fully_connected(%%x, %%u, %%n)
                %%b = tfl.fully_connected(%%a, %%v, %%n)
                %%y = tfl.concatenation(%%a, %%b) {axis = 1}
                """.formatted(graded(1, 0, SMALL, LARGE, 8, 4), graded(2, 1, 1 / SMALL, 1 / LARGE, 8, 8)))
                .assertLeftAlone(NAME);
    }

    private static Example denseLayers(String first, String last) {
        return new Example("%x: tensor<4x8xf32>", """
                %%n = tfl.no_value()
                %%u = const %s
                %%v = const %s
                %%bias = const random : tensor<8xf32>
                %%a = tfl.fully_connected(%%x, %%u, %%n) {fused_activation_function = "RELU"}
                %%y = tfl.fully_connected(%%a, %%v, %%bias)
                """.formatted(first, last));
    }

    @Test
    void channelsOfLikeSizeAreLeftAlone() {
        denseLayers(graded(1, 0, 1, 1, 8, 8), graded(2, 1, 1, 1, 8, 8)).assertLeftAlone(NAME);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 1e-12, 1e-40})
    void aDeadChannelDoesNoHarm(double size) {
        double[] weights = Tensors.random(1, DType.F32, 8, 8).doubles();
        Arrays.setAll(
                weights,
                i -> weights[i] * (i / 8 == 3 ? size : SMALL * Math.pow(LARGE / SMALL, Math.floorDiv(i, 8) / 7.0)));
        denseLayers(Example.literal(Tensors.of(DType.F32, weights, 8, 8)), graded(2, 1, 1 / SMALL, 1 / LARGE, 8, 8))
                .assertGains(NAME, 30, 15);
    }
}
