package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** linear(x, w, b) * s + t = linear(x, w * s, b * s + t), when s and t vary by output channel at most. */
final class FoldIntoWeights extends Rule {
    FoldIntoWeights() {
        super("fold-into-weights");
        root(op(Affine.OPS).where(op -> followsLinear(op) || followsLinear(MergeArithmetic.previous(op))));
    }

    private static boolean followsLinear(@Nullable Operation op) {
        Value x = Affine.input(op);
        Operation linear = x == null || !x.hasOneUse() ? null : x.producer();
        return linear != null && Linear.OPS.contains(linear.def());
    }

    @Override
    protected Outcome rewrite(Match m) {
        Affine last = Affine.of(m, m.root());
        Operation between = MergeArithmetic.previous(m.root());
        if (between == null) return m.replaceWith(fold(m, last, m.get(ACTIVATION)));
        // A shift that no bias can hold, such as one for each position, need not keep a scale out of the weights.
        Affine first = Affine.of(m, between);
        if (first.shift() == null || last.scale() == null) return m.decline("no scale follows a shift");
        Affine both = MergeArithmetic.join(m, first, last);
        Value scaled = fold(m, new Affine(both.x(), both.scale(), null), Activation.NONE);
        return m.replaceWith(new Affine(scaled, null, both.shift()).emit(m, m.get(ACTIVATION)));
    }

    /** The layer that gives the input of {@code after}, with that and an activation taken in. */
    private static Value fold(Match m, Affine after, Activation activation) {
        Operation op = Objects.requireNonNull(after.x().producer());
        m.require(op.get(ACTIVATION) == Activation.NONE, "an activation comes between");
        after.requireTameScale(m);
        Linear linear = Linear.of(op);
        Tensor bias = linear.bias(m, op);
        m.require(Affine.isWithin(bias, Affine.ROUNDING_SHIFT), "the bias is large enough to round");
        Draft fused = m.edit(op);
        Tensor scale = after.scale();
        Tensor shift = after.shift();
        if (scale != null) {
            Tensor factors = Linear.perChannel(m, scale, op.result(), "scale");
            fused.setOperand(Linear.WEIGHTS, Linear.scaledWeights(m, op, factors, linear.outputAxis));
            bias = m.evaluate(TflMath.MUL, bias, factors);
        }
        if (shift != null) bias = m.evaluate(TflMath.ADD, bias, Linear.perChannel(m, shift, op.result(), "shift"));
        if (shift != null || !op.operand(linear.bias).isNone()) fused.setOperand(linear.bias, bias);
        return Clamps.apply(m, fused, op.def(), activation);
    }
}
