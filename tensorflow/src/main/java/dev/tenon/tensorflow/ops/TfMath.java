package dev.tenon.tensorflow.ops;

import static dev.tenon.ir.Trait.COMMUTATIVE;
import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.OpDef;
import dev.tenon.kernels.ArgExtremum;
import dev.tenon.kernels.Binary;
import dev.tenon.kernels.Cast;
import dev.tenon.kernels.Combination;
import dev.tenon.kernels.Comparison;
import dev.tenon.kernels.ComplexPart;
import dev.tenon.kernels.Composite;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.kernels.FilledLike;
import dev.tenon.kernels.Reduction;
import dev.tenon.kernels.Scan;
import dev.tenon.kernels.SegmentReduction;
import dev.tenon.kernels.Select;
import dev.tenon.kernels.Unary;

/** Element-wise ops and reductions. */
public final class TfMath {
    public static final Attr<Boolean> KEEP_DIMS = Reduction.KEEP_DIMS;
    public static final Attr<Float> ALPHA = Unary.ALPHA;

    public static final OpDef ABS = pure("Abs", "Magnitude.", Unary.ABS);
    public static final OpDef NEG = pure("Neg", "Negation.", Unary.NEG);
    public static final OpDef SIGN = pure("Sign", "-1, 0 or 1.", Unary.SIGN);
    public static final OpDef SQUARE = pure("Square", "Square.", Unary.SQUARE);
    public static final OpDef FLOOR = pure("Floor", "Rounds down.", Unary.FLOOR);
    public static final OpDef CEIL = pure("Ceil", "Rounds up.", Unary.CEIL);
    public static final OpDef ROUND = pure("Round", "Rounds to the nearest, ties to even.", Unary.ROUND);
    public static final OpDef RINT = pure("Rint", "Rounds to the nearest, ties to even.", Unary.ROUND);
    public static final OpDef RECIPROCAL = pure("Reciprocal", "1 / x.", Unary.RECIPROCAL);
    public static final OpDef INV = pure("Inv", "1 / x.", Unary.RECIPROCAL);
    public static final OpDef SQRT = pure("Sqrt", "Square root.", Unary.SQRT);
    public static final OpDef RSQRT = pure("Rsqrt", "1 / sqrt(x).", Unary.RSQRT);
    public static final OpDef EXP = pure("Exp", "Exponential.", Unary.EXP);
    public static final OpDef EXPM1 = pure("Expm1", "exp(x) - 1.", Unary.EXPM1);
    public static final OpDef LOG = pure("Log", "Natural logarithm.", Unary.LOG);
    public static final OpDef LOG1P = pure("Log1p", "log(1 + x).", Unary.LOG1P);
    public static final OpDef SIN = pure("Sin", "Sine.", Unary.SIN);
    public static final OpDef COS = pure("Cos", "Cosine.", Unary.COS);
    public static final OpDef TAN = pure("Tan", "Tangent.", Unary.TAN);
    public static final OpDef ASIN = pure("Asin", "Inverse sine.", Unary.ASIN);
    public static final OpDef ACOS = pure("Acos", "Inverse cosine.", Unary.ACOS);
    public static final OpDef ATAN = pure("Atan", "Inverse tangent.", Unary.ATAN);
    public static final OpDef SINH = pure("Sinh", "Hyperbolic sine.", Unary.SINH);
    public static final OpDef COSH = pure("Cosh", "Hyperbolic cosine.", Unary.COSH);
    public static final OpDef TANH = pure("Tanh", "Hyperbolic tangent.", Unary.TANH);
    public static final OpDef ASINH = pure("Asinh", "Inverse hyperbolic sine.", Unary.ASINH);
    public static final OpDef ACOSH = pure("Acosh", "Inverse hyperbolic cosine.", Unary.ACOSH);
    public static final OpDef ATANH = pure("Atanh", "Inverse hyperbolic tangent.", Unary.ATANH);
    public static final OpDef ERF = pure("Erf", "Error function.", Unary.ERF);
    public static final OpDef ERFC = pure("Erfc", "1 - erf(x).", Unary.ERFC);
    public static final OpDef IS_FINITE = pure("IsFinite", "Whether x is finite.", Unary.IS_FINITE);
    public static final OpDef IS_INF = pure("IsInf", "Whether x is infinite.", Unary.IS_INF);
    public static final OpDef IS_NAN = pure("IsNan", "Whether x is NaN.", Unary.IS_NAN);
    public static final OpDef CAST = pure("Cast", "Converts to another element type.", Cast.VALUES);
    public static final OpDef ZEROS_LIKE = pure("ZerosLike", "Zeros of the operand's shape.", FilledLike.ZEROS);
    public static final OpDef ONES_LIKE = pure("OnesLike", "Ones of the operand's shape.", FilledLike.ONES);

