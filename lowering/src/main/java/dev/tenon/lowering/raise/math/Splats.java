package dev.tenon.lowering.raise.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads StableHLO values through their broadcasts. */
final class Splats {
    private Splats() {}

    /** What broadcasts to a value by NumPy's rules. */
    static Value core(Value value) {
        Value core = value;
        for (Operation op = core.producer(); op != null && keepsLastAxes(op); op = core.producer())
            core = op.operand(0);
        return core;
    }

    private static boolean keepsLastAxes(Operation op) {
        if (!op.is(HloArray.BROADCAST_IN_DIM) && !op.is(HloArray.DYNAMIC_BROADCAST_IN_DIM)) return false;
        List<Integer> axes = op.get(HloAttrs.BROADCAST_DIMENSIONS);
        for (int i = 0; i < axes.size(); i++) if (axes.get(i) != op.result().rank() - axes.size() + i) return false;
        return true;
    }

    /** The one number that all elements are known to be, as a scalar. */
    static @Nullable Tensor of(Value value) {
        Tensor constant = core(value).constant();
        if (constant == null || !(constant.type().element() instanceof DType)) return null;
        // A folded broadcast may still be a recipe, but then it is a small one.
        boolean splat = constant.byteSize() <= 2 * Folding.MAX_GROWTH ? constant.isSplat() : constant.isKnownSplat();
        return splat ? constant.first() : null;
    }

    static boolean isAll(Value value, double number) {
        Tensor splat = of(value);
        return splat != null && splat.isAll(number);
    }

    /** Whether two values agree wherever they meet in an element-wise op. */
    static boolean same(Value a, Value b) {
        if (core(a) == core(b)) return true;
        Tensor splat = of(a);
        return splat != null && splat.equals(of(b));
    }
}
