package dev.tenon.lowering.raise.math;

import static dev.tenon.lowering.Raisings.assertEvaluates;
import static dev.tenon.lowering.Raisings.assertRaises;
import static dev.tenon.lowering.Raisings.assertRefuses;
import static dev.tenon.lowering.math.Cases.spanning;
import static dev.tenon.lowering.math.Cases.vector;
import static dev.tenon.lowering.raise.math.Programs.each;
import static dev.tenon.lowering.raise.math.Programs.longs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ElementOpsTest {
    private static final double INFINITY = Double.POSITIVE_INFINITY;
    private static final String COMPARISONS = Stream.of(HloEnum.Direction.values())
            .map(direction -> "compare " + direction + ", %x, %y\n")
            .collect(Collectors.joining());

    @Test
    void functionsOfFloats() {
        assertRaises(Programs.of(
                "2x8",
                DType.F32,
                each(
                                "abs negate sign floor ceil round_nearest_even exponential exponential_minus_one"
                                        + " log_plus_one logistic sine cosine tan tanh cbrt real imag chlo.tan chlo.asin chlo.acos chlo.atan"
                                        + " chlo.sinh chlo.cosh chlo.asinh chlo.atanh chlo.erf chlo.erfc chlo.erf_inv",
                                "%x")
                        + each("add subtract multiply divide remainder maximum minimum atan2", "%x, %y")
                        + "%p = add %x, #2.0\npower %p, %y\nclamp #-0.5, %x, %y\n"
                        + each("sqrt rsqrt log chlo.acosh chlo.lgamma chlo.digamma", "%p")
                        + COMPARISONS));
    }

    @Test
    void square() {
        String twin = Programs.of("4", DType.F32, "multiply %x, %x");
        Raisings.assertRaisesLike(
                Programs.of("4", DType.F32, "chlo.square %x"),
                twin,
                List.of(List.of(vector(DType.F32, 1, -2, 0, 0.5))));
    }

    @Test
    void floatsAtTheEdges() {
        assertRaises(
                Programs.of(
                        "8",
                        DType.F32,
                        COMPARISONS.replace("%y", "%y, TOTALORDER") + COMPARISONS
                                + "is_finite %x : (T) -> B\n"
                                + each("chlo.is_inf chlo.is_pos_inf chlo.is_neg_inf", "%x : T -> B")
                                + "%n = chlo.next_after %x, %y\n%nan = compare NE, %n, %n\n%m = select %nan, #0.0, %n\n"
                                + "bitcast_convert %m : (T) -> tensor<8xi32>"),
                vector(DType.F32, -0.0, Double.NaN, INFINITY, -INFINITY, -2, 1, 0, 3),
                vector(DType.F32, 0, INFINITY, 1, -1, -3, Double.NaN, -1, 4));
    }

    @Test
    void tiesRoundAwayFromZero() {
        assertRaises(
                Programs.of("6", DType.F32, "%r = round_nearest_afz %x\nconvert %r : (T) -> tensor<6xi32>"),
                vector(DType.F32, 0.5, -2.5, Math.nextDown(0.5f), 8388609, -0.2, 1.5));
    }

    @Test
    void inverseErfHoldsUpToItsPoles() {
        assertRaises(
                Programs.of("6", DType.F32, "chlo.erf_inv %x"),
                vector(DType.F32, -1, 1, Math.nextDown(1f), -0.9999, 0.99, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"e5m10", "e8m7", "e4m23", "e8m0"})
    void precisionIsReducedToTheBit(String format) {
        assertRaises(
                Programs.of(
                        "8",
                        DType.F32,
                        "%r = reduce_precision %x, format = " + format + "\nbitcast_convert %r : (T) -> tensor<8xi32>"),
                vector(DType.F32, 1.00048828125, 1.00146484375, -65520, 65519, 3e-5, -0.3, Double.NaN, INFINITY));
    }

    @ParameterizedTest
    @EnumSource(names = {"I8", "U8", "I16", "I32", "U32"})
    void integers(DType type) {
        assertRaises(
                Programs.of(
                        "16",
                        type,
                        each("add subtract multiply divide remainder maximum minimum and or xor", "%x, %y")
                                + each("negate not popcnt count_leading_zeros", "%x")
                                + (type.isSigned() ? each("abs sign", "%x") : "")
                                + "and #15, %x\ndivide %x, #0\nremainder %x, #0\n%less = compare LT, %x, %y\nselect %less, %x, %y\n"
                                + COMPARISONS),
                spanning(1, type, 16),
                spanning(2, type, 16));
    }

    @ParameterizedTest
    @EnumSource(names = {"I8", "U16", "I32", "U32"})
    void shiftsOutOfRangeLoseAllBits(DType type) {
        String shifts = "shift_left shift_right_arithmetic shift_right_logical";
        assertRaises(
                Programs.of("10", type, each(shifts, "%x, %y") + each(shifts, "%x, #3") + each(shifts, "%x, #32")),
                spanning(3, type, 10),
                longs(type, 0, 1, 7, 8, 15, 16, 31, 32, -1, 100));
    }

    @Test
    void integerDivisionAndPowersAtTheEdges() {
        assertRaises(
                Programs.of("8", DType.I32, each("divide remainder power", "%x, %y") + "power %x, #3"),
                longs(DType.I32, 7, -7, 1, -2, -1, 2, 0, -3),
                longs(DType.I32, 0, 2, -5, -3, 2, -1, 0, 3));
    }

    /** The XLA of the tests departs from the specification in these. */
    @Test
    void followsTheSpecificationWhereXlaDoesNot() {
        Raisings.assertRaisesLike(
                Programs.of("2", DType.I32, "power #-1, %x"),
                Programs.of("2", DType.I32, "%n = negate %x\npower #-1, %n"),
                List.of(List.of(longs(DType.I32, -3, -2))));
        Raisings.assertRaisesLike(
                Programs.of("2", DType.BOOL, "add %x, %y"),
                Programs.of("2", DType.BOOL, "or %x, %y"),
                List.of(List.of(longs(DType.BOOL, 1, 0), longs(DType.BOOL, 1, 0))));
    }

    @Test
    void unsigned64BitIntegers() {
        assertRaises(
                Programs.of(
                        "8",
                        DType.U64,
                        each("add subtract multiply", "%x, %y") + COMPARISONS
                                + "%low = convert %x : (T) -> tensor<8xui32>\nconvert %low : (tensor<8xui32>) -> T"),
                spanning(1, DType.U64, 8),
                spanning(2, DType.U64, 8));
    }

    @ParameterizedTest
    @EnumSource(names = {"I64", "U64"})
    void bitsOfLongs(DType type) {
        String shifts = "shift_left shift_right_arithmetic shift_right_logical";
        String body = each("and or xor shift_left", "%x, %y") + each("not popcnt count_leading_zeros", "%x")
                + "and #255, %x\n" + each(shifts, "%x, #1") + each(shifts, "%x, #32") + each(shifts, "%x, #62");
        assertRaises(Programs.of("8", type, body), spanning(1, type, 8), spanning(2, type, 8));
        assertRefuses(Programs.of("8", type, "shift_right_logical %x, %y"), "only by constants");
    }

    @Test
    void bitsOfTensorsOfHighRank() {
        assertRaises(Programs.of("2x1x2x2x3", DType.I32, each("and or", "%x, %y")));
    }

    @Test
    void booleans() {
        assertRaises(
                Programs.of(
                        "4",
                        DType.BOOL,
                        each("multiply maximum minimum and or xor", "%x, %y") + "not %x\n" + COMPARISONS),
                longs(DType.BOOL, 0, 0, 1, 1),
                longs(DType.BOOL, 0, 1, 0, 1));
    }

    @Test
    void floatsSaturateInNarrowIntegers() {
        assertRaises(
                Programs.of(
                        "6",
                        DType.F32,
                        Stream.of("ui8", "i8", "i16", "ui32", "i32", "i1", "f16")
                                .map(type -> "convert %x : (T) -> tensor<6x" + type + ">\n")
                                .collect(Collectors.joining())),
                vector(DType.F32, -1.5, 300.7, -40000, 0, 0.4, 127.9));
    }

    @Test
    void floatsSaturateInWideIntegers() {
        assertRaises(
                Programs.of(
                        "8",
                        DType.F32,
                        Stream.of("i32", "ui32", "i64")
                                .map(type -> "convert %x : (T) -> tensor<8x" + type + ">\n")
                                .collect(Collectors.joining())),
                vector(DType.F32, INFINITY, -INFINITY, 0x1p31, 0x1p32, 0x1p63, -1e19, Math.nextDown(0x1p32f), -7.9));
    }

    @ParameterizedTest
    @CsvSource({"255.0, 3", "256.0, 5"})
    void whatIsClippedNeedsNoSaturation(String bound, int ops) {
        String body = "%c = clamp #0.0, %x, #" + bound + "\nconvert %c : (T) -> tensor<3xui8>";
        assertThat(assertRaises(Programs.of("3", DType.F32, body), vector(DType.F32, -3, 7.5, 300))
                        .ops())
                .hasSize(ops);
    }

    @Test
    void complexNumbers() {
        assertRaises(Programs.of("6", DType.F32, """
                %z = complex %x, %y : tensor<6xcomplex<f32>>
                %w = chlo.conj %z : tensor<6xcomplex<f32>> -> tensor<6xcomplex<f32>>
                %q = divide %z, %w : tensor<6xcomplex<f32>>
                compare NE, %z, %w : (tensor<6xcomplex<f32>>, tensor<6xcomplex<f32>>) -> B
                """ + each("real imag abs", "%q : (tensor<6xcomplex<f32>>) -> T")));
    }

    @Test
    void evaluatesWhatTfliteLacks() {
        assertEvaluates(Programs.of(
                "8",
                DType.C128,
                each(
                                "sign sqrt rsqrt exponential exponential_minus_one log log_plus_one logistic sine cosine tanh chlo.tan"
                                        + " chlo.sinh chlo.cosh chlo.asin chlo.acos chlo.atan chlo.asinh chlo.acosh chlo.atanh",
                                "%x")
                        + each("divide power atan2", "%x, %y")));
        assertEvaluates(
                Programs.of(
                        "5",
                        DType.F64,
                        each("chlo.zeta chlo.polygamma", "%x, %y")
                                + each("chlo.lgamma chlo.digamma chlo.bessel_i1e", "%y")),
                vector(DType.F64, 2, 3, 4, 2, 5),
                vector(DType.F64, 0.7, -1.5, 30, -0.6, 2));
    }

    @Test
    void refusesWhatTfliteLacks() {
        assertRefuses(Programs.of("4", DType.F32, "chlo.bessel_i1e %x"), "chlo.bessel_i1e");
        assertRefuses(Programs.of("4", DType.F64, "cbrt %x"), "no arithmetic on f64");
        assertRefuses(Programs.of("4", DType.I8, "add %x, %y").replace("xi8", "xi4"), "no arithmetic on i4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            F32  | and %x, %y                                  | it takes booleans or signed integers or unsigned integers, not f32
            U8   | abs %x                                      | not ui8
            I32  | compare LT, %x, %y, FLOAT                   | i32 cannot be compared as FLOAT
            F32  | add %x, %y : (T, T) -> tensor<5xf32>        | but is declared as tensor<5xf32>
            F32  | select %x, %x, %y : (T, T, T) -> T          | the condition must be boolean
            F32  | reduce_precision %x, format = e0m3          | exponent_bits must be at least 1
            F32  | bitcast_convert %x : (T) -> tensor<f64>     | the last dimension is 4, but the ratio of the widths is 2
            """)
    void invalidOpsAreRejected(DType type, String op, String reason) {
        assertRefuses(Programs.of("4", type, op), reason);
    }
}
