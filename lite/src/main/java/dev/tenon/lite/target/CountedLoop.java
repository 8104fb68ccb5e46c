package dev.tenon.lite.target;

import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.LESS;
import static dev.tenon.lite.ops.TflMath.LOGICAL_AND;

import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.lite.ops.Activation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A WHILE that is shown to take a fixed number of turns. A question that it cannot answer declines the match. */
final class CountedLoop {
    private final Match m;
    private final Operation loop;

    CountedLoop(Match m) {
        this.m = m;
        loop = m.root();
    }

    /** The value that the body gives for one of the loop's variables. */
    Value next(int variable) {
        return loop.body(1).terminator().operand(variable);
    }

    /** Which variable a value is at the start of a turn; -1 if none. */
    int variableOf(Value value) {
        return value.producer() == null && value.block() == loop.body(1) ? value.index() : -1;
    }

    boolean isOutside(Value value) {
        return !loop.contains(value.block().parent());
    }

    boolean startsAtZero(int variable) {
        return isAll(loop.operand(variable), 0);
    }

    /** Whether a value is 0 in the first turn, and 1 more in each after it. */
    boolean isTurn(Value value) {
        int variable = variableOf(value);
        if (variable < 0 || value.rank() != 0 || !value.dtype().isInteger() || !startsAtZero(variable)) return false;
        Operation step = plain(next(variable), ADD);
        return step != null
                && step.operands().contains(value)
                && (isAll(step.operand(0), 1) || isAll(step.operand(1), 1));
    }

    /** The condition must be of tests {@code turn < constant}, joined by "and". */
    long turns() {
        long turns = Long.MAX_VALUE;
        List<Value> tests = new ArrayList<>(loop.body(0).terminator().operands());
        Set<Value> seen = new HashSet<>();
        while (!tests.isEmpty()) {
            Value test = tests.removeLast();
            if (!seen.add(test)) continue;
            Operation both = test.producer(LOGICAL_AND);
            if (both != null) tests.addAll(both.operands());
            else turns = Math.min(turns, limitOf(test));
        }
        return turns;
    }

    private long limitOf(Value test) {
        Operation less = producer(test, LESS);
        Value counter = less.operand(0);
        m.require(
                counter.producer() == null
                        && counter.block() == loop.body(0)
                        && isTurn(loop.body(1).argument(counter.index())),
                "the loop does not count its turns");
        return m.requireConstant(less.operand(1), "the number of turns").asLong();
    }

    /** The op of this kind, with no fused activation, that must compute a value. */
    Operation producer(Value value, OpDef def) {
        Operation op = plain(value, def);
        if (op == null) throw new InvalidOpException("a value does not come from " + def);
        return op;
    }

    static @Nullable Operation plain(Value value, OpDef def) {
        Operation op = value.producer(def);
        return op != null && op.get(Activation.ACTIVATION) == Activation.NONE ? op : null;
    }

    static boolean isAll(Value value, double number) {
        Tensor constant = value.constant();
        return constant != null && constant.isAll(number);
    }
}
