package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.SUB;

import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Identities of element-wise arithmetic. None assumes that values are finite: x * 0 stays. */
final class Algebra {
    private static final List<TflOp> BROADCASTING = List.of(
            ADD,
            SUB,
            MUL,
            DIV,
            TflMath.MAXIMUM,
            TflMath.MINIMUM,
            TflMath.SQUARED_DIFFERENCE,
            TflMath.POW,
            TflMath.EQUAL,
            TflMath.NOT_EQUAL,
            TflMath.LESS,
            TflMath.LESS_EQUAL,
            TflMath.GREATER,
            TflMath.GREATER_EQUAL,
            TflMath.LOGICAL_AND,
            TflMath.LOGICAL_OR,
            TflMath.SELECT_V2);

    static final List<Rule> RULES = List.of(
            Rule.of(
                    "drop-neutral-operand",
                    List.of(ADD, SUB, MUL, DIV, TflMath.POW, TflMath.LOGICAL_AND, TflMath.LOGICAL_OR),
                    Algebra::dropNeutral),
            Rule.of(
                    "drop-repeated-operand",
                    List.of(TflMath.MAXIMUM, TflMath.MINIMUM, TflMath.LOGICAL_AND, TflMath.LOGICAL_OR),
                    Algebra::dropRepeated),
            Rule.of(
                    "drop-repeated-op",
                    List.of(TflMath.ABS, TflMath.SIGN, TflMath.FLOOR, TflMath.CEIL, TflMath.ROUND),
                    Algebra::dropSecond),
            Rule.of("drop-broadcast", BROADCASTING, Algebra::dropBroadcast),
            Rule.of("fuse-negation", List.of(ADD, SUB), Algebra::fuseNegation),
            Rule.of("fuse-power", TflMath.POW, Algebra::fusePower),
            Rule.of("fuse-rsqrt", DIV, Algebra::fuseRsqrt),
            Rule.of("fuse-squared-difference", List.of(TflMath.SQUARE, MUL), Algebra::fuseSquaredDifference),
            Rule.of("invert-equality", TflMath.LOGICAL_NOT, Algebra::invertEquality));

    private Algebra() {}

    private static Outcome dropNeutral(Match m) {
        Operation op = m.root();
        double neutral = op.is(ADD) || op.is(SUB) || op.is(TflMath.LOGICAL_OR) ? 0 : 1;
        for (int side = op.has(Trait.COMMUTATIVE) ? 0 : 1; side < 2; side++) {
            Value x = m.operand(1 - side);
            if (isAll(m.operand(side), neutral, x)) return m.replaceWith(Clamps.apply(m, x, m.get(ACTIVATION)));
        }
        return m.decline("no operand is neutral without broadcasting the other");
    }

    private static Outcome dropRepeated(Match m) {
        return m.operand(0) == m.operand(1) ? m.replaceWith(m.operand(0)) : m.decline("the operands differ");
    }

    /** f(f(x)) = f(x). */
    private static Outcome dropSecond(Match m) {
        Value x = m.operand(0);
        boolean repeats =
                x.producer(m.root().def()) != null && x.type().equals(m.result().type());
        return repeats ? m.replaceWith(x) : m.decline("it does not follow an op of its own kind");
    }

    /** Whether {@code value} is a constant of one number that leaves the shape of {@code other} alone. */
    private static boolean isAll(Value value, double number, Value other) {
        Tensor constant = value.constant();
        return constant != null && constant.shape().broadcastsTo(other.shape()) && constant.isAll(number);
    }

    /** An op that broadcasts by itself needs no broadcast operand, and no constant that repeats one number. */
    private static Outcome dropBroadcast(Match m) {
        Shape result = m.result().shape();
        for (int i = 0; i < m.root().operandCount(); i++) {
            Input smaller = unbroadcast(m.operand(i));
            if (smaller == null) continue;
            Shape without = smaller instanceof Value value ? value.shape() : Shape.SCALAR;
            for (int k = 0; k < m.root().operandCount(); k++)
                if (k != i) without = without.broadcast(m.operand(k).shape());
            boolean harmless = m.operand(i).shape().isStatic() && without.isRanked() && without.equals(result);
            if (harmless) return m.replaceWith(m.edit(m.root()).setOperand(i, smaller));
        }
        return m.decline("the broadcast decides the shape of the result");
    }

