package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.TflMath.KEEP_DIMS;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import java.util.List;

/** Rules around reductions. */
final class Reductions {
    static final List<TflOp> OPS = List.of(
            TflMath.SUM,
            TflMath.MEAN,
            TflMath.REDUCE_MAX,
            TflMath.REDUCE_MIN,
            TflMath.REDUCE_PROD,
            TflMath.REDUCE_ANY,
            TflMath.REDUCE_ALL);

    static final Rule RESHAPE_AFTER = Rule.of("fuse-keep-dims", TflArray.RESHAPE, Reductions::reshapeAfter);

    static final Rule DROP_IDLE = Rule.of("drop-idle-reduction", OPS, Reductions::dropIdle);

    private Reductions() {}

    private static Outcome dropIdle(Match m) {
        Value x = m.operand(0);
        long[] axes = m.operand(1).constantInts();
        if (axes == null || x.rank() < 1 || !x.type().equals(m.result().type())) return m.decline("the type changes");
        for (long axis : axes) if (x.shape().dim((int) axis) != 1) return m.decline("an axis may be longer than 1");
        return m.replaceWith(x);
    }

    /** A reshape that puts the reduced axes back, or takes them away, is the other setting of keep_dims. */
    private static Outcome reshapeAfter(Match m) {
        Operation reduction = m.operand(0).producer();
        if (reduction == null
                || !OPS.contains(reduction.def())
                || !reduction.result().hasOneUse()) {
            return m.decline("no reduction serves only this op");
        }
        return m.replaceWith(reshaped(m, reduction, m.result().shape()));
    }

    /** The result of a reduction in another shape. The rule declines unless keep_dims can give that. */
    static Value reshaped(Match m, Operation reduction, Shape shape) {
        Value other =
                m.edit(reduction).set(KEEP_DIMS, !reduction.get(KEEP_DIMS)).value();
        m.require(Layouts.areProvablyEqual(other.shape(), shape), "the reshape does more than that");
        return other;
    }

    /** Whether a reduction runs along the last axis alone, and keeps it. */
    static boolean keepsLastAxis(Operation op) {
        long[] axes = op.operand(1).constantInts();
        return op.get(KEEP_DIMS)
                && axes != null
                && axes.length == 1
                && (axes[0] == -1 || axes[0] == Math.max(op.operand(0).rank(), 0) - 1);
    }
}
