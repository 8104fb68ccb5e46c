package dev.tenon.lite.fuse;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;

/** Two pads with zeros are one. */
final class MergePads extends Rule {
    private final Pattern<Value> x = any();
    private final Pattern<Tensor> inner = constant();
    private final Pattern<Tensor> outer = constant();

    MergePads() {
        super("merge-pads");
        root(op(TflArray.PAD, op(TflArray.PAD, x, inner), outer));
    }

    @Override
    protected Outcome rewrite(Match m) {
        return m.replaceWith(m.edit(m.root())
                .setOperand(0, m.get(x))
                .setOperand(1, m.evaluate(TflMath.ADD, m.get(inner), m.get(outer))));
    }
}
