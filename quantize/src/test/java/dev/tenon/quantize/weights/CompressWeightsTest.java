package dev.tenon.quantize.weights;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.Tensors;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressWeightsTest {
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "WEIGHTS", "DYNAMIC", "INT4"})
    private @interface InEveryMode {}

    private static final String CONV = """
            func.func @f(%x: tensor<2x4x5x16xf32>) {
              %w = tfl.pseudo_const random : tensor<8x3x3x16xf32>
              %b = tfl.pseudo_const random : tensor<8xf32>
              %y = tfl.conv_2d(%x, %w, %b) {padding = "SAME"}
              return %y
            }
            """;

    private static double floor(Mode mode) {
        return mode == Mode.FLOAT16 ? 60 : mode == Mode.INT4 ? 15 : 30;
    }

    private static int bits(Mode mode) {
        return mode == Mode.FLOAT16 ? 16 : mode == Mode.INT4 ? 4 : 8;
    }

    /** {@link #CONV}, with the elements of one operand changed. */
    private static Compressed conv(Mode mode, int operand, Consumer<float[]> change) {
        IrModule module = Compressed.RULES.parse(CONV);
        Operation conv = Objects.requireNonNull(
                module.entryPoints().getFirst().results().getFirst().producer());
        Tensor old = Objects.requireNonNull(conv.operand(operand).constant());
        float[] values = old.floats().clone();
        change.accept(values);
        conv.setOperand(operand, new Builder(Tfl.CONST, conv).constant(Tensor.ofFloats(old.shape(), values)));
        return Compressed.of(module, Settings.of(mode));
    }

    @InEveryMode
    void loopsAndBranchesShareOneCopy(Mode mode) {
        Compressed model = Compressed.of("""
                func.func @f(%x: tensor<3x128xf32>) {
                  %w = tfl.pseudo_const random : tensor<128x128xf32>
                  %n = tfl.no_value
                  %zero = tfl.pseudo_const dense<0> : tensor<i32>
                  %one = tfl.pseudo_const dense<1> : tensor<i32>
                  %two = tfl.pseudo_const dense<2> : tensor<i32>
                  %count, %h = tfl.while(%zero, %x) ({
                  ^bb0(%i: tensor<i32>, %s: tensor<3x128xf32>):
                    %more = tfl.less(%i, %two)
                    tfl.yield %more
                  }, {
                  ^bb0(%j: tensor<i32>, %t: tensor<3x128xf32>):
                    %next = tfl.add(%j, %one)
                    %u = tfl.fully_connected(%t, %w, %n)
                    tfl.yield %next, %u
                  }) : tensor<i32>, tensor<3x128xf32>
                  %taken = tfl.less(%one, %count)
                  %y = tfl.if(%taken) ({
                    %v = tfl.fully_connected(%h, %w, %n)
                    tfl.yield %v
                  }, {
                    %z = tfl.neg(%h)
                    tfl.yield %z
                  }) : tensor<3x128xf32>
                  return %y
                }
                """, mode);

        model.assertFaithful(floor(mode));
        assertStores(128 * 128, mode, model);
    }

    @InEveryMode
    void aTiedEmbeddingIsStoredOnce(Mode mode) {
        Compressed model = Compressed.of("""
                func.func @f(%ids: tensor<2x3xi32>) {
                  %w = tfl.pseudo_const random : tensor<100x256xf32>
                  %b = tfl.pseudo_const random : tensor<100xf32>
                  %e = tfl.gather(%w, %ids)
                  %y = tfl.fully_connected(%e, %w, %b)
                  %all = tfl.tanh(%w)
                  return %y, %e, %all
                }
                """, mode);

        model.assertFaithful(floor(mode));
        assertStores(100 * 256, mode, model);
    }

    @InEveryMode
    void signaturesAndShapesShareOneCopy(Mode mode) {
        Compressed model = Compressed.of("""
                func.func @f(%x: tensor<2x512xf32>) {
                  %w = tfl.pseudo_const random : tensor<64x512xf32>
                  %b = tfl.pseudo_const random : tensor<64xf32>
                  %y = tfl.fully_connected(%x, %w, %b)
                  return %y
                }
                func.func @g(%x: tensor<1x2x2x512xf32>) {
                  %w = tfl.pseudo_const random : tensor<64x1x1x512xf32>
                  %b = tfl.pseudo_const random : tensor<64xf32>
                  %y = tfl.conv_2d(%x, %w, %b) {padding = "SAME"}
                  return %y
                }
                """, mode);

        model.assertFaithful(floor(mode));
        assertStores(64 * 512, mode, model);
    }

    private static void assertStores(int weights, Mode mode, Compressed model) {
        assertEquals(1, model.after().length / (weights * bits(mode) / 8), model.after().length + " bytes");
    }

    @InEveryMode
    void twoUnknownAxesMayTradeSizes(Mode mode) {
        Compressed model = Compressed.of("""
                func.func @f(%ids: tensor<?x?xi64>) {
                  %table = tfl.pseudo_const random : tensor<8x640xf32>
                  %w = tfl.pseudo_const random : tensor<16x640xf32>
                  %n = tfl.no_value
                  %e = tfl.gather(%table, %ids)
                  %y = tfl.fully_connected(%e, %w, %n) {keep_num_dims = true}
                  return %y
                }
                """, mode);

        model.assertFaithful(
                floor(mode),
                List.of(
                        List.of(Tensors.uniform(1, DType.I64, 0, 8, 2, 3)),
                        List.of(Tensors.uniform(2, DType.I64, 0, 8, 3, 2)),
                        List.of(Tensors.uniform(3, DType.I64, 0, 8, 1, 1)),
                        List.of(Tensors.uniform(4, DType.I64, 0, 8, 4, 9))));
    }

    @InEveryMode
    void tinyTensorsAreLeftAlone(Mode mode) {
        Compressed model = Compressed.of(CONV.replace("8x3x3x16", "8x1x1x8").replace("5x16", "5x8"), mode);

        assertArrayEquals(model.before(), model.after());
    }

    @InEveryMode
    void channelsMayBeZeroOrSubnormal(Mode mode) {
        conv(mode, 1, w -> {
                    Arrays.fill(w, 0, 144, 0);
                    Arrays.fill(w, 144, 288, 1e-40f);
                })
                .assertFaithful(floor(mode));
        conv(mode, 1, w -> Arrays.fill(w, 0)).assertFaithful(floor(mode));
    }

    @ParameterizedTest
    @ValueSource(floats = {Float.NaN, Float.NEGATIVE_INFINITY})
    void weightsThatAreNotFiniteStayFloat(float value) {
        Compressed model = conv(Mode.DYNAMIC, 1, w -> w[700] = value);

        assertArrayEquals(model.before(), model.after());
        assertTrue(model.warnings().getFirst().contains("stay float32: they hold"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aFilterAndItsBiasStayFloatIfEitherIsBeyondFloat16(int operand) {
        Compressed model = conv(Mode.FLOAT16, operand, values -> values[3] = -70000);

        assertArrayEquals(model.before(), model.after());
        assertTrue(model.warnings().getFirst().contains("one reaches 70000.0, and float16 ends at 65504"));
    }

    @Test
    void float16KeepsDivisorsAndWhatWouldVanish() {
        Compressed model = Compressed.of("""
                func.func @f(%x: tensor<200xf32>) {
                  %small = tfl.pseudo_const dense<1.0e-9> : tensor<200xf32>
                  %divisor = tfl.pseudo_const random : tensor<200xf32>
                  %a = tfl.mul(%x, %small)
                  %y = tfl.div(%a, %divisor)
                  return %y
                }
                """, Mode.FLOAT16);

        assertArrayEquals(model.before(), model.after());
    }

    @Test
    void aHalvedBiasMayAlsoFeedOtherOps() {
        Compressed model = Compressed.of("""
                func.func @f(%x: tensor<1x3x3x4xf32>) {
                  %w = tfl.pseudo_const random : tensor<128x1x1x4xf32>
                  %b = tfl.pseudo_const random : tensor<128xf32>
                  %c = tfl.conv_2d(%x, %w, %b) {padding = "SAME"}
                  %y = tfl.mul(%c, %b)
                  return %y
                }
                """, Mode.FLOAT16);

        model.assertFaithful(60);
    }

    @Test
    void shortRowsGetScalesOnlyIfTheyDifferMuch() {
        float[] peaks = new float[100];
        Arrays.fill(peaks, 1);
        assertFalse(Tables.deserveScales(peaks, 64));
        peaks[7] = 50;
        assertTrue(Tables.deserveScales(peaks, 64));
    }

    @ParameterizedTest
    @EnumSource(names = {"DYNAMIC", "INT4"})
    void weightsThatWereRoundedEarlierKeepTheirIntegers(Mode mode) {
        IrModule module = Compressed.RULES.parse(CONV);
        Map<Operation, QuantizedType> planned =
                new CompressWeights(Settings.of(mode)).plannedTypes(module, PassContext.checked());
        Operation conv = planned.keySet().iterator().next();
        Tensor steps = WeightGrid.nearest(
                Objects.requireNonNull(conv.operand(1).constant()), Objects.requireNonNull(planned.get(conv)));
        conv.setOperand(1, new Builder(Tfl.CONST, conv).call(TflQuantization.DEQUANTIZE, steps));

        assertArrayEquals(
                Compressed.of(CONV, mode).after(),
                Compressed.of(module, Settings.of(mode)).after());
    }

    @Test
    void packedWeightsAreReadBack() {
        Compressed model = Compressed.of(
                CONV.replace("8x3x3x16", "7x3x3x17").replace("5x16", "5x17").replace("<8x", "<7x"), Mode.INT4);
        IrModule read = TfliteReader.read(MemorySegment.ofArray(model.after()));

        Operation conv = read.walk().stream()
                .filter(op -> op.is(TflNn.CONV_2D))
                .findFirst()
                .orElseThrow();
        assertArrayEquals(
                model.all(TflNn.CONV_2D).getFirst().operand(1).constantInts(),
                conv.operand(1).constantInts());
        assertTrue(model.after().length < model.before().length / 3);
    }

    @Test
    void eachOpFollowsItsOwnMode() {
        IrModule module = Compressed.RULES.parse("""
                func.func @f(%ids: tensor<4xi32>) {
                  %table = tfl.pseudo_const random : tensor<32x64xf32>
                  %w = tfl.pseudo_const random : tensor<32x64xf32>
                  %n = tfl.no_value
                  %e = tfl.gather(%table, %ids)
                  %y = tfl.fully_connected(%e, %w, %n)
                  return %y
                }
                """);
        Recipe recipe = new Recipe(Mode.DYNAMIC, List.of(new Recipe.Entry(op -> op.is(TflArray.GATHER), Mode.FLOAT)));
        Compressed model = Compressed.of(module, Settings.of(Mode.DYNAMIC).with(recipe));

        assertEquals(DType.F32, model.all(TflArray.GATHER).getFirst().operand(0).dtype());
        assertEquals(
                DType.I8, model.all(TflNn.FULLY_CONNECTED).getFirst().operand(1).dtype());
    }
}
