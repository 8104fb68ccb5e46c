package dev.tenon.lowering.raise.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.math.Term;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.CompareType;
import dev.tenon.stablehlo.attr.HloEnum.Direction;
import dev.tenon.stablehlo.math.Compare;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Python's {@code //} and {@code %}: a truncating division, corrected where the signs differ and something is left. */
final class FloorDivisions {
    static final List<Rule> RULES = List.of(
            Rule.of("fuse-floor-mod", HloMath.SELECT, FloorDivisions::floorMod),
            Rule.of("fuse-floor-div", HloMath.SELECT, FloorDivisions::floorDiv),
            Rule.of("fuse-float-floor-div", HloMath.ROUND_NEAREST_AFZ, FloorDivisions::floatFloorDiv));

    private static final String OTHER = "it is not a correction towards minus infinity";

    private FloorDivisions() {}

    /** r + y where corrected, else r. */
    private static Outcome floorMod(Match m) {
        Value r = m.operand(2);
        Operation rest = r.producer(HloMath.REMAINDER), sum = m.operand(1).producer(HloMath.ADD);
        if (rest == null || sum == null || !sum.operands().contains(r)) return m.decline("");
        Value x = rest.operand(0), y = rest.operand(1);
        m.require(Splats.same(sum.operand(sum.operand(0) == r ? 1 : 0), y) && corrects(m.operand(0), x, y), OTHER);
        Term dividend = new Term(m, x), divisor = small(dividend, y);
        if (x.dtype().isFloat() || replacesZero(y))
            return m.replaceWith(dividend.apply(TfMath.FLOOR_MOD, divisor).value());
        return m.replaceWith(ArithmeticOps.guarded(TfMath.FLOOR_MOD, dividend, divisor, () -> dividend)
                .value());
    }

    private static Outcome floorDiv(Match m) {
        Operation quotient = lowered(m.root());
        if (quotient == null || !(m.result().element() instanceof DType type && type.isInteger())) return m.decline("");
        m.require(corrects(m.operand(0), quotient.operand(0), quotient.operand(1)), OTHER);
        Term x = new Term(m, quotient.operand(0));
        Term result = ArithmeticOps.guarded(
                TfMath.FLOOR_DIV,
                x,
                small(x, quotient.operand(1)),
                () -> x.apply(TfMath.EQUAL, 0).select(x.number(-1), x.number(-2)));
        return m.replaceWith(result.value());
    }

    /** The quotient is (x - r) / y here. Unlike TensorFlow's, it makes 1 // 0.1 nine. */
    private static Outcome floatFloorDiv(Match m) {
        Operation select = m.operand(0).producer(HloMath.SELECT), quotient = select == null ? null : lowered(select);
        Operation multiple = quotient == null ? null : quotient.operand(0).producer(HloMath.SUBTRACT);
        if (select == null || quotient == null || multiple == null) return m.decline("");
        Value x = multiple.operand(0), y = quotient.operand(1);
        m.require(isRemainder(multiple.operand(1), x, y) && corrects(select.operand(0), x, y), OTHER);
        Term dividend = new Term(m, x), divisor = small(dividend, y);
        Tensor known = divisor.value().constant();
        boolean whole = known != null && known.rank() == 0 && known.asDouble() != 0 && known.asDouble() % 1 == 0;
        if (whole)
            return m.replaceWith(dividend.apply(TfMath.FLOOR_DIV, divisor).value());
        Term rest = dividend.apply(TfMath.FLOOR_MOD, divisor);
        return m.replaceWith(
                dividend.minus(rest).over(divisor).apply(TfMath.ROUND).value());
    }

    private static Term small(Term like, Value value) {
        Tensor splat = Splats.of(value);
        return like.with(splat != null ? splat : Splats.core(value));
    }

    /** The division q of a select between q - 1 and q. */
    private static @Nullable Operation lowered(Operation select) {
        Operation less = select.operand(1).producer(HloMath.SUBTRACT);
        boolean byOne = less != null && less.operand(0) == select.operand(2) && Splats.isAll(less.operand(1), 1);
        return byOne ? select.operand(2).producer(HloMath.DIVIDE) : null;
    }

    /** Whether a condition says that x / y leaves a remainder, and is negative. */
    private static boolean corrects(Value condition, Value x, Value y) {
        Operation both = condition.producer(HloMath.AND);
        if (both == null || !(x.element() instanceof DType)) return false;
        for (int side = 0; side < 2; side++) {
            Value r = comparedWithZero(both.operand(side), Direction.NE);
            Operation differ = comparison(both.operand(1 - side), Direction.NE);
            if (r == null || differ == null || !isRemainder(r, x, y)) continue;
            for (int own = 0; own < 2; own++) {
                Value p = differ.operand(own), q = differ.operand(1 - own);
                if ((tellsSign(p, r) || tellsSign(p, x)) && tellsSign(q, y)) return true;
            }
        }
        return false;
    }

    private static boolean isRemainder(Value r, Value x, Value y) {
        Operation op = r.producer(HloMath.REMAINDER);
        return op != null && Splats.same(op.operand(0), x) && Splats.same(op.operand(1), y);
    }

    /** Whether a value is sign(x), or if it is boolean x &lt; 0. */
    private static boolean tellsSign(Value value, Value x) {
        boolean isFlag = value.element() == DType.BOOL;
        Tensor known = Splats.of(x);
        if (known != null)
            return Splats.isAll(value, isFlag ? (known.asDouble() < 0 ? 1 : 0) : Math.signum(known.asDouble()));
        Operation sign = Splats.core(value).producer(HloMath.SIGN);
        Value of = sign != null ? sign.operand(0) : comparedWithZero(value, Direction.LT);
        return of != null && Splats.same(of, x);
    }

    /** Whether a divisor is y, but 1 where that is 0. */
    private static boolean replacesZero(Value divisor) {
        Operation select = Splats.core(divisor).producer(HloMath.SELECT);
        return select != null
                && Splats.isAll(select.operand(1), 1)
                && comparedWithZero(select.operand(0), Direction.EQ) == select.operand(2);
    }

    private static @Nullable Value comparedWithZero(Value value, Direction direction) {
        Operation op = comparison(value, direction);
        return op != null && Splats.isAll(op.operand(1), 0) ? op.operand(0) : null;
    }

    private static @Nullable Operation comparison(Value value, Direction direction) {
        Operation op = Splats.core(value).producer(HloMath.COMPARE);
        return op != null && op.get(HloAttrs.DIRECTION) == direction && op.get(Compare.TYPE) != CompareType.TOTALORDER
                ? op
                : null;
    }
}
