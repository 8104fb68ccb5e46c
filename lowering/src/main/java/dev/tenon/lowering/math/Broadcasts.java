package dev.tenon.lowering.math;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;

/** Broadcasts operands explicitly, for kernels that cannot, or not at their rank. */
final class Broadcasts {
    /** Every kernel that broadcasts at all does so up to this rank. */
    private static final int SAFE_RANK = 4;

    private Broadcasts() {}

    /** For ops whose own lowering has declined. */
    static Rule rule(List<OpDef> ops) {
        return Rule.of("broadcast-high-rank", ops, Broadcasts::highRank);
    }

    static Value shapeOf(Builder b, Value x) {
        return b.op(TfArray.SHAPE, x).element(DType.I32).value();
    }

    /** The operands of the root, each with the shape of its result. */
    static List<Value> toOneShape(Match m) {
        List<Value> operands = m.root().operands();
        Value shape = resultShape(m);
        operands.replaceAll(operand -> expand(m, operand, shape));
        return operands;
    }

    private static Outcome highRank(Match m) {
        if (m.result().rank() <= SAFE_RANK) return m.decline("");
        if (m.root().is(TfMath.SQUARED_DIFFERENCE) && m.result().element() == DType.F32) {
            // Sub broadcasts at higher ranks, which group normalization needs.
            return m.replaceWith(m.call(TfMath.SQUARE, m.call(TfMath.SUB, m.operand(0), m.operand(1))));
        }
        if (m.result().shape().isStatic()) {
            List<Value> expanded = toOneShape(m);
            if (expanded.equals(m.root().operands())) return m.decline("");
            return m.replaceWith(m.op(m.root().def(), expanded));
        }
        // Unknown sizes that are equal cannot be told from those that broadcast, so the op runs on vectors.
        Value shape = resultShape(m);
        List<Value> vectors = m.root().operands();
        vectors.replaceAll(
                x -> m.call(TfArray.RESHAPE, x.shape().size() == 1 ? x : expand(m, x, shape), Tensor.ints(-1)));
        return m.replaceWith(m.op(TfArray.RESHAPE, m.op(m.root().def(), vectors).value(), shape)
                .type(m.result().type()));
    }

    private static Value resultShape(Match m) {
        if (m.result().shape().isStatic())
            return m.constant(Tensor.ints(m.result().shape().dims()));
        List<Value> operands = m.root().operands();
        for (Value operand : operands) if (isFull(m, operand)) return shapeOf(m, operand);
        Value shape = shapeOf(m, operands.getFirst());
        for (Value other : operands.subList(1, operands.size())) {
            shape = m.call(TfArray.BROADCAST_ARGS, shape, shapeOf(m, other));
        }
        return shape;
    }

    private static Value expand(Match m, Value operand, Value shape) {
        if (isFull(m, operand)) return operand;
        return m.op(TfArray.BROADCAST_TO, operand, shape)
                .type(operand.tensorType().with(m.result().shape()))
                .value();
    }

    /** Whether an operand is certain to have the result's shape. */
    private static boolean isFull(Match m, Value operand) {
        for (Value other : m.root().operands()) {
            if (other != operand && !other.shape().broadcastsTo(operand.shape())) return false;
        }
        return true;
    }
}
