package dev.tenon.lowering.raise.math;

import static dev.tenon.lowering.raise.math.Formula.binary;
import static dev.tenon.lowering.raise.math.Formula.same;
import static dev.tenon.lowering.raise.math.Formula.unary;
import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.ACOS;
import static dev.tenon.tensorflow.ops.TfMath.ACOSH;
import static dev.tenon.tensorflow.ops.TfMath.ASIN;
import static dev.tenon.tensorflow.ops.TfMath.ASINH;
import static dev.tenon.tensorflow.ops.TfMath.ATAN;
import static dev.tenon.tensorflow.ops.TfMath.ATAN2;
import static dev.tenon.tensorflow.ops.TfMath.ATANH;
import static dev.tenon.tensorflow.ops.TfMath.CEIL;
import static dev.tenon.tensorflow.ops.TfMath.COMPLEX;
import static dev.tenon.tensorflow.ops.TfMath.COS;
import static dev.tenon.tensorflow.ops.TfMath.COSH;
import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.ERF;
import static dev.tenon.tensorflow.ops.TfMath.ERFC;
import static dev.tenon.tensorflow.ops.TfMath.EXP;
import static dev.tenon.tensorflow.ops.TfMath.EXPM1;
import static dev.tenon.tensorflow.ops.TfMath.FLOOR;
import static dev.tenon.tensorflow.ops.TfMath.FLOOR_MOD;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.GREATER_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.IMAG;
import static dev.tenon.tensorflow.ops.TfMath.IS_FINITE;
import static dev.tenon.tensorflow.ops.TfMath.IS_INF;
import static dev.tenon.tensorflow.ops.TfMath.IS_NAN;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LESS_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.LOG;
import static dev.tenon.tensorflow.ops.TfMath.LOG1P;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_OR;
import static dev.tenon.tensorflow.ops.TfMath.POW;
import static dev.tenon.tensorflow.ops.TfMath.REAL;
import static dev.tenon.tensorflow.ops.TfMath.RIGHT_SHIFT;
import static dev.tenon.tensorflow.ops.TfMath.ROUND;
import static dev.tenon.tensorflow.ops.TfMath.RSQRT;
import static dev.tenon.tensorflow.ops.TfMath.SIGMOID;
import static dev.tenon.tensorflow.ops.TfMath.SIGN;
import static dev.tenon.tensorflow.ops.TfMath.SIN;
import static dev.tenon.tensorflow.ops.TfMath.SINH;
import static dev.tenon.tensorflow.ops.TfMath.SQRT;
import static dev.tenon.tensorflow.ops.TfMath.TAN;
import static dev.tenon.tensorflow.ops.TfMath.TANH;
import static dev.tenon.tensorflow.ops.TfMath.ZEROS_LIKE;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.math.Functions;
import dev.tenon.lowering.math.Term;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.math.Bits;
import dev.tenon.stablehlo.ops.Chlo;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfDerived;
import java.util.List;

/** Raises the functions of floats and complex numbers. */
final class FloatOps {
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    static final List<Rule> RULES = List.of(
            same(HloMath.CEIL, CEIL),
            same(HloMath.FLOOR, FLOOR),
            same(HloMath.ROUND_NEAREST_EVEN, ROUND),
            same(HloMath.SQRT, SQRT),
            same(HloMath.RSQRT, RSQRT),
            same(HloMath.EXPONENTIAL, EXP),
            same(HloMath.EXPONENTIAL_MINUS_ONE, EXPM1),
            same(HloMath.LOG, LOG),
            same(HloMath.LOG_PLUS_ONE, LOG1P),
            same(HloMath.LOGISTIC, SIGMOID),
            same(HloMath.SINE, SIN),
            same(HloMath.COSINE, COS),
            same(HloMath.TAN, TAN),
            same(HloMath.TANH, TANH),
            same(HloMath.ATAN2, ATAN2),
            same(HloMath.IS_FINITE, IS_FINITE),
            same(HloMath.COMPLEX, COMPLEX),
            same(Chlo.TAN, TAN),
            same(Chlo.ASIN, ASIN),
            same(Chlo.ACOS, ACOS),
            same(Chlo.ATAN, ATAN),
            same(Chlo.SINH, SINH),
            same(Chlo.COSH, COSH),
            same(Chlo.ASINH, ASINH),
            same(Chlo.ACOSH, ACOSH),
            same(Chlo.ATANH, ATANH),
            same(Chlo.ERF, ERF),
            same(Chlo.ERFC, ERFC),
            same(Chlo.LGAMMA, TfDerived.LGAMMA),
            same(Chlo.DIGAMMA, TfDerived.DIGAMMA),
            same(Chlo.IS_INF, IS_INF),
            unary(Chlo.IS_POS_INF, x -> x.apply(EQUAL, INFINITY)),
            unary(Chlo.IS_NEG_INF, x -> x.apply(EQUAL, -INFINITY)),
            unary(Chlo.CONJ, x -> x.dtype().isComplex() ? x.apply(TfDerived.CONJ) : x),
            unary(HloMath.REAL, x -> x.dtype().isComplex() ? x.apply(REAL) : x),
            unary(HloMath.IMAG, x -> x.apply(x.dtype().isComplex() ? IMAG : ZEROS_LIKE)),
            unary(
                    HloMath.CBRT,
                    x -> single(x)
                            .apply(ABS)
                            .apply(POW, 1.0 / 3)
                            .times(single(x).apply(SIGN))
                            .as(x.dtype())),
            unary(HloMath.ROUND_NEAREST_AFZ, x -> roundAway(single(x)).as(x.dtype())),
            same(Chlo.ERF_INV, TfDerived.ERFINV),
            binary(Chlo.NEXT_AFTER, FloatOps::nextAfter),
            new Formula(HloMath.REDUCE_PRECISION, (m, x) -> reducePrecision(m, x.getFirst())));

