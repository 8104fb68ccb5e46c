package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.EXP;
import static dev.tenon.tensorflow.ops.TfMath.LOG;
import static dev.tenon.tensorflow.ops.TfMath.MINIMUM;
import static dev.tenon.tensorflow.ops.TfMath.NEG;
import static dev.tenon.tensorflow.ops.TfMath.SIGMOID;
import static dev.tenon.tensorflow.ops.TfMath.SOFTPLUS;
import static dev.tenon.tensorflow.ops.TfMath.TANH;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shorter forms of the functions that are written with softplus, where less guards against overflow as well. */
final class SoftplusIdioms {
    static final List<Rule> RULES = List.of(
            Rule.of("shorten-log-sigmoid", NEG, SoftplusIdioms::logSigmoid),
            Rule.of("shorten-mish", TANH, SoftplusIdioms::mishGate));

    private SoftplusIdioms() {}

    /** -softplus(-x). The clamp keeps the sigmoid from underflowing, and XNNPACK's from failing on huge operands. */
    private static Outcome logSigmoid(Match m) {
        Value negated = softplusOperand(m);
        Operation negation = negated == null ? null : negated.producer(NEG);
        if (negation == null) return m.decline("");
        Term x = new Term(m, negation.operand(0));
        return m.replaceWith(x.atLeast(-20)
                .atMost(20)
                .apply(SIGMOID)
                .apply(LOG)
                .apply(MINIMUM, x)
                .value());
    }

    /** tanh(softplus(x)), which is 1 whether or not exp overflows. */
    private static Outcome mishGate(Match m) {
        Value x = softplusOperand(m);
        if (x == null) return m.decline("");
        return m.replaceWith(
                new Term(m, x).apply(EXP).plus(1).apply(LOG).apply(TANH).value());
    }

    /** The operand of a float32 softplus that only the root reads. */
    private static @Nullable Value softplusOperand(Match m) {
        Value y = m.operand(0);
        Operation softplus = y.producer(SOFTPLUS);
        return softplus != null && y.hasOneUse() && y.element() == DType.F32 ? softplus.operand(0) : null;
    }
}
