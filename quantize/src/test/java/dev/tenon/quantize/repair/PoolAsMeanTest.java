package dev.tenon.quantize.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.quantize.Quantizer;
import dev.tenon.quantize.calibrate.Data;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Rules;
import dev.tenon.testkit.Tensors;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PoolAsMeanTest {
    private static final Rules RULES = new Rules(List.of(Tfl.DIALECT), Tfl.CONST);
    private static final Rule RULE = PoolAsMean.rule(Recipe.of(Mode.INT8));

    private static String pool(int height, int width, int stride, String padding, String activation) {
        return """
                tfl.average_pool_2d(%%x) {filter_height = %d, filter_width = %d, stride_h = %d, stride_w = %d, \
                padding = "%s", fused_activation_function = "%s"}""".formatted(height, width, stride, stride, padding, activation);
    }

    private static String function(String image, String pool) {
        return "func.func @main(%%x: tensor<%sxf32>) {\n%%y = %s\nreturn %%y\n}".formatted(image, pool);
    }

    @ParameterizedTest
    @CsvSource({"1, VALID", "9, VALID", "7, SAME"})
    void aPoolOverTheWholeImageBecomesAMean(int stride, String padding) {
        RULES.assertRewrites(RULE, """
                  func.func @f(%%x: tensor<?x5x7x3xf32>) {
                -   %%y = %s
                +   %%axes = tfl.pseudo_const dense<[1, 2]> : tensor<2xi32>
                +   %%y = tfl.mean(%%x, %%axes) {keep_dims = true}
                    return %%y
                  }
                """.formatted(pool(5, 7, stride, padding, "NONE")));
    }

    @ParameterizedTest
    @CsvSource({"1x6x7x3, 7, VALID", "1x5x8x3, 7, VALID", "1x5x7x3, 1, SAME", "1x?x7x3, 7, VALID"})
    void anyOtherWindowStays(String image, int stride, String padding) {
        RULES.assertDeclines(RULE, "not the whole image", function(image, pool(5, 7, stride, padding, "NONE")));
    }

    @Test
    void soDoesAPoolWithAnActivation() {
        RULES.assertDeclines(RULE, "it has an activation", function("1x5x7x3", pool(5, 7, 1, "VALID", "RELU")));
    }

    @Test
    void sixteenBitsNeedNoFinerScale() {
        RULES.assertDeclines(
                PoolAsMean.rule(Recipe.of(Mode.INT16X8)),
                "no need",
                function("1x5x7x3", pool(5, 7, 1, "VALID", "NONE")));
    }

    @ParameterizedTest
    @EnumSource(LiteRt.Kernels.class)
    void theMeanIsLessNoisyInTheInterpreter(LiteRt.Kernels kernels) {
        assertThat(noise(kernels, Set.of())).isLessThan(noise(kernels, Set.of(RULE.name())) / 10);
    }

    private static double noise(LiteRt.Kernels kernels, Set<String> disabled) {
        IrModule module = RULES.parse(function("1x8x8x64", pool(8, 8, 1, "VALID", "NONE")));
        Func main = module.entryPoints().getFirst();
        List<Sample> samples = IntStream.range(0, 32)
                .mapToObj(seed -> new Sample("main", List.of(Tensors.random(seed, DType.F32, 1, 8, 8, 64))))
                .toList();
        List<Tensor> unseen = List.of(Tensors.random(100, DType.F32, 1, 8, 8, 64));
        double[] wanted = Interpreter.run(main, unseen).getFirst().doubles();
        new Quantizer(Settings.of(Mode.INT8), Data.of(samples), new PassContext(disabled, true)).run(module);
        try (LiteRt quantized = LiteRt.load(TfliteWriter.of(module).toByteArray(), kernels)) {
            double[] got = quantized.run(unseen).getFirst().doubles();
            return IntStream.range(0, got.length)
                    .mapToDouble(i -> Math.pow(got[i] - wanted[i], 2))
                    .sum();
        }
    }
}
