package dev.tenon.lowering.raise.math;

import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.GREATER_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.IMAG;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LESS_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_AND;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_OR;
import static dev.tenon.tensorflow.ops.TfMath.NOT_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.REAL;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.math.Term;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.CompareType;
import dev.tenon.stablehlo.math.Compare;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.List;

/** Raises comparisons and selects. */
final class LogicOps {
    static final List<Rule> RULES =
            List.of(new Formula(HloMath.COMPARE, LogicOps::compare), new Formula(HloMath.SELECT, LogicOps::select));

    private LogicOps() {}

    private static Term select(Match m, List<Term> x) {
        return BitOps.view(
                x.get(0).select(BitOps.unlessWideUnsigned(x.get(1)), BitOps.unlessWideUnsigned(x.get(2))),
                m.result().dtype());
    }

    private static Term compare(Match m, List<Term> operands) {
        OpDef test = switch (m.get(HloAttrs.DIRECTION)) {
            case EQ -> EQUAL;
            case NE -> NOT_EQUAL;
            case GE -> GREATER_EQUAL;
            case GT -> GREATER;
            case LE -> LESS_EQUAL;
            case LT -> LESS;
        };
        Term x = operands.get(0), y = operands.get(1);
        if (m.get(Compare.TYPE) == CompareType.TOTALORDER) return totalOrder(x).apply(test, totalOrder(y));
        if (test != EQUAL && test != NOT_EQUAL) return ordered(x).apply(test, ordered(y));
        if (!x.dtype().isComplex()) return BitOps.unlessWideUnsigned(x).apply(test, BitOps.unlessWideUnsigned(y));
        return x.apply(REAL)
                .apply(test, y.apply(REAL))
                .apply(test == EQUAL ? LOGICAL_AND : LOGICAL_OR, x.apply(IMAG).apply(test, y.apply(IMAG)));
    }

    /** Values in the same order, of a type that TFLite can order. */
    private static Term ordered(Term x) {
        if (x.dtype() == DType.BOOL) return x.as(DType.I32);
        if (x.dtype() != DType.U64) return x;
        Term bits = BitOps.signed(x);
        return bits.plus(BitOps.pattern(bits, Long.MIN_VALUE));
    }

    /** The bits of negative floats count down. */
    private static Term totalOrder(Term x) {
        Term bits = BitOps.signed(x.dtype() == DType.F64 ? x : x.as(DType.F32));
        Term highest = BitOps.pattern(bits, QuantizedType.highest(bits.dtype()));
        return bits.apply(LESS, 0).select(highest.minus(bits), bits);
    }
}