    private FloatOps() {}

    private static Term single(Term x) {
        return Functions.single(x.dtype() == DType.F16 || x.dtype() == DType.BF16 ? x.as(DType.F32) : x);
    }

    /** The largest float below a half carries exactly the ties over, and nothing less. */
    private static Term roundAway(Term x) {
        return x.apply(ABS).plus(Math.nextDown(0.5f)).apply(FLOOR).times(x.apply(SIGN));
    }

    private static Term nextAfter(Term x, Term y) {
        Term from = single(x), to = single(y), bits = BitOps.signed(x);
        Term rises = from.apply(LESS, to);
        Term step = rises.apply(EQUAL, from.apply(GREATER, 0)).select(bits.number(1), bits.number(-1));
        Term least = rises.select(bits.number(1), BitOps.pattern(bits, QuantizedType.lowest(bits.dtype()) + 1));
        Term moved = from.apply(EQUAL, 0).select(least, bits.plus(step));
        Term unmoved = from.apply(IS_NAN).select(bits, BitOps.signed(y));
        return BitOps.view(rises.apply(LOGICAL_OR, from.apply(GREATER, to)).select(moved, unmoved), x.dtype());
    }

    private static Term reducePrecision(Match m, Term x) {
        int ownMantissa = Bits.mantissa(x.dtype()), exponent = m.get(HloAttrs.EXPONENT_BITS);
        Term given = single(x), rounded = given;
        if (m.get(HloAttrs.MANTISSA_BITS) < ownMantissa) {
            m.require(x.dtype() != DType.F16, "the subnormal numbers of f16 round unlike those of f32");
            int dropped = Bits.mantissa(DType.F32) - m.get(HloAttrs.MANTISSA_BITS);
            Term bits = BitOps.signed(given),
                    odd = bits.apply(RIGHT_SHIFT, dropped).apply(FLOOR_MOD, 2);
            Term kept = bits.plus(odd)
                    .plus((1 << (dropped - 1)) - 1)
                    .apply(RIGHT_SHIFT, dropped)
                    .times(1 << dropped);
            rounded = given.apply(IS_NAN)
                    .select(
                            m.get(HloAttrs.MANTISSA_BITS) == 0 ? given.number(INFINITY) : given,
                            BitOps.view(kept, DType.F32));
        }
        if (exponent < Bits.width(x.dtype()) - 1 - ownMantissa) {
            int reach = (1 << (exponent - 1)) - 1;
            double beyond = Math.scalb(1.0, reach + 1);
            rounded = rounded.apply(ABS).apply(LESS, Math.scalb(1.0, 1 - reach)).select(given.number(0), rounded);
            rounded = rounded.apply(GREATER_EQUAL, beyond).select(given.number(INFINITY), rounded);
            rounded = rounded.apply(LESS_EQUAL, -beyond).select(given.number(-INFINITY), rounded);
        }
        return rounded == given ? x : rounded.as(x.dtype());
    }
}
