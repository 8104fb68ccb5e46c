package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;

/** exp(x) / sum(exp(x)) = softmax(x) along the last axis, with or without the maximum taken off x first. */
final class FuseSoftmax extends Rule {
    private final Pattern<Value> x = any();

    FuseSoftmax() {
        super("fuse-softmax");
        Pattern<Operation> maximum =
                op(TflMath.REDUCE_MAX, x).where(Reductions::keepsLastAxis).shared();
        Pattern<Operation> shifted =
                op(TflMath.SUB, x, maximum).with(ACTIVATION, Activation.NONE).shared();
        Pattern<Operation> exp = op(TflMath.EXP, either(shifted, x)).shared();
        root(op(TflMath.DIV, exp, op(TflMath.SUM, exp).where(Reductions::keepsLastAxis)));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Value softmax = m.op(TflNn.SOFTMAX, m.get(x)).set(TflNn.BETA, 1f).value();
        return m.replaceWith(Clamps.apply(m, softmax, m.get(ACTIVATION)));
    }
}