    private static @Nullable Input unbroadcast(Value value) {
        Tensor constant = value.constant();
        if (constant != null) return constant.size() > 1 && constant.isKnownSplat() ? constant.first() : null;
        Operation op = value.producer();
        if (op == null) return null;
        if (op.is(TflArray.BROADCAST_TO)) return op.operand(0);
        if (op.is(TflArray.FILL)) return op.operand(1);
        boolean repeatsUnitAxes = op.is(TflArray.TILE) && op.operand(0).shape().broadcastsTo(value.shape());
        return repeatsUnitAxes ? op.operand(0) : null;
    }

    /** x + -y = x - y, and x - -y = x + y. The sign may also be on a factor of y, as in Keras's layer norm. */
    private static Outcome fuseNegation(Match m) {
        boolean adds = m.root().is(ADD);
        for (int side = 1; side >= (adds ? 0 : 1); side--) {
            Value positive = withoutNegation(m, m.operand(side));
            if (positive == null) continue;
            return m.replaceWith(
                    m.op(adds ? SUB : ADD, m.operand(1 - side), positive).set(ACTIVATION, m.get(ACTIVATION)));
        }
        return m.decline("no operand is negated");
    }

    private static @Nullable Value withoutNegation(Match m, Value value) {
        Operation op = value.producer();
        if (op != null && op.is(NEG)) return op.operand(0);
        if (op == null || !op.is(MUL) || !value.hasOneUse() || op.get(ACTIVATION) != Activation.NONE) return null;
        for (int side = 0; side < 2; side++) {
            Operation negation = op.operand(side).producer(NEG);
            if (negation != null)
                return m.edit(op).setOperand(side, negation.operand(0)).value();
        }
        return null;
    }

    private static Outcome fusePower(Match m) {
        Value x = m.operand(0);
        if (isAll(m.operand(1), 2, x)) return m.replaceWith(m.op(MUL, x, x));
        if (isAll(m.operand(1), 0.5, x)) return m.replaceWith(m.op(TflMath.SQRT, x));
        if (isAll(m.operand(1), -0.5, x)) return m.replaceWith(m.op(TflMath.RSQRT, x));
        return m.decline("no op computes that power");
    }

    private static Outcome fuseRsqrt(Match m) {
        Operation root = m.operand(1).producer(TflMath.SQRT);
        if (root == null || !root.result().hasOneUse() || !isAll(m.operand(0), 1, root.result())) {
            return m.decline("it is not one over a square root");
        }
        return m.replaceWith(Clamps.apply(m, m.call(TflMath.RSQRT, root.operand(0)), m.get(ACTIVATION)));
    }

    private static Outcome fuseSquaredDifference(Match m) {
        Value base = m.operand(0);
        Operation difference = base.producer(SUB);
        boolean squares = m.root().is(TflMath.SQUARE) || m.operand(1) == base;
        if (difference == null
                || !squares
                || !base.hasUses(m.root().operandCount())
                || difference.get(ACTIVATION) != Activation.NONE) {
            return m.decline("it is not the square of a difference that nothing else uses");
        }
        Value squared = m.call(TflMath.SQUARED_DIFFERENCE, difference.operand(0), difference.operand(1));
        return m.replaceWith(Clamps.apply(m, squared, m.get(ACTIVATION)));
    }

    /** Not for the orderings, since both x &lt; y and x &gt;= y are false for NaN. */
    private static Outcome invertEquality(Match m) {
        Operation test = m.operand(0).producer();
        if (test != null && test.is(TflMath.LOGICAL_NOT)) return m.replaceWith(test.operand(0));
        if (test == null || !(test.is(TflMath.EQUAL) || test.is(TflMath.NOT_EQUAL)))
            return m.decline("it is no test of equality");
        return m.replaceWith(m.op(test.is(TflMath.EQUAL) ? TflMath.NOT_EQUAL : TflMath.EQUAL, test.operands()));
    }
}