    public static final OpDef RELU = pure("Relu", "max(x, 0).", Unary.RELU);
    public static final OpDef RELU6 = pure("Relu6", "Clamps to [0, 6].", Unary.RELU6);
    public static final OpDef LEAKY_RELU = pure("LeakyRelu", "Scales what is negative.", Unary.LEAKY_RELU);
    public static final OpDef ELU = pure("Elu", "exp(x) - 1 below zero, else x.", Unary.ELU);
    public static final OpDef SELU = pure("Selu", "Scaled ELU.", Unary.SELU);
    public static final OpDef SIGMOID = pure("Sigmoid", "1 / (1 + exp(-x)).", Unary.LOGISTIC);
    public static final OpDef SOFTPLUS = pure("Softplus", "log(1 + exp(x)).", Unary.SOFTPLUS);
    public static final OpDef SOFTSIGN = pure("Softsign", "x / (1 + abs(x)).", Unary.SOFTSIGN);

    public static final OpDef ADD = pure("Add", "Sum.", Binary.ADD);
    public static final OpDef ADD_V2 = pure("AddV2", "Sum.", Binary.ADD, COMMUTATIVE);
    public static final OpDef SUB = pure("Sub", "Difference.", Binary.SUB);
    public static final OpDef MUL = pure("Mul", "Product.", Binary.MUL, COMMUTATIVE);
    public static final OpDef DIV = pure("Div", "Quotient; of integers, rounded towards zero.", Binary.DIV);
    public static final OpDef REAL_DIV = pure("RealDiv", "Quotient.", Binary.DIV);
    public static final OpDef TRUNCATE_DIV =
            pure("TruncateDiv", "Quotient, rounded towards zero.", Binary.TRUNCATE_DIV);
    public static final OpDef FLOOR_DIV = pure("FloorDiv", "Quotient, rounded down.", Binary.FLOOR_DIV);
    public static final OpDef MOD = pure("Mod", "Remainder with the dividend's sign.", Binary.TRUNCATE_MOD);
    public static final OpDef TRUNCATE_MOD =
            pure("TruncateMod", "Remainder with the dividend's sign.", Binary.TRUNCATE_MOD);
    public static final OpDef FLOOR_MOD = pure("FloorMod", "Remainder with the divisor's sign.", Binary.FLOOR_MOD);
    public static final OpDef POW = pure("Pow", "Power.", Binary.POW);
    public static final OpDef MAXIMUM = pure("Maximum", "The larger.", Binary.MAXIMUM, COMMUTATIVE);
    public static final OpDef MINIMUM = pure("Minimum", "The smaller.", Binary.MINIMUM, COMMUTATIVE);
    public static final OpDef SQUARED_DIFFERENCE =
            pure("SquaredDifference", "(x - y)^2.", Binary.SQUARED_DIFFERENCE, COMMUTATIVE);
    public static final OpDef ATAN2 = pure("Atan2", "The angle of a point, given y and x.", Binary.ATAN2);
    public static final OpDef DIV_NO_NAN = pure("DivNoNan", "x / y, or 0 where y is.", Binary.DIV_NO_NAN);
    public static final OpDef MUL_NO_NAN = pure("MulNoNan", "x * y, or 0 where y is.", Binary.MUL_NO_NAN);
    public static final OpDef XDIVY = pure("Xdivy", "x / y, or 0 where x is.", Binary.XDIVY);
    public static final OpDef XLOGY = pure("Xlogy", "x * log(y), or 0 where x is.", Binary.XLOGY);
    public static final OpDef XLOG1PY = pure("Xlog1py", "x * log(1 + y), or 0 where x is.", Binary.XLOG1PY);
    public static final OpDef ADD_N = pure("AddN", "Sum of tensors of one shape.", Combination.SUM);
    public static final OpDef CLIP_BY_VALUE = pure("ClipByValue", "Clamps between two bounds.", Combination.CLIP);

