package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.lowering.Conversions;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ElementWiseTest {
    private static final String NUMBERS = "F32 F16 I8 I16 I32 I64 U8 U16 U32";

    private final TestGraph g = new TestGraph();

    static List<Arguments> unaryOps() {
        return Cases.opsByType(
                "Abs Neg Sign Square Relu Relu6: F32 I8 I16 I32 I64",
                "Floor Ceil Round Rint Exp Sin Cos Tanh Sigmoid Elu LeakyRelu Reciprocal Inv: F32",
                "Relu Invert: U8",
                "Invert: I8 I32 I64 U16 U32",
                "ZerosLike OnesLike: F32 I32 I64 U8 BOOL",
                "LogicalNot: BOOL",
                "Real Imag ComplexAbs Angle: C64");
    }

    @ParameterizedTest
    @MethodSource("unaryOps")
    void unary(String op, DType type) {
        assertConverts(g, Map.of("x", Cases.spanning(1, type, 3, 11)), g.op(op, g.input("x", type, -1, 11)));
    }

    static List<Arguments> binaryOps() {
        return Cases.opsByType(
                "AddV2 Sub Mul Maximum Minimum Equal NotEqual Less LessEqual Greater GreaterEqual: " + NUMBERS,
                "Add SquaredDifference: F32 I32 I64",
                "Mul: C64",
                "RealDiv Atan2: F32",
                "BitwiseXor BitwiseAnd BitwiseOr: I8 I16 I32 U8 U16",
                "BitwiseXor: U32",
                "LogicalAnd LogicalOr Equal NotEqual: BOOL");
    }

    @ParameterizedTest
    @MethodSource("binaryOps")
    void binary(String op, DType type) {
        var y = g.op(op, g.input("a", type, 2, 1, 9), g.input("b", type, 3, 1));
        assertConverts(g, Map.of("a", Cases.spanning(1, type, 2, 1, 9), "b", Cases.spanning(2, type, 3, 1)), y);
    }

    static List<Arguments> divisions() {
        return Cases.opsByType(
                "Div FloorDiv FloorMod TruncateDiv: F32 I8 I16 I32 I64 U8 U16 U32", "Mod TruncateMod: F32 I32 I64");
    }

    @ParameterizedTest
    @MethodSource("divisions")
    void divisionRoundsAsTensorFlowDoes(String op, DType type) {
        Tensor divisors =
                type.isUnsigned() ? Cases.vector(type, 1, 2, 3, 7, 100) : Cases.vector(type, 1, -2, 3, -7, 100);
        var y = g.op(op, g.input("a", type, 40, 1), g.input("b", type, 5));
        assertConverts(g, Map.of("a", Cases.spanning(1, type, 40, 1), "b", divisors), y);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Div", "FloorDiv", "Mod"})
    void longDivisionIsExactAtTheEndsOfTheRange(String op) {
        long[] dividends = {Long.MIN_VALUE, Long.MAX_VALUE, 0, -1, 1, (1L << 53) + 1, -(1L << 40) - 1};
        long[] divisors = {1, 2, 3, -3, (1L << 24) + 1, -(1L << 45) + 7, (1L << 61) - 1};
        var y = g.op(op, g.input("a", DType.I64, 7, 1), g.input("b", DType.I64, 7));
        assertConverts(
                g,
                Map.of(
                        "a",
                        Tensor.ofLongs(DType.I64, Shape.of(7, 1), dividends),
                        "b",
                        Tensor.ofLongs(DType.I64, Shape.of(7), divisors)),
                y);
    }

    @ParameterizedTest
    @CsvSource({"0.1, floor", "2, floor_div"})
    void floatQuotientIsRoundedBeforeItsFloor(float divisor, String last) {
        var y = g.op("FloorDiv", g.input("x", DType.F32, 4), divisor);
        assertThat(assertConverts(g, Map.of("x", Cases.vector(DType.F32, 1, 0.5, -3, 6)), y)
                        .ops())
                .endsWith(last);
    }

    @Test
    void floatDivisorMayBeAnythingAtRunTime() {
        var quotient = g.op("FloorDiv", g.input("x", DType.F32, 3), g.input("y", DType.F32, 3));
        var feeds = Map.of("x", Cases.vector(DType.F32, 1, 1, -3), "y", Cases.vector(DType.F32, 0.1, 0, 2));
        assertConverts(g, feeds, g.op("Minimum", quotient, 100f));
    }

    @Test
    void tiesRoundToEven() {
        var y = g.op("Round", g.input("x", DType.F32, 7));
        assertConverts(g, Map.of("x", Cases.vector(DType.F32, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 3.5)), y);
    }

    @Test
    void rootsAndLogarithms() {
        var x = g.input("x", DType.F32, 5);
        assertConverts(
                g,
                Map.of("x", Cases.vector(DType.F32, 0.01, 0.5, 1, 2, 90)),
                g.op("Sqrt", x),
                g.op("Rsqrt", x),
                g.op("Log", x),
                g.op("Pow", 1.1f, x),
                g.op("Pow", x, -1.5f));
    }

    @Test
    void rootOfZero() {
        assertConverts(g, Map.of("x", Cases.vector(DType.F32, 0, 4)), g.op("Sqrt", g.input("x", DType.F32, 2)));
    }

    @ParameterizedTest
    @CsvSource({"I32, 0", "I32, 3", "I64, 0", "I64, 1", "I64, 13"})
    void integerPower(DType type, int exponent) {
        assertConverts(g, g.op("Pow", g.input("x", type, -1, 4), Tensor.scalar(type, exponent)));
    }

    @ParameterizedTest
    @ValueSource(floats = {0, -0.5f, 0.3f, 1, 2.5f})
    void leakyReluTakesAnySlope(float alpha) {
        assertConverts(g, g.op("LeakyRelu", g.input("x", DType.F32, 9)).attr("alpha", alpha));
    }

    static List<Arguments> shifts() {
        return Cases.opsByType("LeftShift RightShift: I8 I16 I32 U8 U16 U32", "LeftShift: I64");
    }

    @ParameterizedTest
    @MethodSource("shifts")
    void shift(String op, DType type) {
        var y = g.op(op, g.input("x", type, 6, 1), g.input("n", type, 4));
        assertConverts(
                g,
                Map.of("x", Cases.spanning(1, type, 6, 1), "n", Cases.vector(type, 0, 1, 5, 8 * type.bytes() - 1)),
                y);
    }

    @Test
    void maskOfLowBitsIsARemainder() {
        var y = g.op("BitwiseAnd", g.input("x", DType.I32, 20), 255);
        assertThat(assertConverts(g, Map.of("x", Cases.spanning(1, DType.I32, 20)), y)
                        .ops())
                .containsExactly("floor_mod");
    }

    @ParameterizedTest
    @CsvSource({
        "AddV2, 2 2 1 1 2 3 2, 2 3 2 3 1",
        "Sub, 2 1 2 3 1 2, 3 1 1 2 2",
        "Mul, 2 1 2 3 1 2, 3 1 1 2 2",
        "Mul, 2 1 2 3 1 2 2, 2 1 2 3 1 2 2",
        "RealDiv, 2 1 3 1 2, 3 1 2 1",
        "RealDiv, 2 2 1 3 1 2, 3 1 2 1",
        "Maximum, 2 1 3 1 2, 3 1 2 1",
        "Minimum, 2 2 1 3 1 2, ''",
        "Less, 2 1 3 1 2, 3 1 2 1",
        "Less, 2 2 3 2 2, 2 2 3 2 2",
        "Greater, -1 2 3 -1 2, ''",
        "SquaredDifference, -1 2 3 2 2, -1 1 1 1 2",
        "AddV2, -1 2 1 1 1 2 2, -1 2 2 1",
        "Atan2, -1 3, -1 1",
        "Atan2, -1 3, ''",
        "AddV2, '', ''",
        "Mul, 0 3, 3"
    })
    void broadcastsAtAnyRank(String op, String a, String b) {
        assertConverts(g, g.op(op, g.input("a", DType.F32, Cases.longs(a)), g.input("b", DType.F32, Cases.longs(b))));
    }

    @Test
    void varianceOfGroupsNeedsNoExplicitBroadcast() {
        var y = g.op(
                "SquaredDifference", g.input("x", DType.F32, -1, 3, 4, 2, 3), g.input("m", DType.F32, -1, 1, 1, 2, 1));
        assertThat(assertConverts(g, y).ops()).containsExactly("sub", "square");
    }

    @Test
    void constantDivisorNeedsNoGuard() {
        var y = g.op("DivNoNan", g.input("x", DType.F32, 2, 3), 3f);
        assertThat(assertConverts(g, y).ops()).containsExactly("div");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Atan2", "Less"})
    void equalUnknownSizesMayStillBroadcast(String op) {
        var y = g.op(op, g.input("a", DType.F32, -1, 2, 2, 2, 3), g.input("b", DType.F32, -1, 2, 2, 2, 3));
        assertConverts(
                g,
                Map.of(
                        "a",
                        Tensors.random(1, DType.F32, 1, 2, 2, 2, 3),
                        "b",
                        Tensors.random(2, DType.F32, 4, 2, 2, 2, 3)),
                y);
    }

    @ParameterizedTest
    @CsvSource({
        "Select, F32, 3 4, 3 4, 3 4", "Select, I32, 3, 3 3, 3 3", "Select, I64, '', 2 3, 2 3",
                "Select, F32, -1, -1 2, -1 2",
        "Select, F16, 3, 3 2, 3 2", "SelectV2, F32, 3, 3 3, 3 3", "SelectV2, BOOL, 3 1, '', 2 1 4",
                "SelectV2, U8, -1 1, 4, ''",
        "SelectV2, I8, 1, 1 1, ''", "SelectV2, U32, 4, 4, 4", "SelectV2, U16, 4, 4, ''",
                "SelectV2, I16, 2 1 2 1 2, 3 1, 2",
        "SelectV2, F32, 2 1 2 1 2 1, 3 1 2, ''", "SelectV2, F32, -1 1 2 1 2 1, 3 1 2, ''"
    })
    void select(String op, DType type, String condition, String a, String b) {
        assertConverts(
                g,
                g.op(
                        op,
                        g.input("c", DType.BOOL, Cases.longs(condition)),
                        g.input("a", type, Cases.longs(a)),
                        g.input("b", type, Cases.longs(b))));
    }

    @ParameterizedTest
    @CsvSource({"'', true", "2 1, false"})
    void decidedSelectGoesUnlessItBroadcasts(String other, boolean goes) {
        var y = g.op(
                "SelectV2", true, g.op("Exp", g.input("a", DType.F32, 3)), g.input("b", DType.F32, Cases.longs(other)));
        assertThat(assertConverts(g, y).fired("remove-decided-select")).isEqualTo(goes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BOOL", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "F16", "BF16", "F32", "F64"})
    void castsToEveryType(DType from) {
        var x = g.input("x", from, 30);
        GraphValue[] casts = Cases.words("BOOL I8 I16 I32 I64 U8 U16 U32 F16 BF16 F32 F64 C64").stream()
                .map(to -> g.op("Cast", x).attr("DstT", DType.valueOf(to)))
                .toArray(GraphValue[]::new);
        var converted =
                assertConverts(g, Map.of("x", Tensors.uniform(1, from, 0, from == DType.BOOL ? 2 : 100, 30)), casts);
        assertThat(converted.ops()).filteredOn("cast"::equals).hasSize(casts.length - 1);
    }

    @ParameterizedTest
    @CsvSource({"F32, 1", "F32, 2", "F32, 4", "I32, 3", "I64, 3", "I8, 3"})
    void addN(DType type, int count) {
        assertConverts(
                g,
                g.op(
                        "AddN",
                        IntStream.range(0, count)
                                .mapToObj(i -> g.input("x" + i, type, -1, 3))
                                .toList()));
    }

    @ParameterizedTest
    @CsvSource({"F32, ''", "F32, 2 5", "I32, ''", "I64, 2 5"})
    void clip(DType type, String bounds) {
        long[] dims = Cases.longs(bounds);
        assertConverts(
                g,
                g.op("ClipByValue", g.input("x", type, 2, 5), g.input("low", type, dims), g.input("high", type, dims)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"F32", "F64", "I32", "I64"})
    void boundaryBelongsToTheBucketAbove(DType type) {
        var y = g.op("Bucketize", g.input("x", type, 5)).attr("boundaries", List.of(-1f, 0.5f, 2f, 2f));
        assertConverts(g, Map.of("x", Cases.vector(type, -3, -1, 1, 2, 9)), y);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sigmoid", "Tanh", "Elu", "Relu6", "Round", "Floor", "Ceil", "Sign", "Sin", "Cos", "Exp"})
    void holdsFarFromZero(String op) {
        Tensor x = op.equals("Exp")
                ? Cases.vector(DType.F32, -1e9, -200, 0, 1)
                : Cases.vector(DType.F32, -1e9, -200, 200, 1e9);
        assertConverts(g, Map.of("x", x), g.op(op, g.input("x", DType.F32, 4)));
    }

    @Test
    void shapeArithmeticKeepsWhatIsKnown() {
        var x = g.input("x", DType.F32, -1, 6, 4);
        var sizes = g.op("FloorDiv", g.op("Mul", g.op("Shape", x), g.ints(1, 1, 2)), g.ints(1, 2, 1));
        var converted = assertConverts(g, g.op("Reshape", x, sizes));
        assertThat(converted.ops()).containsExactly("reshape");
    }

    @Test
    void divisionByZeroIsLeftToTheRuntime() {
        assertThat(Conversions.convert(g, g.op("FloorDiv", g.ints(4, 4), g.ints(2, 0)))
                        .ops())
                .containsExactly("floor_div");
    }

    @Test
    void comparesStrings() {
        var x = g.input("x", DType.STRING, 9);
        var empty = Tensor.ofStrings(TensorType.of(DType.STRING), List.of(new byte[0]));
        assertConverts(g, g.op("Equal", x, empty), g.op("NotEqual", x, empty));
    }

    @Test
    void shapesThatDoNotBroadcastAreUnequal() {
        var y = g.op("NotEqual", g.input("a", DType.F32, 2), g.input("b", DType.F32, 3))
                .attr("incompatible_shape_error", false);
        assertThat(assertConverts(g, y).ops()).doesNotContain("not_equal");
    }

    @ParameterizedTest
    @CsvSource({
        "-0.6, 0.7, 8, false",
        "-0.6, 0.7, 4, true",
        "0.1, 0.9, 3, false",
        "-0.9, -0.2, 5, true",
        "-1, 1, 2, false"
    })
    void fakeQuant(float min, float max, int bits, boolean narrow) {
        var x = g.input("x", DType.F32, 20, 2);
        GraphNode[] forms = {
            g.op("FakeQuantWithMinMaxArgs", x).attr("min", min).attr("max", max),
            g.op("FakeQuantWithMinMaxVars", x, min, max),
            g.op(
                    "FakeQuantWithMinMaxVarsPerChannel",
                    x,
                    Cases.vector(DType.F32, min, -0.3),
                    Cases.vector(DType.F32, max, 2))
        };
        for (GraphNode form : forms) form.attr("num_bits", bits).attr("narrow_range", narrow);
        assertThat(assertConverts(g, forms).ops().contains("fake_quant")).isEqualTo(!narrow);
    }

    @Test
    void weightsBetweenTwoLevelsAreFoldedAsTensorFlowRoundsThem() {
        float min = -1.396613f, max = 1.0347263f, step = (max - min) / 254;
        float[] edges = new float[1000];
        for (int i = 0; i < edges.length; i++) {
            float edge = (Math.floorDiv(i, 5) - 99.5f) * step;
            edges[i] = edge + (i % 5 - 2) * Math.ulp(edge);
        }
        var x = g.input("x", DType.F32, edges.length, 1);
        Tensor weights = Tensor.ofFloats(Shape.of(edges.length, 1), edges);
        GraphNode[] forms = {
            g.op("FakeQuantWithMinMaxArgs", weights).attr("min", min).attr("max", max),
            g.op("FakeQuantWithMinMaxVars", weights, min, max),
            g.op(
                    "FakeQuantWithMinMaxVarsPerChannel",
                    weights,
                    Cases.vector(DType.F32, min),
                    Cases.vector(DType.F32, max))
        };
        for (int i = 0; i < forms.length; i++) forms[i] = g.op("AddV2", x, forms[i].attr("narrow_range", true));
        assertConverts(g, forms);
    }

    @ParameterizedTest
    @CsvSource({"Exp, cannot be f64", "Erf, no arithmetic on f64"})
    void doublesAreRefused(String op, String reason) {
        assertRefuses(g, reason, g.op(op, g.input("x", DType.F64, 3)));
    }

    @Test
    void truncatingCastIsRefused() {
        assertRefuses(
                g,
                "it truncates",
                g.op("Cast", g.input("x", DType.F32, 3))
                        .attr("DstT", DType.BF16)
                        .attr("Truncate", true));
    }
}
