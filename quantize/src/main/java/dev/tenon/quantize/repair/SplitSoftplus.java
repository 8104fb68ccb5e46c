package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.ABS;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.EXP;
import static dev.tenon.lite.ops.TflMath.LOG;
import static dev.tenon.lite.ops.TflMath.LOGISTIC;
import static dev.tenon.lite.ops.TflMath.RELU;
import static dev.tenon.lite.ops.TflMath.SUB;

import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;

/** log(exp(x) + 1) = relu(x) - log(logistic(|x|)). No step is fine enough for the range of exp(x). */
final class SplitSoftplus extends Rule {
    private final Pattern<Value> x = any();

    SplitSoftplus(Recipe recipe) {
        super("split-softplus");
        root(op(LOG, op(ADD, op(EXP, x), scalar(1)).where(Repairs::isPlain))
                .where(op -> Repairs.applies(op, recipe, Mode::isInteger)));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Value bend = m.call(LOG, m.call(LOGISTIC, m.call(ABS, m.get(x))));
        return m.replaceWith(m.call(SUB, m.call(RELU, m.get(x)), bend));
    }
}
