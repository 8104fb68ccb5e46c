package dev.tenon.quantize.integer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.integer.OpCases.OpCase;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs every op that can be quantized, in every mode, in the real interpreter. */
class EveryOpTest {
    private static final List<OpCase> CASES = OpCases.all();

    static Stream<Arguments> integerCases() {
        return CASES.stream().flatMap(each -> Stream.of(Mode.INT8, Mode.INT16X8).map(mode -> Arguments.of(each, mode)));
    }

    static Stream<Arguments> everyMode() {
        return CASES.stream()
                .flatMap(each ->
                        EnumSet.complementOf(EnumSet.of(Mode.FLOAT)).stream().map(mode -> Arguments.of(each, mode)));
    }

    static Stream<Arguments> weightedCases() {
        return integerCases().filter(each -> Linear.OPS.contains(((OpCase) each.get()[0]).def()));
    }

    /** Two kinds have tests of their own. */
    @Test
    void everyRowHasACase() {
        assertThat(CASES.stream().map(OpCase::def))
                .hasSameElementsAs(Schemes.ALL.stream()
                        .filter(row -> row.kind() != Scheme.Kind.TRAINED && row.kind() != Scheme.Kind.RECURRENT)
                        .map(Scheme::def)
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("integerCases")
    void isIntegerWhereTheTableSaysAndNearFloat(OpCase each, Mode mode) {
        Net net = each.net();
        Scheme scheme = Schemes.ALL.stream()
                .filter(row -> row.def() == each.def())
                .findFirst()
                .orElseThrow();
        DType storage = mode == Mode.INT8 ? DType.I8 : DType.I16;
        boolean hasKernel = scheme.storages().contains(storage);
        Net.Quantized quantized = net.quantize(new Settings(Recipe.of(mode), false, DType.F32, DType.F32, hasKernel));
        Operation op = quantized.all(each.def()).getLast();
        if (hasKernel) {
            assertThat(quantized.floatOps()).isEmpty();
            assertThat(op.operands())
                    .noneMatch(Types::isFloat)
                    .anyMatch(operand -> operand.element() instanceof QuantizedType && operand.dtype() == storage);
            assertThat(op.results()).noneMatch(Types::isFloat);
        } else {
            assertThat(quantized.reasons()).containsExactly("it has no " + mode + " kernel");
        }
        quantized.assertDecibels(leastDecibels(scheme, mode));
    }

    @ParameterizedTest
    @MethodSource("weightedCases")
    void weightsCanHaveOneScale(OpCase each, Mode mode) {
        Net.Quantized quantized = each.net().quantize(new Settings(Recipe.of(mode), true, DType.F32, DType.F32, true));
        Operation op = quantized.only(each.def());
        assertThat(((QuantizedType) op.operand(Linear.WEIGHTS).element()).scales())
                .hasSize(1);
        quantized.assertDecibels(leastDecibels(Schemes.get(op), mode));
    }

    @ParameterizedTest
    @MethodSource("everyMode")
    void isNearFloatAfterAllOfTheQuantizersSteps(OpCase each, Mode mode) {
        each.net()
                .convert(mode)
                .assertDecibels(
                        switch (mode) {
                            case INT4 -> 17;
                            case INT8 -> 30;
                            case FLOAT16 -> 60;
                            default -> 38;
                        });
    }

    @ParameterizedTest
    @MethodSource("integerCases")
    void isNearFloatWhenReadFromAFile(OpCase each, Mode mode) {
        each.net().convertFile(mode).assertDecibels(mode == Mode.INT8 ? 30 : 38);
    }

    /** TensorFlow's converter writes it so. */
    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8", "DYNAMIC"})
    void aFilesTransposedConvolutionMayHaveNoPlaceForABias(Mode mode) {
        Net net = new Net();
        Value input = net.call(TflMath.RELU, net.dense(net.x(4, 8), net.w(80, 8)));
        Value images = net.call(TflArray.RESHAPE, input, Tensor.ints(1, 4, 5, 16));
        Value result = net.op(
                        TflNn.TRANSPOSE_CONV,
                        Tensor.ints(1, 4, 5, 12),
                        net.w(12, 3, 3, 16),
                        images,
                        net.call(Tfl.NO_VALUE))
                .set(TflNn.PADDING, Padding.SAME)
                .value();
        net.returning(result)
                .convertFile(mode, op -> {
                    if (op.is(TflNn.TRANSPOSE_CONV))
                        op.setOperands(op.operands().subList(0, 3));
                })
                .assertDecibels(30);
    }

    /** One rounding to 8 bits gives about 45 dB, and one to 16 bits about 90. Curves are approximated. */
    private static double leastDecibels(Scheme scheme, Mode mode) {
        if (mode == Mode.INT8) return 33;
        return scheme.kind() == Scheme.Kind.WEIGHTED ? 40 : 65;
    }
}
