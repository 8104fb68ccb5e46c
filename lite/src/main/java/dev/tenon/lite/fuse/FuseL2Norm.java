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

/** x * rsqrt(max(sum(x^2), 1e-12)) = l2_normalization(x). The kernel's own floor is that one, and no other will do. */
final class FuseL2Norm extends Rule {
    private final Pattern<Value> x = any();

    FuseL2Norm() {
        super("fuse-l2-norm");
        Pattern<Value> squares =
                either(op(TflMath.SQUARE, x), op(TflMath.MUL, x, x).with(ACTIVATION, Activation.NONE));
        Pattern<Operation> sum = op(TflMath.SUM, squares).where(Reductions::keepsLastAxis);
        root(op(TflMath.MUL, x, op(TflMath.RSQRT, op(TflMath.MAXIMUM, sum, scalar(1e-12)))));
    }

    @Override
    protected Outcome rewrite(Match m) {
        return m.replaceWith(Clamps.apply(m, m.call(TflNn.L2_NORMALIZATION, m.get(x)), m.get(ACTIVATION)));
    }
}
