package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.BOOL;
import static dev.tenon.ir.DType.C128;
import static dev.tenon.ir.DType.C64;
import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.F64;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.STRING;
import static dev.tenon.ir.DType.U16;
import static dev.tenon.ir.DType.U32;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.ir.Trait.COMMUTATIVE;
import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.kernels.ArgExtremum;
import dev.tenon.kernels.Binary;
import dev.tenon.kernels.Cast;
import dev.tenon.kernels.Combination;
import dev.tenon.kernels.Comparison;
import dev.tenon.kernels.ComplexPart;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.kernels.FilledLike;
import dev.tenon.kernels.Reduction;
import dev.tenon.kernels.Scan;
import dev.tenon.kernels.SegmentReduction;
import dev.tenon.kernels.Select;
import dev.tenon.kernels.Unary;
import java.util.List;

/** Element-wise operators and reductions. A narrow integer type is left out where a kernel reads it as quantized. */
public final class TflMath {
    public static final Attr<Boolean> KEEP_DIMS = Reduction.KEEP_DIMS;
    public static final Attr<Float> ALPHA = Unary.ALPHA;
    public static final Attr<Boolean> APPROXIMATE = Unary.APPROXIMATE;

    /** The schema stores it in 32 bits. */
    public static final Attr<Integer> NUM_BITS = Attr.i32(FakeQuant.NUM_BITS.name());