    public static final OpDef EQUAL = pure("Equal", "x == y.", Comparison.EQUAL, COMMUTATIVE);
    public static final OpDef NOT_EQUAL = pure("NotEqual", "x != y.", Comparison.NOT_EQUAL, COMMUTATIVE);
    public static final OpDef LESS = pure("Less", "x < y.", Comparison.LESS);
    public static final OpDef LESS_EQUAL = pure("LessEqual", "x <= y.", Comparison.LESS_EQUAL);
    public static final OpDef GREATER = pure("Greater", "x > y.", Comparison.GREATER);
    public static final OpDef GREATER_EQUAL = pure("GreaterEqual", "x >= y.", Comparison.GREATER_EQUAL);
    public static final OpDef LOGICAL_AND = pure("LogicalAnd", "Both.", Binary.AND, COMMUTATIVE);
    public static final OpDef LOGICAL_OR = pure("LogicalOr", "Either.", Binary.OR, COMMUTATIVE);
    public static final OpDef LOGICAL_NOT = pure("LogicalNot", "The opposite.", Unary.INVERT);
    public static final OpDef SELECT = pure("Select", "Chooses elements or rows by a condition.", Select.ROWS);
    public static final OpDef SELECT_V2 =
            pure("SelectV2", "Chooses elements by a condition, broadcasting.", Select.BROADCASTING);
    public static final OpDef BITWISE_AND = pure("BitwiseAnd", "The bits set in both.", Binary.AND, COMMUTATIVE);
    public static final OpDef BITWISE_OR = pure("BitwiseOr", "The bits set in either.", Binary.OR, COMMUTATIVE);
    public static final OpDef BITWISE_XOR = pure("BitwiseXor", "The bits that differ.", Binary.XOR, COMMUTATIVE);
    public static final OpDef INVERT = pure("Invert", "Flips every bit.", Unary.INVERT);
    public static final OpDef LEFT_SHIFT = pure("LeftShift", "Shifts bits up.", Binary.LEFT_SHIFT);
    public static final OpDef RIGHT_SHIFT =
            pure("RightShift", "Shifts bits down, keeping the sign.", Binary.RIGHT_SHIFT);

    public static final OpDef SUM = pure("Sum", "Sum along axes.", Reduction.SUM);
    public static final OpDef MEAN = pure("Mean", "Mean along axes.", Reduction.MEAN);
    public static final OpDef PROD = pure("Prod", "Product along axes.", Reduction.PROD);
    public static final OpDef MAX = pure("Max", "Largest along axes.", Reduction.MAX);
    public static final OpDef MIN = pure("Min", "Smallest along axes.", Reduction.MIN);
    public static final OpDef ANY = pure("Any", "Whether any is true along axes.", Reduction.ANY);
    public static final OpDef ALL = pure("All", "Whether all are true along axes.", Reduction.ALL);
    public static final OpDef EUCLIDEAN_NORM = pure("EuclideanNorm", "Length along axes.", Reduction.EUCLIDEAN_NORM);
    public static final OpDef ARG_MAX = pure("ArgMax", "Position of the largest along an axis.", ArgExtremum.MAX);
    public static final OpDef ARG_MIN = pure("ArgMin", "Position of the smallest along an axis.", ArgExtremum.MIN);
    public static final OpDef CUMSUM = pure("Cumsum", "Running sum.", Scan.SUM);
    public static final OpDef CUMPROD = pure("Cumprod", "Running product.", Scan.PROD);
    public static final OpDef SEGMENT_SUM =
            pure("SegmentSum", "Sum of each run of ids.", new SegmentReduction(Reduction.SUM, true));
    public static final OpDef SEGMENT_MEAN =
            pure("SegmentMean", "Mean of each run of ids.", new SegmentReduction(Reduction.MEAN, true));
    public static final OpDef SEGMENT_PROD =
            pure("SegmentProd", "Product of each run of ids.", new SegmentReduction(Reduction.PROD, true));
    public static final OpDef SEGMENT_MAX =
            pure("SegmentMax", "Largest of each run of ids.", new SegmentReduction(Reduction.MAX, true));
    public static final OpDef SEGMENT_MIN =
            pure("SegmentMin", "Smallest of each run of ids.", new SegmentReduction(Reduction.MIN, true));
    public static final OpDef UNSORTED_SEGMENT_SUM =
            pure("UnsortedSegmentSum", "Sum for each id.", new SegmentReduction(Reduction.SUM, false));
    public static final OpDef UNSORTED_SEGMENT_PROD =
            pure("UnsortedSegmentProd", "Product for each id.", new SegmentReduction(Reduction.PROD, false));
    public static final OpDef UNSORTED_SEGMENT_MAX =
            pure("UnsortedSegmentMax", "Largest for each id.", new SegmentReduction(Reduction.MAX, false));
    public static final OpDef UNSORTED_SEGMENT_MIN =
            pure("UnsortedSegmentMin", "Smallest for each id.", new SegmentReduction(Reduction.MIN, false));

