package dev.tenon.stablehlo.ops;

import static dev.tenon.stablehlo.ops.HloOps.pure;

import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Trait;
import dev.tenon.stablehlo.math.BinaryMath;
import dev.tenon.stablehlo.math.BitcastConvert;
import dev.tenon.stablehlo.math.Choice;
import dev.tenon.stablehlo.math.Compare;
import dev.tenon.stablehlo.math.Convert;
import dev.tenon.stablehlo.math.Recoding;
import dev.tenon.stablehlo.math.ReducePrecision;
import dev.tenon.stablehlo.math.UnaryMath;
import dev.tenon.stablehlo.semantics.Combiner;

/** The ops that work on each element. */
public final class HloMath {
    public static final OpDef ABS = pure("abs", "Magnitude.", UnaryMath.ABS);
    public static final OpDef ADD = pure("add", "Sum.", BinaryMath.ADD, Trait.COMMUTATIVE);
    public static final OpDef AND = pure("and", "Logical or bitwise and.", BinaryMath.AND, Trait.COMMUTATIVE);
    public static final OpDef ATAN2 = pure("atan2", "The angle of a point.", BinaryMath.ATAN2);
    public static final OpDef BITCAST_CONVERT =
            pure("bitcast_convert", "The same bits as another type.", BitcastConvert.INSTANCE);
    public static final OpDef CBRT = pure("cbrt", "Cube root.", UnaryMath.CBRT);
    public static final OpDef CEIL = pure("ceil", "Rounds up.", UnaryMath.CEIL);
    public static final OpDef CLAMP = pure("clamp", "Limits to a range.", Choice.CLAMP);
    public static final OpDef COMPARE = pure("compare", "Compares in a direction.", Compare.INSTANCE);
    public static final OpDef COMPLEX = pure("complex", "A complex number from its parts.", BinaryMath.COMPLEX);
    public static final OpDef CONVERT = pure("convert", "The nearest value of another type.", Convert.INSTANCE);
    public static final OpDef COSINE = pure("cosine", "Cosine.", UnaryMath.COS);
    public static final OpDef COUNT_LEADING_ZEROS =
            pure("count_leading_zeros", "The number of zero bits before the first one.", UnaryMath.COUNT_LEADING_ZEROS);
    public static final OpDef DIVIDE = pure("divide", "Quotient, towards zero for integers.", BinaryMath.DIVIDE);
    public static final OpDef EXPONENTIAL = pure("exponential", "e to the x.", UnaryMath.EXP);
    public static final OpDef EXPONENTIAL_MINUS_ONE =
            pure("exponential_minus_one", "e to the x, less 1.", UnaryMath.EXPM1);
    public static final OpDef FLOOR = pure("floor", "Rounds down.", UnaryMath.FLOOR);
    public static final OpDef IMAG = pure("imag", "Imaginary part.", UnaryMath.IMAG);
    public static final OpDef IS_FINITE = pure("is_finite", "Whether neither infinite nor NaN.", UnaryMath.IS_FINITE);
    public static final OpDef LOG = pure("log", "Natural logarithm.", UnaryMath.LOG);
    public static final OpDef LOG_PLUS_ONE = pure("log_plus_one", "The logarithm of 1 + x.", UnaryMath.LOG1P);
    public static final OpDef LOGISTIC = pure("logistic", "1 / (1 + e to the -x).", UnaryMath.LOGISTIC);
    public static final OpDef MAXIMUM = pure("maximum", "The greater.", BinaryMath.MAXIMUM, Trait.COMMUTATIVE);
    public static final OpDef MINIMUM = pure("minimum", "The lesser.", BinaryMath.MINIMUM, Trait.COMMUTATIVE);
    public static final OpDef MULTIPLY = pure("multiply", "Product.", BinaryMath.MULTIPLY, Trait.COMMUTATIVE);
    public static final OpDef NEGATE = pure("negate", "Negation.", UnaryMath.NEGATE);
    public static final OpDef NOT = pure("not", "Logical or bitwise not.", UnaryMath.NOT);
    public static final OpDef OR = pure("or", "Logical or bitwise or.", BinaryMath.OR, Trait.COMMUTATIVE);
    public static final OpDef POPCNT = pure("popcnt", "The number of one bits.", UnaryMath.POPCNT);
    public static final OpDef POWER = pure("power", "x to the y.", BinaryMath.POWER);
    public static final OpDef REAL = pure("real", "Real part.", UnaryMath.REAL);
    public static final OpDef REDUCE_PRECISION =
            pure("reduce_precision", "Rounds to a narrower float, and keeps the type.", ReducePrecision.INSTANCE);
    public static final OpDef REMAINDER =
            pure("remainder", "Remainder, with the sign of the dividend.", BinaryMath.REMAINDER);
    public static final OpDef ROUND_NEAREST_AFZ =
            pure("round_nearest_afz", "Rounds, with ties away from zero.", UnaryMath.ROUND_AWAY);
    public static final OpDef ROUND_NEAREST_EVEN =
            pure("round_nearest_even", "Rounds, with ties to even.", UnaryMath.ROUND_EVEN);
    public static final OpDef RSQRT = pure("rsqrt", "1 over the square root.", UnaryMath.RSQRT);
    public static final OpDef SELECT = pure("select", "Chooses by a condition.", Choice.SELECT);
    public static final OpDef SHIFT_LEFT = pure("shift_left", "Shifts bits left.", BinaryMath.SHIFT_LEFT);
    public static final OpDef SHIFT_RIGHT_ARITHMETIC = pure(
            "shift_right_arithmetic", "Shifts bits right, and repeats the top one.", BinaryMath.SHIFT_RIGHT_ARITHMETIC);
    public static final OpDef SHIFT_RIGHT_LOGICAL =
            pure("shift_right_logical", "Shifts bits right, and fills with zeros.", BinaryMath.SHIFT_RIGHT_LOGICAL);
    public static final OpDef SIGN = pure("sign", "-1, 0 or 1.", UnaryMath.SIGN);
    public static final OpDef SINE = pure("sine", "Sine.", UnaryMath.SIN);
    public static final OpDef SQRT = pure("sqrt", "Square root.", UnaryMath.SQRT);
    public static final OpDef SUBTRACT = pure("subtract", "Difference.", BinaryMath.SUBTRACT);
    public static final OpDef TAN = pure("tan", "Tangent.", UnaryMath.TAN);
    public static final OpDef TANH = pure("tanh", "Hyperbolic tangent.", UnaryMath.TANH);
    public static final OpDef UNIFORM_DEQUANTIZE =
            pure("uniform_dequantize", "The floats that quantized values stand for.", Recoding.DEQUANTIZE);
    public static final OpDef UNIFORM_QUANTIZE =
            pure("uniform_quantize", "Quantizes, or changes the scale.", Recoding.QUANTIZE);
    public static final OpDef XOR = pure("xor", "Logical or bitwise exclusive or.", BinaryMath.XOR, Trait.COMMUTATIVE);

    private HloMath() {}

    /** Loads the class, which declares its ops. */
    static void declare() {}

    /** The op of a region that combines in this way. */
    public static OpDef of(Combiner combiner) {
        return switch (combiner) {
            case ADD -> ADD;
            case MULTIPLY -> MULTIPLY;
            case MAXIMUM -> MAXIMUM;
            case MINIMUM -> MINIMUM;
            case AND -> AND;
            case OR -> OR;
            case XOR -> XOR;
            case FIRST, SECOND -> throw new InvalidOpException("the region only passes an argument on");
        };
    }
}