    public static final TflOp ADD = pure("add", 0, "Sum.", Activation.after(Binary.ADD), COMMUTATIVE)
            .options(11, ACTIVATION, TflQuantization.POT_SCALE_INT16)
            .nonZeroDefaults(TflQuantization.POT_SCALE_INT16)
            .since(1, F32, I32)
            .since(4, I64)
            .since(5, I16)
            .quantizedSince(1, U8, I16)
            .quantizedSince(2, I8)
            .needsVersion(QuantizedVersion.ADD)
            .limit(new BroadcastLimit(6))
            .runtimes("1.5.0", "1.14.0", "2.4.0", "2.6.0", "2.13.0");
    public static final TflOp SUB = pure("sub", 41, "Difference.", Activation.after(Binary.SUB))
            .options(28, ACTIVATION, TflQuantization.POT_SCALE_INT16)
            .nonZeroDefaults(TflQuantization.POT_SCALE_INT16)
            .since(1, F32, I32)
            .since(4, I64)
            .quantizedSince(1, U8, I16)
            .quantizedSince(2, I8)
            .needsVersion(QuantizedVersion.SUB)
            .limit(new BroadcastLimit(6))
            .needsVersion(new BroadcastLimit.Version(3))
            .runtimes("1.6.0", "1.14.0", "2.3.0", "2.4.0", "2.4.0");
    public static final TflOp MUL = pure("mul", 18, "Product.", Activation.after(Binary.MUL), COMMUTATIVE)
            .options(21, ACTIVATION)
            .since(1, F32, I32)
            .since(5, I64)
            .since(6, C64)
            .since(7, I16, U32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(4, I16)
            .needsVersion(QuantizedVersion.MUL)
            .limit(new BroadcastLimit(6))
            .runtimes("1.5.0", "1.14.0", "1.15.0", "2.3.0", "2.6.0", "2.11.0", "2.13.0");
    public static final TflOp DIV = pure(
                    "div", 42, "Quotient; of integers, rounded towards zero.", Activation.after(Binary.DIV))
            .options(29, ACTIVATION)
            .since(1, F32, I32)
            .quantizedSince(1, U8)
            .limit(new BroadcastLimit(5))
            .needsVersion(new BroadcastLimit.Version(2))
            .runtimes("1.6.0", "2.3.0");
    public static final TflOp FLOOR_DIV = pure("floor_div", 90, "Quotient, rounded down.", Binary.FLOOR_DIV)
            .options(65)
            .since(1, I32)
            .since(2, F32)
            .since(3, I8, I16)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0", "2.13.0");
    public static final TflOp FLOOR_MOD = pure("floor_mod", 95, "Remainder with the divisor's sign.", Binary.FLOOR_MOD)
            .options(72)
            .since(1, F32, I32, I64)
            .since(2, I8, I16)
            .limit(new BroadcastLimit(4))
            .runtimes("1.13.0", "2.13.0");
    public static final TflOp POW = pure("pow", 78, "Power.", Binary.POW)
            .options(56)
            .since(1, F32, I32)
            .limit(new BroadcastLimit(4))
            .runtimes("1.10.0");
    public static final TflOp MAXIMUM = pure("maximum", 55, "The larger.", Binary.MAXIMUM, COMMUTATIVE)
            .options(39)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(4, I16)
            .orQuantized()
            .limit(new BroadcastLimit(5))
            .needsVersion(new BroadcastLimit.Version(3))
            .runtimes("1.14.0", "1.14.0", "2.3.0", "2.3.0");
    public static final TflOp MINIMUM = pure("minimum", 57, "The smaller.", Binary.MINIMUM, COMMUTATIVE)
            .options(39)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(4, I16)
            .orQuantized()
            .limit(new BroadcastLimit(5))
            .needsVersion(new BroadcastLimit.Version(3))
            .runtimes("1.14.0", "1.14.0", "2.3.0", "2.3.0");
    public static final TflOp SQUARED_DIFFERENCE = pure(
                    "squared_difference", 99, "(x - y)^2.", Binary.SQUARED_DIFFERENCE, COMMUTATIVE)
            .options(76)
            .since(1, F32, I32)
            .quantizedSince(2, I8)
            .limit(new BroadcastLimit(4))
            .runtimes("1.13.1", "2.5.0");
    public static final TflOp ATAN2 = pure("atan2", 156, "The angle of a point, given y and x.", Binary.ATAN2)
            .options(122)
            .since(1, F32, F64)
            .limit(BroadcastLimit.NONE)
            .runtimes("2.10.0");
    public static final TflOp ADD_N = pure("add_n", 106, "Sum of tensors of one shape.", Combination.SUM)
            .options(82)
            .since(1, F32, I32)
            .limit(MathLimit.SEVERAL_OPERANDS)
            .runtimes("1.14.0");

    public static final TflOp ABS = pure("abs", 101, "Magnitude.", Unary.ABS)
            .options(78)
            .since(1, F32)
            .since(4, I16)
            .since(5, I32)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.13.0", "2.4.0", "2.5.0", "2.6.0", "2.12.0");
    public static final TflOp NEG = pure("neg", 59, "Negation.", Unary.NEG)
            .options(42)
            .since(1, F32, I32, I64)
            .runtimes("1.9.0");
    public static final TflOp SIGN = pure("sign", 158, "-1, 0 or 1.", Unary.SIGN)
            .options(123)
            .since(1, F32, F64)
            .since(2, I32)
            .runtimes("2.11.0", "2.12.0");
    public static final TflOp SQUARE = pure("square", 92, "Square.", Unary.SQUARE)
            .options(66)
            .since(1, F32)
            .runtimes("1.12.0");
    public static final TflOp SQRT =
            pure("sqrt", 75, "Square root.", Unary.SQRT).since(1, F32).runtimes("1.10.0");
    public static final TflOp RSQRT = pure("rsqrt", 76, "1 / sqrt(x).", Unary.RSQRT)
            .since(1, F32)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.10.0", "2.5.0", "2.15.0");
    public static final TflOp EXP = pure("exp", 47, "Exponential.", Unary.EXP)
            .options(33)
            .since(1, F32)
            .quantizedSince(2, I8, I16)
            .runtimes("1.7.0", "2.12.0");
    public static final TflOp LOG = pure("log", 73, "Natural logarithm.", Unary.LOG)
            .since(1, F32)
            .quantizedSince(2, I8, I16)
            .runtimes("1.14.0", "2.15.0");
    public static final TflOp SIN =
            pure("sin", 66, "Sine.", Unary.SIN).since(1, F32).runtimes("1.9.0");
    public static final TflOp COS =
            pure("cos", 108, "Cosine.", Unary.COS).options(84).since(1, F32).runtimes("1.14.0");
    public static final TflOp FLOOR =
            pure("floor", 8, "Rounds down.", Unary.FLOOR).since(1, F32).runtimes("1.9.0");
    public static final TflOp CEIL =
            pure("ceil", 104, "Rounds up.", Unary.CEIL).since(1, F32).runtimes("1.14.0");
    public static final TflOp ROUND = pure("round", 116, "Rounds to the nearest, ties to even.", Unary.ROUND)
            .since(1, F32)
            .runtimes("1.14.0");
    public static final TflOp ZEROS_LIKE = pure("zeros_like", 93, "Zeros of the operand's shape.", FilledLike.ZEROS)
            .options(67)
            .since(1, F32, I32, I64)
            .runtimes("1.12.0");
    public static final TflOp CAST = pure("cast", 53, "Converts to another element type.", Cast.VALUES)
            .options(37, List.of(new Slot.OperandType(0), new Slot.ResultType(0)))
            .limit(MathLimit.CAST_TYPES)
            .needsVersion(MathLimit::castVersion)
            .runtimes("1.5.0", "2.7.0", "2.8.0", "2.9.0", "2.12.0", "2.15.0", "2.17.0");

    public static final TflOp RELU = pure("relu", 19, "max(x, 0).", Unary.RELU)
            .since(1, F32)
            .quantizedSince(2, U8, I8)
            .quantizedSince(3, I16)
            .runtimes("1.5.0", "2.1.0", "2.5.0");
    public static final TflOp RELU6 = pure("relu6", 21, "Clamps to [0, 6].", Unary.RELU6)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.5.0", "1.14.0", "2.5.0");
    public static final TflOp RELU_N1_TO_1 = pure("relu_n1_to_1", 20, "Clamps to [-1, 1].", Unary.RELU_N1_TO_1)
            .since(1, F32)
            .quantizedSince(1, U8, I8)
            .runtimes("1.5.0");
    public static final TflOp RELU_0_TO_1 = pure("relu_0_to_1", 152, "Clamps to [0, 1].", Unary.RELU_0_TO_1)
            .since(1, F32)
            .quantizedSince(1, U8, I8)
            .runtimes("2.10.0");
    public static final TflOp LEAKY_RELU = pure("leaky_relu", 98, "Scales what is negative.", Unary.LEAKY_RELU)
            .options(75, ALPHA)
            .since(1, F32)
            .quantizedSince(1, U8, I8)
            .quantizedSince(2, I16)
            .runtimes("1.13.1", "2.3.0");
    public static final TflOp PRELU = pure("prelu", 54, "Scales what is negative by a tensor.", Binary.PRELU)
            .since(1, F32)
            .quantizedSince(1, U8, I8)
            .limit(new BroadcastLimit(4))
            .runtimes("1.8.0");
    public static final TflOp ELU = pure("elu", 111, "exp(x) - 1 below zero, else x.", Unary.ELU)
            .since(1, F32)
            .quantizedSince(1, I8)
            .runtimes("1.14.0");
    public static final TflOp GELU = pure("gelu", 150, "x times the normal distribution function of x.", Unary.GELU)
            .options(116, APPROXIMATE)
            .since(1, F32)
            .quantizedSince(2, U8, I8)
            .runtimes("2.9.0", "2.9.0");
    public static final TflOp HARD_SWISH = pure("hard_swish", 117, "x * relu6(x + 3) / 6.", Unary.HARD_SWISH)
            .options(91)
            .since(1, F32)
            .quantizedSince(1, U8, I8)
            .runtimes("1.15.0");
    public static final TflOp LOGISTIC = pure("logistic", 14, "1 / (1 + exp(-x)).", Unary.LOGISTIC)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.14.0", "1.14.0", "2.3.0");
    public static final TflOp TANH = pure("tanh", 28, "Hyperbolic tangent.", Unary.TANH)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.14.0", "1.14.0", "2.3.0");

    public static final TflOp EQUAL = pure("equal", 71, "x == y.", Comparison.EQUAL, COMMUTATIVE)
            .options(53)
            .since(1, F32, I32, I64, BOOL)
            .since(3, STRING)
            .since(4, I16)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0", "2.3.0", "2.13.0");
    public static final TflOp NOT_EQUAL = pure("not_equal", 72, "x != y.", Comparison.NOT_EQUAL, COMMUTATIVE)
            .options(54)
            .since(1, F32, I32, I64, BOOL)
            .since(3, STRING)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0", "2.3.0");
    public static final TflOp LESS = pure("less", 58, "x < y.", Comparison.LESS)
            .options(41)
            .since(1, F32, I32, I64)
            .since(3, I16)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0", "2.13.0");
    public static final TflOp LESS_EQUAL = pure("less_equal", 63, "x <= y.", Comparison.LESS_EQUAL)
            .options(46)
            .since(1, F32, I32, I64)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0");
    public static final TflOp GREATER = pure("greater", 61, "x > y.", Comparison.GREATER)
            .options(44)
            .since(1, F32, I32, I64)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0");
    public static final TflOp GREATER_EQUAL = pure("greater_equal", 62, "x >= y.", Comparison.GREATER_EQUAL)
            .options(45)
            .since(1, F32, I32, I64)
            .since(3, I16)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .limit(new BroadcastLimit(4))
            .runtimes("1.14.0", "1.14.0", "2.13.0");
    public static final TflOp LOGICAL_AND = pure("logical_and", 86, "Both.", Binary.AND, COMMUTATIVE)
            .options(62)
            .since(1, BOOL)
            .limit(new BroadcastLimit(4))
            .runtimes("1.11.0");
    public static final TflOp LOGICAL_OR = pure("logical_or", 84, "Either.", Binary.OR, COMMUTATIVE)
            .options(60)
            .since(1, BOOL)
            .limit(new BroadcastLimit(4))
            .runtimes("1.11.0");
    public static final TflOp LOGICAL_NOT = pure("logical_not", 87, "The opposite.", Unary.INVERT)
            .options(63)
            .since(1, BOOL)
            .runtimes("1.11.0");
    public static final TflOp SELECT = pure("select", 64, "Chooses elements or rows by a condition.", Select.ROWS)
            .options(47)
            .since(1, F32, I16, I32, I64, U8, BOOL)
            .since(2, I8)
            .since(4, U32)
            .orQuantized()
            .typedBy(1)
            .needsVersion(op -> op.result().rank() > 4 ? 3 : 1)
            .runtimes("1.14.0", "1.14.0", "2.12.0", "2.12.0");
    public static final TflOp SELECT_V2 = pure(
                    "select_v2", 123, "Chooses elements by a condition, broadcasting.", Select.BROADCASTING)
            .options(98)
            .since(1, F32, I8, I16, I32, I64, U8, BOOL)
            .since(2, U32)
            .orQuantized()
            .typedBy(1)
            .limit(new BroadcastLimit(5))
            .runtimes("2.2.0", "2.12.0");
    public static final TflOp BITWISE_XOR = pure("bitwise_xor", 160, "The bits that differ.", Binary.XOR, COMMUTATIVE)
            .options(125)
            .since(1, I8, I16, I32, U8, U16, U32)
            .limit(new BroadcastLimit(4))
            .runtimes("2.13.0");
    public static final TflOp RIGHT_SHIFT = pure(
                    "right_shift", 161, "Shifts bits down, keeping the sign.", Binary.RIGHT_SHIFT)
            .options(126)
            .since(1, I8, I16, I32, U8, U16, U32)
            .limit(new BroadcastLimit(4))
            .runtimes("2.13.0");

    public static final TflOp SUM = reduction("sum", 74, "Sum along axes.", Reduction.SUM)
            .since(1, F32, I32, I64)
            .quantizedSince(1, U8, I16)
            .quantizedSince(2, I8)
            .runtimes("1.10.0", "1.15.0");
    public static final TflOp MEAN = reduction("mean", 40, "Mean along axes.", Reduction.MEAN)
            .since(1, F32, I32, I64)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.6.0", "1.14.0", "2.4.0");
    public static final TflOp REDUCE_PROD = reduction("reduce_prod", 81, "Product along axes.", Reduction.PROD)
            .since(1, F32, I32, I64)
            .quantizedSince(2, I8, I16)
            .runtimes("1.11.0", "2.6.0");
    public static final TflOp REDUCE_MAX = reduction("reduce_max", 82, "Largest along axes.", Reduction.MAX)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, I16)
            .orQuantized()
            .runtimes("1.11.0", "1.14.0", "2.5.0");
    public static final TflOp REDUCE_MIN = reduction("reduce_min", 89, "Smallest along axes.", Reduction.MIN)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, I16)
            .orQuantized()
            .runtimes("1.11.0", "1.14.0", "2.5.0");
    public static final TflOp REDUCE_ANY = reduction("reduce_any", 91, "Whether any is true along axes.", Reduction.ANY)
            .since(1, BOOL)
            .runtimes("1.11.0");
    public static final TflOp REDUCE_ALL = reduction(
                    "reduce_all", 140, "Whether all are true along axes.", Reduction.ALL)
            .since(1, BOOL)
            .runtimes("2.6.0");
    public static final TflOp ARG_MAX = pure("arg_max", 56, "Position of the largest along an axis.", ArgExtremum.MAX)
            .options(40, List.of(new Slot.ResultType(0)))
            .since(1, F32, I32, U8)
            .since(2, I8)
            .since(3, BOOL)
            .orQuantized()
            .operand(1, "axis", I32, I64)
            .limit(MathLimit.INDEX_RESULT)
            .runtimes("1.9.0", "1.14.0", "2.9.0");
    public static final TflOp ARG_MIN = pure("arg_min", 79, "Position of the smallest along an axis.", ArgExtremum.MIN)
            .options(57, List.of(new Slot.ResultType(0)))
            .since(1, F32, I32, U8)
            .since(2, I8)
            .since(3, BOOL)
            .orQuantized()
            .operand(1, "axis", I32, I64)
            .limit(MathLimit.INDEX_RESULT)
            .runtimes("1.9.0", "1.14.0", "2.9.0");
    public static final TflOp CUMSUM = pure("cumsum", 128, "Running sum.", Scan.SUM)
            .options(102, Scan.EXCLUSIVE, Scan.REVERSE)
            .since(1, F32, I32, I64)
            .operand(1, "axis", I32)
            .runtimes("2.4.0");
    public static final TflOp SEGMENT_SUM = pure(
                    "segment_sum", 125, "Sum of each run of ids.", new SegmentReduction(Reduction.SUM, true))
            .options(100)
            .since(1, F32, I32)
            .operand(1, "ids", I32)
            .limit(MathLimit.CONSECUTIVE_IDS)
            .runtimes("2.2.0");
    public static final TflOp UNSORTED_SEGMENT_SUM = unsortedSegments(
                    "unsorted_segment_sum", 155, "Sum for each id.", Reduction.SUM, 121)
            .runtimes("2.10.0");
    public static final TflOp UNSORTED_SEGMENT_PROD = unsortedSegments(
                    "unsorted_segment_prod", 153, "Product for each id.", Reduction.PROD, 118)
            .runtimes("2.10.0");
    public static final TflOp UNSORTED_SEGMENT_MAX = unsortedSegments(
                    "unsorted_segment_max", 154, "Largest for each id.", Reduction.MAX, 119)
            .runtimes("2.10.0");
    public static final TflOp UNSORTED_SEGMENT_MIN = unsortedSegments(
                    "unsorted_segment_min", 157, "Smallest for each id.", Reduction.MIN, 120)
            .runtimes("2.11.0");

    public static final TflOp REAL = pure("real", 134, "Real part.", ComplexPart.REAL)
            .since(1, C64, C128)
            .runtimes("2.5.0");
    public static final TflOp IMAG = pure("imag", 133, "Imaginary part.", ComplexPart.IMAG)
            .since(1, C64, C128)
            .runtimes("2.5.0");
    public static final TflOp COMPLEX_ABS = pure("complex_abs", 135, "Magnitude of a complex number.", ComplexPart.ABS)
            .since(1, C64, C128)
            .runtimes("2.5.0");
    public static final TflOp FAKE_QUANT = pure(
                    "fake_quant", 80, "Rounds to the levels of a fixed range.", FakeQuant.LEVELS)
            .options(58, FakeQuant.MIN, FakeQuant.MAX, NUM_BITS, FakeQuant.NARROW_RANGE)
            .since(1, F32)
            .limit(MathLimit.FULL_RANGE)
            .runtimes("1.5.0");

    private TflMath() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private static TflOp reduction(String name, int code, String summary, Reduction reduction) {
        return pure(name, code, summary, reduction).options(27, KEEP_DIMS).operand(1, "axes", I32);
    }

    private static TflOp unsortedSegments(String name, int code, String summary, Reduction reduction, int options) {
        return pure(name, code, summary, new SegmentReduction(reduction, false))
                .options(options)
                .since(1, F32, I32)
                .operand(1, "ids", I32)
                .operand(2, "number of segments", I32);
    }
}
