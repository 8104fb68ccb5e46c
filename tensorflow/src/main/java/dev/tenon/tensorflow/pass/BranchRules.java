package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;

/** Decides the conditions that are known at conversion time. */
public final class BranchRules {
    public static final List<Rule> RULES = List.of(
            Rule.of("expand-to-bool", TfControl.TO_BOOL, BranchRules::toBool),
            Rule.of("take-constant-branch", TfControl.IF_REGION, BranchRules::takeBranch),
            Rule.of("skip-idle-loop", TfControl.WHILE_REGION, BranchRules::skipLoop));

    private BranchRules() {}

    private static Outcome toBool(Match m) {
        Value x = m.operand(0);
        if (x.rank() < 0 && x.producer(TfArray.SQUEEZE) != null) {
            // This is how tf.cond and tf.while_loop make a scalar of a condition whose shape they do not know.
            x = m.call(TfArray.RESHAPE, x, Tensor.ints());
        }
        if (x.rank() < 0) return m.decline("the rank of the condition must be known");
        if (x.rank() > 0) x = m.op(TfArray.SIZE, x).element(DType.I32).value();
        if (x.dtype() == DType.BOOL) return m.replaceWith(x);
        Tensor zero = x.dtype() == DType.STRING
                ? Tensor.ofStrings(x.tensorType(), List.of(new byte[0]))
                : Tensor.scalar(x.dtype(), 0);
        return m.replaceWith(m.op(TfMath.NOT_EQUAL, x, zero).element(DType.BOOL));
    }

    private static Outcome takeBranch(Match m) {
        Tensor condition = m.operand(0).constant();
        if (condition == null) return m.decline("");
        return m.replaceWith(m.inline(m.root().body(condition.isAll(0) ? 1 : 0), List.of()));
    }

    private static Outcome skipLoop(Match m) {
        Block condition = m.root().body(0);
        Tensor answer = condition.terminator().operand(0).constant();
        if (answer == null || !answer.isAll(0)) return m.decline("");
        m.inline(condition, m.root().operands()); // It runs once, and may have effects.
        return m.replaceWith(m.root().operands());
    }
}
