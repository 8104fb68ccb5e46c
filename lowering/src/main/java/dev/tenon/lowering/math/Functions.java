package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.ACOS;
import static dev.tenon.tensorflow.ops.TfMath.ACOSH;
import static dev.tenon.tensorflow.ops.TfMath.ALPHA;
import static dev.tenon.tensorflow.ops.TfMath.ASIN;
import static dev.tenon.tensorflow.ops.TfMath.ASINH;
import static dev.tenon.tensorflow.ops.TfMath.ATAN;
import static dev.tenon.tensorflow.ops.TfMath.ATANH;
import static dev.tenon.tensorflow.ops.TfMath.COS;
import static dev.tenon.tensorflow.ops.TfMath.COSH;
import static dev.tenon.tensorflow.ops.TfMath.DIV_NO_NAN;
import static dev.tenon.tensorflow.ops.TfMath.ELU;
import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.ERF;
import static dev.tenon.tensorflow.ops.TfMath.ERFC;
import static dev.tenon.tensorflow.ops.TfMath.EXP;
import static dev.tenon.tensorflow.ops.TfMath.EXPM1;
import static dev.tenon.tensorflow.ops.TfMath.IS_FINITE;
import static dev.tenon.tensorflow.ops.TfMath.IS_INF;
import static dev.tenon.tensorflow.ops.TfMath.IS_NAN;
import static dev.tenon.tensorflow.ops.TfMath.LEAKY_RELU;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LOG;
import static dev.tenon.tensorflow.ops.TfMath.LOG1P;
import static dev.tenon.tensorflow.ops.TfMath.MAXIMUM;
import static dev.tenon.tensorflow.ops.TfMath.MUL_NO_NAN;
import static dev.tenon.tensorflow.ops.TfMath.NEG;
import static dev.tenon.tensorflow.ops.TfMath.NOT_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.ONES_LIKE;
import static dev.tenon.tensorflow.ops.TfMath.SELU;
import static dev.tenon.tensorflow.ops.TfMath.SIGN;
import static dev.tenon.tensorflow.ops.TfMath.SIN;
import static dev.tenon.tensorflow.ops.TfMath.SINH;
import static dev.tenon.tensorflow.ops.TfMath.SOFTPLUS;
import static dev.tenon.tensorflow.ops.TfMath.SOFTSIGN;
import static dev.tenon.tensorflow.ops.TfMath.SQRT;
import static dev.tenon.tensorflow.ops.TfMath.SQUARE;
import static dev.tenon.tensorflow.ops.TfMath.TAN;
import static dev.tenon.tensorflow.ops.TfMath.TANH;
import static dev.tenon.tensorflow.ops.TfMath.XDIVY;
import static dev.tenon.tensorflow.ops.TfMath.XLOG1PY;
import static dev.tenon.tensorflow.ops.TfMath.XLOGY;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Unary;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfDerived;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Writes float functions that have no builtin in terms of those that do. Unless a method says otherwise, its result is
 * within 1e-6 of the true one, relatively, also near zero where the textbook formulas cancel.
 */
final class Functions {
    /** erf(x) = tanh(x * P(x^2)): a minimax fit of the relative error on [0, 4], beyond which erf rounds to 1. */
    private static final double[] ERF_FIT = {
        1.12837927, 0.102769056, -1.91830889e-4, -6.19784599e-4, 8.76373097e-5, -5.66847339e-6, 1.41852129e-7
    };

    /** erfc(x) = t * exp(P(t) - x^2) for t = 2 / (2 + x): a minimax fit on [0, 10], beyond which erfc underflows. */
    private static final double[] ERFC_FIT = {
        -1.26552354, 0.99932834, 0.389253735, -0.0241698536, 0.320884085, -0.970086844, 0.733968805, -0.183655364
    };