    public static final OpDef COMPLEX = pure("Complex", "Joins real and imaginary parts.", ComplexPart.JOIN);
    public static final OpDef REAL = pure("Real", "Real part.", ComplexPart.REAL);
    public static final OpDef IMAG = pure("Imag", "Imaginary part.", ComplexPart.IMAG);
    public static final OpDef COMPLEX_ABS = pure("ComplexAbs", "Magnitude of a complex number.", ComplexPart.ABS);
    public static final OpDef ANGLE = pure("Angle", "Argument of a complex number.", ComplexPart.ANGLE);

    public static final OpDef FAKE_QUANT_WITH_MIN_MAX_ARGS =
            pure("FakeQuantWithMinMaxArgs", "Rounds to the levels of a fixed range.", FakeQuant.LEVELS);
    public static final OpDef FAKE_QUANT_WITH_MIN_MAX_VARS =
            pure("FakeQuantWithMinMaxVars", "Rounds to the levels of a given range.", FakeQuant.LEVELS);
    public static final OpDef FAKE_QUANT_WITH_MIN_MAX_VARS_PER_CHANNEL = pure(
            "FakeQuantWithMinMaxVarsPerChannel", "Rounds to the levels of each channel's range.", FakeQuant.LEVELS);

    public static final OpDef QUANTIZE_AND_DEQUANTIZE_V2 =
            pure("QuantizeAndDequantizeV2", "Rounds to levels around zero.", Composite.LIKE_FIRST);
    public static final OpDef QUANTIZE_AND_DEQUANTIZE_V3 =
            pure("QuantizeAndDequantizeV3", "Rounds to levels around zero.", Composite.LIKE_FIRST);
    public static final OpDef QUANTIZE_AND_DEQUANTIZE_V4 =
            pure("QuantizeAndDequantizeV4", "Rounds to levels around zero.", Composite.LIKE_FIRST);

    public static final OpDef SIGMOID_GRAD = pure("SigmoidGrad", "The gradient of Sigmoid.", Composite.LIKE_FIRST);
    public static final OpDef TANH_GRAD = pure("TanhGrad", "The gradient of Tanh.", Composite.LIKE_FIRST);
    public static final OpDef SQRT_GRAD = pure("SqrtGrad", "The gradient of Sqrt.", Composite.LIKE_FIRST);
    public static final OpDef RSQRT_GRAD = pure("RsqrtGrad", "The gradient of Rsqrt.", Composite.LIKE_FIRST);
    public static final OpDef RELU_GRAD = pure("ReluGrad", "The gradient of Relu.", Composite.LIKE_FIRST);
    public static final OpDef APPROXIMATE_EQUAL =
            pure("ApproximateEqual", "Whether x is close to y.", Composite.PREDICATE);

    private TfMath() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
