package dev.tenon.quantize.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.Tensors;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MasksTest {
    private static final String SELECT = "select-mask",
            PATHS = "keep-mask-in-float",
            FLOOR = "raise-mask-floor",
            RESHAPE = "softmax-before-reshape";

    /** The lines make {@code %masked} of the scores {@code %s} and the input {@code %m}. */
    private static Example attention(String mask, String lines) {
        return scores(mask, lines + "\n%y = tfl.softmax(%masked) {beta = 1.0}");
    }

    private static Example scores(String mask, String lines) {
        return new Example("%q: tensor<2x8x8xf32>, %m: tensor<" + mask + ">", """
                %zero = const dense<0.0> : tensor<f32>
                %one = const dense<1.0> : tensor<f32>
                %huge = const dense<-1.0e9> : tensor<f32>
                %s = tfl.batch_matmul(%q, %q) {adj_y = true}
                """ + lines);
    }

    private static String inverted(String size) {
        return """
                %%k = const dense<%s> : tensor<f32>
                %%f = tfl.cast(%%m) : tensor<2x1x8xf32>
                %%hidden = tfl.sub(%%one, %%f)
                %%term = tfl.mul(%%hidden, %%k)
                %%masked = tfl.add(%%s, %%term)
                """.formatted(size);
    }

    /** Each query sees the keys up to its own. The others get this number. */
    private static String causal(double hiding, double slope) {
        double[] values = IntStream.range(0, 64)
                .mapToDouble(i -> i % 8 > i / 8 ? hiding : slope * (i % 8))
                .toArray();
        return "%causal = const " + Example.literal(Tensors.of(DType.F32, values, 8, 8)) + "\n";
    }

    private static Tensor additive(long seed, double hiding, double slope) {
        double[] values = Tensors.uniform(seed, DType.I32, 0, 2, 2, 1, 8).doubles();
        Arrays.setAll(values, i -> i % 8 > 0 && values[i] > 0 ? hiding : slope * (i % 8));
        return Tensors.of(DType.F32, values, 2, 1, 8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1.0e9", "-10000.0", "-1000.0", "-1.0e18"})
    void aMaskOfBooleansIsSelected(String size) {
        Example.Run run = attention("2x1x8xi1", inverted(size)).assertGains(SELECT, 30, 25);
        assertThat(run.floatOps()).isEmpty();
        assertThat(run.context().warnings()).isEmpty();
    }

    /** A scale made of the lowest float would abort the interpreter. */
    @Test
    void theLowestFloatIsSelectedOrElseStaysFloat() {
        Example example = attention("2x1x8xi1", inverted("-3.4e38"));
        Example.Run run = example.assertFires(SELECT);
        assertThat(run.floatOps()).isEmpty();
        assertThat(example.decibels(run)).isGreaterThan(30);
        assertThat(example.decibels(example.quantize(SELECT, PATHS))).isGreaterThan(30);
    }

    @Test
    void theFloorIsRaisedToTheScores() {
        attention("2x1x8xi1", inverted("-1.0e9")).assertGains(FLOOR, 30, 25);
    }

    @Test
    void sixteenBitsNeedItToo() {
        attention("2x1x8xi1", inverted("-1.0e9"))
                .with(Settings.of(Mode.INT16X8))
                .assertGains(SELECT, 55, 10);
    }

    @Test
    void aFloatSoftmaxNeedsItToo() {
        Predicate<Operation> softmax = op -> op.is(TflNn.SOFTMAX);
        Settings settings = Settings.of(Mode.INT8).with(Recipe.of(Mode.INT8).with(List.of(softmax), Mode.FLOAT));
        attention("2x1x8xi1", inverted("-1.0e9")).with(settings).assertGains(SELECT, 30, 25);
    }

    @ParameterizedTest
    @ValueSource(strings = {"i32", "i64"})
    void anInputOfZerosAndOnesIsAMask(String type) {
        Example.Run run = attention("2x1x8x" + type, inverted("-10000.0")).assertGains(SELECT, 30, 25);
        assertThat(run.context().warnings()).singleElement().asString().contains("only zeros and ones");
    }

    @Test
    void soIsAFloatInput() {
        attention("2x1x8xf32", "%term = tfl.mul(%m, %huge)\n%masked = tfl.add(%term, %s)")
                .feeding(1, seed -> additive(seed, 1, 0))
                .assertGains(SELECT, 30, 25);
    }

    @Test
    void anInputOfOtherNumbersIsNoMask() {
        attention(
                        "2x1x8xf32",
                        "%k = const dense<-10000.0> : tensor<f32>\n%term = tfl.mul(%m, %k)\n%masked = tfl.add(%s, %term)")
                .feeding(1, seed -> Tensors.uniform(seed, DType.F32, 0, 1e-3, 2, 1, 8))
                .assertLeftAlone(SELECT);
    }

    /** In float such a row is uniform under -1e9, which swallows the scores, and unmasked under -10000. */
    @ParameterizedTest
    @ValueSource(strings = {"-1.0e9", "-10000.0"})
    void aRowThatIsAllHiddenKeepsItsResult(String size) {
        Example example = attention("2x1x8xi1", inverted(size))
                .feeding(1, seed -> Tensors.uniform(seed, DType.BOOL, 0, seed % 3 == 0 ? 1 : 2, 2, 1, 8));
        assertThat(example.decibels(example.assertFires(SELECT))).isGreaterThan(30);
    }

    @Test
    void aSelectOfMinusInfinityBecomesInteger() {
        Example example = attention("2x1x8xi32", """
                %none = const dense<0> : tensor<i32>
                %padding = tfl.not_equal(%m, %none)
                %infinity = const dense<0xFF800000> : tensor<f32>
                %masked = tfl.select_v2(%padding, %infinity, %s)
                """)
                .feeding(
                        1,
                        seed -> Tensor.ofDoubles(
                                DType.I32,
                                Shape.of(2, 1, 8),
                                additive(seed, 1, 0).doubles()));
        Example.Run run = example.assertFires(SELECT);
        assertThat(run.floatOps()).isEmpty();
        assertThat(example.decibels(run)).isGreaterThan(30);
    }

    @Test
    void twoMasksAreJoinedAcrossAScaleAndABias() {
        attention("2x1x8xf32", causal(-1e9, 0) + """
                %bias = const random : tensor<8x8xf32>
                %half = const dense<0.5> : tensor<f32>
                %term = tfl.mul(%m, %huge)
                %a = tfl.add(%s, %causal)
                %b = tfl.mul(%a, %half)
                %c = tfl.add(%bias, %term)
                %masked = tfl.add(%b, %c)
                """)
                .feeding(1, seed -> additive(seed, 1, 0))
                .assertGains(SELECT, 30, 20);
    }

    /** The lines are parted by semicolons. {@code %m} is 1 where a key is hidden, and {@code %shown} is 0 there. */
    private static Example spelled(String lines) {
        return attention(
                        "2x1x8xf32",
                        "%shown = tfl.sub(%one, %m)\n%term = tfl.mul(%m, %huge)\n" + lines.replace(';', '\n'))
                .feeding(1, seed -> additive(seed, 1, 0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%kept = tfl.mul(%s, %shown); %masked = tfl.add(%kept, %term)",
                "%up = tfl.neg(%term); %masked = tfl.sub(%s, %up)",
                "%log = tfl.log(%shown); %masked = tfl.add(%s, %log)",
                "%sum = tfl.add(%s, %term); %masked = tfl.maximum(%sum, %huge)",
                "%sum = tfl.add(%s, %term); %k = const dense<2.83> : tensor<f32>; %masked = tfl.div(%sum, %k)"
            })
    void soIsAMaskInOtherSpellings(String lines) {
        Example example = spelled(lines);
        Example.Run run = example.assertFires(SELECT);
        assertThat(run.floatOps()).isEmpty();
        assertThat(example.decibels(run)).isGreaterThan(30);
    }

    @Test
    void aFloorNearTheScoresUndoesAMask() {
        spelled("%sum = tfl.add(%s, %term); %masked = tfl.maximum(%sum, %zero)").assertLeftAlone(SELECT);
    }

    @Test
    void aMaskIsTakenOutOfAConstantBias() {
        attention("1xi1", causal(-1e9, 0.25) + "%masked = tfl.add(%s, %causal)").assertGains(SELECT, 30, 25);
    }

    @Test
    void aMaskThatIsScaledAwayIsLeftAlone() {
        attention("1xi1", causal(-10000, 0) + """
                %k = const dense<0.04> : tensor<f32>
                %a = tfl.add(%s, %causal)
                %b = tfl.mul(%a, %k)
                %c = tfl.add(%b, %q)
                %masked = tfl.mul(%c, %k)
                """).assertLeftAlone(SELECT);
    }

    @Test
    void aMildConstantIsAMaskIfTheScoresAreSmall() {
        Example.Run run = attention("1xi1", causal(-100, 0) + "%masked = tfl.add(%s, %causal)")
                .assertGains(FLOOR, 30, 8);
        assertThat(run.floatOps()).isEmpty();
        assertThat(run.module().walk()).noneMatch(op -> op.is(TflMath.GREATER));
    }

    @Test
    void aPenaltyThatScoresCanMakeUpForIsNoMask() {
        Example example = attention("1xi1", causal(-5, 0) + "%masked = tfl.add(%s, %causal)");
        example.assertLeftAlone(SELECT);
        example.assertLeftAlone(FLOOR);
    }

    @Test
    void anInputThatTheAppMadeHugeIsComparedInFloat() {
        Example.Run run = attention("2x1x8xf32", "%masked = tfl.add(%s, %m)")
                .feeding(1, seed -> additive(seed, -1e9, 0))
                .assertGains(FLOOR, 30, 25);
        assertThat(run.floatKinds()).containsExactly("greater");
    }

    @Test
    void anInputThatAlsoHoldsABiasIsNoMask() {
        attention("2x1x8xf32", "%masked = tfl.add(%s, %m)")
                .feeding(1, seed -> additive(seed, -1e9, -0.5))
                .assertLeftAlone(FLOOR);
    }

    private static Example reshaped(String shape) {
        return scores("2x1x8xi1", inverted("-1.0e9") + """
                %%shape = const dense<%s> : tensor<2xi32>
                %%rows = tfl.reshape(%%masked, %%shape)
                %%y = tfl.softmax(%%rows) {beta = 1.0}
                """.formatted(shape));
    }

    @Test
    void aSoftmaxMeetsItsMaskAcrossAReshape() {
        reshaped("[16, 8]").assertGains(RESHAPE, 30, 25);
    }

    @Test
    void butNotOneThatChangesTheRows() {
        reshaped("[8, 16]").assertLeftAlone(RESHAPE);
    }

    /** The first key is always visible. */
    private static Example masked(String size, String lines) {
        return scores("2x1x8xf32", """
                %%k = const dense<%s> : tensor<f32>
                %%axis = const dense<-1> : tensor<1xi32>
                %%term = tfl.mul(%%m, %%k)
                %%masked = tfl.add(%%s, %%term)
                """.formatted(size) + lines.replace(';', '\n'))
                .feeding(1, seed -> additive(seed, 1, 0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -1.0e9  | %y = tfl.reduce_max(%masked, %axis)
            1.0e9   | %y = tfl.reduce_min(%masked, %axis)
            -1.0e4  | %y = tfl.logistic(%masked)
            -1.0e9  | %top = tfl.reduce_max(%masked, %axis) {keep_dims = true}; %d = tfl.sub(%masked, %top); %y = tfl.exp(%d)
            """)
    void aMaskThatCannotBeMovedStaysFloat(String size, String lines) {
        assertThat(masked(size, lines).assertGains(PATHS, 30, 25).floatOps())
                .filteredOn(each -> each.reason().contains("mask"))
                .extracting(each -> each.op().def().shortName())
                .contains("mul", "add")
                .doesNotContain("batch_matmul");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -5.0   | %y = tfl.reduce_max(%masked, %axis)
            1.0e9  | %y = tfl.reduce_max(%masked, %axis)
            -1.0e9 | %y = tfl.mean(%masked, %axis)
            -1.0e9 | %y = tfl.softmax(%masked) {beta = 1.0}
            """)
    void numbersThatAreSmallOrMatterOrWereMovedDoNot(String size, String lines) {
        assertThat(masked(size, lines).assertLeftAlone(PATHS).floatOps()).isEmpty();
    }

    @Test
    void whoeverInsistsOnIntegersIsWarned() {
        Example.Run run = masked("-1.0e9", "%y = tfl.reduce_max(%masked, %axis)")
                .strict(Mode.INT8)
                .assertLeftAlone(PATHS);
        assertThat(run.context().warnings()).singleElement().asString().contains("wipe out the rest");
    }
}
