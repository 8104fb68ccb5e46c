package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.MEAN;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.RSQRT;
import static dev.tenon.lite.ops.TflMath.SUB;

import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.OpPattern;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import java.util.List;

/**
 * x * k + (b - mean * k) = (x - mean) * r * g + b, where k = r * g. Keras normalizes in the first way, which rounds two
 * large terms that then cancel. In the second, g and b come last, where the next weights can take them in.
 */
final class CentreFirst extends Rule {
    private final Pattern<Value> x = any();
    private final Pattern<Operation> mean = op(MEAN, x).shared();
    private final Pattern<Operation> r = op(RSQRT).shared();
    private final Pattern<Tensor> g = constant();
    private final Pattern<Tensor> b = constant();

    CentreFirst(Recipe recipe) {
        super("centre-first");
        Pattern<Value> k = either(plain(MUL, r, g).shared(), r);
        Pattern<Operation> scaledMean = plain(MUL, mean, k);
        Pattern<Operation> shift = plain(SUB, b, scaledMean);
        root(op(List.of(ADD, SUB), plain(MUL, x, k), either(shift, scaledMean))
                .where(op -> Repairs.applies(op, recipe, Mode::isInteger)));
    }

    private static OpPattern plain(OpDef def, Pattern<?>... operands) {
        return op(def, operands).where(Repairs::isPlain);
    }

    @Override
    protected Outcome rewrite(Match m) {
        m.require(m.root().is(ADD) == m.has(b), "the mean is not taken off");
        Draft y = m.op(MUL, m.call(SUB, m.get(x), m.value(mean)), m.value(r));
        if (m.has(g)) y = m.op(MUL, y.value(), m.get(g));
        if (m.has(b)) y = m.op(ADD, y.value(), m.get(b));
        return m.replaceWith(y.set(ACTIVATION, m.get(ACTIVATION)));
    }
}
