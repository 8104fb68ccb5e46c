package dev.tenon.quantize.integer;

import static dev.tenon.ir.Tensor.ints;
import static dev.tenon.quantize.integer.Net.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.integer.Net.Quantized;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.util.HashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which ops become integer, and how they meet their neighbours. */
class MakeIntegerTest {
    private static final Settings STRICT = new Settings(Recipe.of(Mode.INT8), false, DType.F32, DType.F32, true);

    private final Net net = new Net();

    private Value layer(Value x) {
        return net.dense(x, net.w(8, 8));
    }

    private Value concat(Input... parts) {
        return net.op(TflArray.CONCATENATION, parts).set(ArrayAttrs.AXIS, 1).value();
    }

    @Test
    void operandsThatOnlyAJoinReadsAreProducedInItsType() {
        Value x = net.x(4, 8);
        net.returning(concat(layer(x), net.call(TflMath.MUL, layer(x), number(20))));
        assertThat(net.quantize(Mode.INT8).assertDecibels(33).all(TflQuantization.QUANTIZE))
                .hasSize(1);
    }

    @Test
    void aNarrowOperandWithOtherReadersIsRequantized() {
        Value x = net.x(4, 8);
        Value narrow = layer(x);
        net.returning(concat(narrow, net.call(TflMath.MUL, layer(x), number(100))), layer(narrow));
        assertThat(net.quantize(Mode.INT8).assertDecibels(33).all(TflQuantization.QUANTIZE))
                .hasSize(2);
    }

