package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflMath;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Two steps of arithmetic with constants become one where one op can do both, and three become two. */
final class MergeArithmetic extends Rule {
    MergeArithmetic() {
        super("merge-arithmetic");
        root(op(Affine.OPS).where(op -> previous(op) != null));
    }

    static @Nullable Operation previous(Operation op) {
        Value x = Affine.input(op);
        return x == null ? null : Affine.behind(x);
    }

    @Override
    protected Outcome rewrite(Match m) {
        Operation second = Objects.requireNonNull(previous(m.root()));
        Affine merged = join(m, Affine.of(m, second), Affine.of(m, m.root()));
        if (!merged.isOneOp()) {
            Operation first = previous(second);
            if (first == null) return m.decline("a scale and a shift need two ops");
            merged = join(m, Affine.of(m, first), merged);
        }
        return m.replaceWith(merged.emit(m, m.get(ACTIVATION)));
    }

    static Affine join(Match m, Affine first, Affine second) {
        first.requireTame(m);
        second.requireTame(m);
        m.require(
                first.shiftsWithin(second.scale() == null ? Affine.ROUNDING_SHIFT : Affine.CENTRING_SHIFT),
                "the shift is too large to apply last");
        Tensor shift = first.shift();
        Tensor scale = second.scale();
        if (shift != null && scale != null) Affine.requireUncentred(m, Affine.merge(m, TflMath.MUL, shift, scale));
        Affine joined = first.then(m, second);
        joined.requireTame(m);
        return joined;
    }
}
