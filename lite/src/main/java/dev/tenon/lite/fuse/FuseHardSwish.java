package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** x * relu6(x + 3) / 6 = hard_swish(x), however the three factors are grouped. */
final class FuseHardSwish extends Rule {
    FuseHardSwish() {
        super("fuse-hard-swish");
        root(op(List.of(TflMath.MUL, TflMath.DIV)).where(op -> op.result().element() == DType.F32));
    }

    @Override
    protected Outcome rewrite(Match m) {
        List<Value> factors = new ArrayList<>();
        double constant = 1;
        for (Value operand : m.root().operands()) {
            Operation inner = operand.producer();
            boolean divides = m.root().is(TflMath.DIV) && operand == m.operand(1);
            if (inner != null && !divides && isProduct(inner)) {
                constant *= collect(inner.operand(0), false, factors);
                constant *= collect(inner.operand(1), inner.is(TflMath.DIV), factors);
            } else {
                constant *= collect(operand, divides, factors);
            }
        }
        if (factors.size() != 2 || !(Math.abs(constant * 6 - 1) < 1e-5))
            return m.decline("it is not a sixth of a product");
        for (int gate = 0; gate < 2; gate++) {
            Value x = factors.get(1 - gate);
            if (isGate(factors.get(gate).producer(TflMath.ADD), x)) {
                return m.replaceWith(Clamps.apply(m, m.call(TflMath.HARD_SWISH, x), m.get(ACTIVATION)));
            }
        }
        return m.decline("no factor is relu6(x + 3)");
    }

    /** A product that is one of the two groups. One that has other users is x itself. */
    private static boolean isProduct(Operation op) {
        return (op.is(TflMath.MUL) || op.is(TflMath.DIV))
                && op.result().hasOneUse()
                && op.get(ACTIVATION) == Activation.NONE;
    }

    /** Gives the factor that a constant stands for; any other value goes into {@code factors}. */
    private static double collect(Value value, boolean divides, List<Value> factors) {
        Tensor constant = value.constant();
        if (constant != null && constant.size() == 1) return divides ? 1 / constant.asDouble() : constant.asDouble();
        factors.add(value);
        return divides ? Double.NaN : 1;
    }

    private static boolean isGate(@Nullable Operation add, Value x) {
        if (add == null
                || add.get(ACTIVATION) != Activation.RELU6
                || !add.operands().contains(x)) return false;
        Tensor offset = add.operand(add.operand(0) == x ? 1 : 0).constant();
        return offset != null && offset.size() == 1 && offset.isAll(3);
    }
}