    @Test
    void aSliceOfAWideTensorDoesNotCoarsenWhatItJoins() {
        Value wide = net.given(Tensor.ofFloats(Shape.of(1, 2), 0, 1000));
        net.returning(concat(net.call(TflArray.SLICE, wide, ints(0, 0), ints(1, 1)), net.x(1, 30)));
        net.quantize(Mode.INT8).assertDecibels(40);
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void fixedTypesSurviveAJoin(Mode mode) {
        Value x = net.x(4, 8);
        Value probability = net.call(TflMath.LOGISTIC, x);
        net.returning(
                concat(probability, net.call(TflMath.TANH, x), x), concat(probability, net.call(TflNn.SOFTMAX, x)));
        Operation alike = net.quantize(mode)
                .assertDecibels(35)
                .all(TflArray.CONCATENATION)
                .getLast();
        assertThat(alike.operands()).noneMatch(part -> part.producer(TflQuantization.QUANTIZE) != null);
    }

    @Test
    void aBoundOutOfReachDoesNotWidenTheRange() {
        net.returning(net.call(TflMath.MINIMUM, net.x(40), number(1e9)));
        net.quantize(Mode.INT8).assertDecibels(40);
    }

    @Test
    void widthsAndFloatMixOpByOp() {
        Value wide = net.call(TflMath.TANH, layer(net.x(4, 8)));
        net.returning(layer(net.call(TflMath.ABS, layer(wide))));
        Recipe recipe = Recipe.of(Mode.INT8)
                .with(List.of(new Selector("tanh")), Mode.INT16X8)
                .with(List.of(new Selector("abs")), Mode.FLOAT);
        Quantized quantized = net.quantize(STRICT.with(recipe)).assertDecibels(28);
        // No kernel requantizes from 8 bits to 16.
        assertThat(String.join(" ", quantized.operators()))
                .isEqualTo("quantize fully_connected dequantize quantize tanh quantize fully_connected"
                        + " dequantize abs quantize fully_connected dequantize");
    }

    @ParameterizedTest
    @CsvSource({
        "INT8,I8,I8",
        "INT8,U8,U8",
        "INT8,F32,U8",
        "INT8,I16,I16",
        "INT16X8,I16,I16",
        "INT16X8,U8,U8",
        "INT16X8,I8,F32"
    })
    void inputsAndOutputsHaveTheAskedTypes(Mode mode, DType input, DType output) {
        Value x = net.x(4, 8);
        Value y = layer(x);
        net.returning(y, net.call(TflMath.SIN, x), net.constant(net.w(30)), net.flags(2), net.x(30));
        Quantized quantized = net.quantize(new Settings(Recipe.of(mode), false, input, output, false))
                .assertDecibels(35);
        Func main = quantized.module().entryPoints().getFirst();
        assertThat(main.arguments()).map(Value::dtype).containsExactly(input, DType.BOOL, input);
        assertThat(main.results()).map(Value::dtype).containsExactly(output, output, output, DType.BOOL, output);
    }

    @Test
    void integerInputsAndOutputsNeedNoConversion() {
        net.returning(layer(net.x(4, 8)));
        Settings settings = new Settings(Recipe.of(Mode.INT8), false, DType.I8, DType.I8, true);
        assertThat(net.quantize(settings).operators()).containsExactly("fully_connected");
    }

    @Test
    void sizesMayBeUnknown() {
        Value x =
                net.input(TensorType.of(DType.F32, -1, 8), seed -> Tensors.random(seed, DType.F32, 1 + seed / 100, 8));
        Value y = layer(x);
        Value ones = net.call(
                TflArray.FILL, net.op(TflArray.SHAPE, y).element(DType.I32).value(), number(1));
        net.returning(concat(y, ones));
        assertThat(net.quantize(Mode.INT8).assertDecibels(35).floatOps()).isEmpty();
    }

    @Test
    void aSignatureWithoutSamplesStaysFloat() {
        net.returning(layer(net.x(4, 8)));
        Operation other = net.module.entryPoints().getFirst().op().copy(new HashMap<>());
        other.set(Builtin.SYM_NAME, "other");
        net.module.body().append(other);
        Quantized quantized = net.quantize(Mode.INT8).assertDecibels(35);
        assertThat(quantized.reasons()).containsExactly("no sample gave an operand a finite range");
        assertThatThrownBy(() -> net.quantize(new Settings(Recipe.of(Mode.INT8), false, DType.I8, DType.F32, false)))
                .hasMessageContaining("input \"input_0\" cannot be stored as integers");
    }

    @Test
    void anOpWithoutAKernelStaysFloatUnlessThatIsForbidden() {
        net.returning(layer(net.call(TflMath.SIN, layer(net.x(4, 8)))));
        assertThat(net.quantize(Mode.INT8).assertDecibels(28).reasons()).containsExactly("it has no int8 kernel");
        assertThatThrownBy(() -> net.quantize(STRICT))
                .hasMessageContainingAll("1 op cannot compute on integers", "tfl.sin", "it has no int8 kernel");
    }

    @Test
    void anInfiniteConstantKeepsItsOpFloat() {
        Value padded = net.call(
                TflArray.PADV2, layer(net.x(4, 8)), ints(0, 0, 1, 1).reshape(2, 2), number(Double.NEGATIVE_INFINITY));
        net.returning(net.call(TflMath.REDUCE_MAX, padded, ints(1)));
        assertThat(net.quantize(Mode.INT8).assertDecibels(35).reasons())
                .containsExactly("a constant operand is not finite", "no sample gave an operand a finite range");
    }

    @Test
    void anIslandThatSavesNothingStaysFloat() {
        Value moved = net.call(TflArray.TRANSPOSE, net.call(TflMath.SIN, net.x(4, 8)), ints(1, 0));
        net.returning(net.call(TflMath.ABS, net.call(TflMath.COS, moved)));
        assertThat(net.quantize(Mode.INT8).operators()).containsExactly("sin", "transpose", "cos", "abs");
    }

    @Test
    void identifiersInAFloatInputStayExact() {
        Value row = net.given(Tensor.ofFloats(Shape.of(1, 9), 777, 9, -80, 70, 600, 5, 40, -300, 200));
        Value scaled = net.call(TflMath.ADD, net.call(TflArray.SLICE, row, ints(0, 0), ints(1, 1)), number(1));
        net.returning(
                net.call(
                        TflArray.GATHER,
                        net.w(1000, 16),
                        net.op(TflMath.CAST, scaled).element(DType.I32).value()),
                layer(net.call(TflArray.SLICE, row, ints(0, 1), ints(1, 8))));
        Quantized quantized = net.quantize(Mode.INT8).assertDecibels(30);
        assertThat(quantized.floatOps())
                .map(each -> each.op().def().shortName())
                .containsExactly("slice", "add", "cast");
    }

    @Test
    void aCastAfterWeightsKeepsNothingElseFloat() {
        Value pixels = net.call(TflMath.MUL, layer(net.x(4, 8)), number(50));
        net.returning(net.op(TflMath.CAST, pixels).element(DType.I32).value());
        assertThat(net.quantize(Mode.INT8).assertDecibels(33).floatOps()).hasSize(1);
    }

    @Test
    void arithmeticOnSizesStaysFloat() {
        Value x = net.input(TensorType.of(DType.F32, -1), seed -> Tensors.random(seed, DType.F32, 30));
        Value size = net.op(
                        TflMath.CAST,
                        net.op(TflArray.SHAPE, x).element(DType.I32).value())
                .element(DType.F32)
                .value();
        net.returning(net.call(TflMath.MUL, x, net.call(TflMath.RSQRT, size)));
        assertThat(net.quantize(Mode.INT8).assertDecibels(40).reasons()).anyMatch(reason -> reason.contains("sizes"));
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void whatALogarithmReadsIsNotRoundedToZero(Mode mode) {
        net.returning(net.call(TflMath.LOG, net.call(TflNn.SOFTMAX, layer(net.between(-4, 4, 4, 8)))));
        Quantized quantized = net.quantize(mode).assertDecibels(35);
        assertThat(quantized.floatOps())
                .map(each -> each.op().def().shortName())
                .containsExactly("softmax", "log");
    }

    @Test
    void rsqrtSurvivesAnOperandThatRoundsBelowZero() {
        net.returning(net.call(TflMath.RSQRT, net.between(0.5, 4, 2)));
        byte[] file = TfliteWriter.of(net.quantize(Mode.INT16X8).module()).toByteArray();
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            float[] results = interpreter
                    .run(List.of(Tensor.ofFloats(Shape.of(2), -0.001f, 1)))
                    .getFirst()
                    .floats();
            assertThat(results[0]).isGreaterThan(results[1]);
        }
    }

    static Stream<Arguments> limits() {
        return Stream.of(
                limit(Limit.TERMS, Mode.INT16X8, n -> n.call(TflMath.MEAN, n.between(0.99, 1, 70_000), ints(0))),
                limit(Limit.MODERATE_INPUT, Mode.INT16X8, n -> n.call(TflMath.TANH, n.between(-1e6, 1e6, 30))),
                limit(Limit.RESULT_FITS, Mode.INT8, n -> n.call(TflNn.LOG_SOFTMAX, n.between(-20, 20, 2, 9))),
                limit(Limit.COARSE_INPUT, Mode.INT8, n -> n.call(TflMath.LESS, n.between(0, 1e-3, 30), number(5e-4))),
                limit(
                        Limit.CONSTANT_BIAS,
                        Mode.INT8,
                        n -> n.call(TflNn.FULLY_CONNECTED, n.x(2, 8), n.w(3, 8), n.x(3))));
    }

    private static Arguments limit(Limit limit, Mode mode, Function<Net, Value> body) {
        return Arguments.of(limit, mode, body);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("limits")
    void anOpBeyondItsKernelsLimitStaysFloat(Limit limit, Mode mode, Function<Net, Value> body) {
        net.returning(body.apply(net));
        assertThat(net.quantize(mode).assertDecibels(80).reasons())
                .singleElement()
                .asString()
                .endsWith(limit.condition);
    }
}