    static final List<Rule> RULES = List.of(
            formula(SOFTPLUS, Functions::softplus),
            formula(SOFTSIGN, x -> x.over(x.apply(ABS).plus(1))),
            formula(SELU, Functions::selu),
            formula(EXPM1, x -> x.times(0.5).apply(TANH).times(x.apply(EXP).plus(1))),
            formula(LOG1P, Functions::log1p),
            formula(TAN, x -> x.apply(SIN).over(x.apply(COS))),
            formula(ASIN, x -> x.apply(TflMath.ATAN2, otherLeg(x))),
            formula(ACOS, x -> otherLeg(x).apply(TflMath.ATAN2, x)),
            formula(ATAN, x -> x.apply(TflMath.ATAN2, x.apply(ONES_LIKE))),
            formula(SINH, x -> x.apply(TANH).times(x.apply(COSH))),
            formula(COSH, x -> x.apply(EXP).plus(x.apply(NEG).apply(EXP)).times(0.5)),
            formula(ASINH, Functions::asinh),
            formula(ACOSH, Functions::acosh),
            formula(ATANH, x -> log1p(x).minus(log1p(x.apply(NEG))).times(0.5)),
            formula(ERF, Functions::erf),
            formula(ERFC, Functions::erfc),
            formula(TfDerived.LGAMMA, Gammas::lgamma),
            formula(TfDerived.DIGAMMA, Gammas::digamma),
            // These compare, since the builtin arithmetic kernels clamp infinities to the largest float.
            formula(IS_NAN, x -> x.apply(NOT_EQUAL, x)),
            formula(IS_INF, x -> x.apply(ABS).apply(EQUAL, Double.POSITIVE_INFINITY)),
            formula(IS_FINITE, x -> x.apply(ABS).apply(LESS, Double.POSITIVE_INFINITY)),
            formula(DIV_NO_NAN, (x, y) -> zeroWith(y, x.over(y))),
            formula(MUL_NO_NAN, (x, y) -> zeroWith(y, x.times(y))),
            formula(XDIVY, (x, y) -> zeroWith(x, x.over(y))),
            formula(XLOGY, (x, y) -> zeroWith(x, x.times(y.apply(LOG)))),
            formula(XLOG1PY, (x, y) -> zeroWith(x, x.times(log1p(y)))));

    private Functions() {}

    private static Rule formula(OpDef op, UnaryOperator<Term> body) {
        return Row.expand(op, m -> m.replaceWith(body.apply(floatOperand(m, 0)).value()));
    }

    private static Rule formula(OpDef op, BinaryOperator<Term> body) {
        return Row.expand(
                op,
                m -> m.replaceWith(
                        body.apply(floatOperand(m, 0), floatOperand(m, 1)).value()));
    }

    private static Term floatOperand(Match m, int index) {
        Term x = Term.of(m, index);
        m.require(x.dtype() == DType.F32, "TFLite has no arithmetic on " + x.dtype() + " to compute it with");
        return x;
    }

    /** Above 20 the result rounds to x, so exp need not overflow. The error is absolute: 1e-6 of max(1, result). */
    private static Term softplus(Term x) {
        return x.atMost(20).apply(EXP).plus(1).apply(LOG).apply(MAXIMUM, x);
    }

    private static Term selu(Term x) {
        Draft steeper = x.builder().op(LEAKY_RELU, x.apply(ELU).value()).set(ALPHA, (float) Unary.SELU_ALPHA);
        return x.with(steeper.value()).times(Unary.SELU_SCALE);
    }

    /** Adds back what rounding 1 + x lost, times the slope of log. Below 1 a slope of 1 will do, and avoids 0 / 0. */
    private static Term log1p(Term x) {
        Term sum = x.plus(1);
        return sum.apply(LOG).plus(x.minus(sum.plus(-1)).over(sum.atLeast(1)));
    }

    /** sqrt(1 - x^2), without the cancellation near 1. */
    private static Term otherLeg(Term x) {
        return x.from(1).times(x.plus(1)).apply(SQRT);
    }

    private static Term asinh(Term x) {
        Term size = x.apply(ABS);
        Term capped = size.atMost(1e9); // the ratio is 1 from here on, and the square stays finite
        Term ratio = capped.over(capped.apply(SQUARE).plus(1).apply(SQRT).plus(1));
        return log1p(size.times(ratio.plus(1))).times(x.apply(SIGN));
    }

    private static Term acosh(Term x) {
        Term excess = x.plus(-1);
        return log1p(excess.plus(excess.apply(SQRT).times(x.plus(1).apply(SQRT))));
    }

    private static Term erf(Term x) {
        return x.times(x.apply(SQUARE).atMost(16).polynomial(ERF_FIT)).apply(TANH);
    }

    /** Within 1e-5, relatively: in the far tail, exp magnifies the rounding of x^2. */
    private static Term erfc(Term x) {
        Term t = x.number(2).over(x.apply(ABS).plus(2));
        Term tail = t.times(t.polynomial(ERFC_FIT).minus(x.apply(SQUARE)).apply(EXP));
        return x.apply(LESS, 0).select(tail.from(2), tail);
    }

    /** Zero where {@code guard} is, and elsewhere {@code result}. */
    private static Term zeroWith(Term guard, Term result) {
        return guard.apply(EQUAL, 0).select(result.number(0), result);
    }
}
