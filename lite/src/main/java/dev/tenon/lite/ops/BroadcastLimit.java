package dev.tenon.lite.ops;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A kernel that takes operands of one shape at any rank, but broadcasts only up to this one. */
record BroadcastLimit(int rank) implements TflOp.Limit {
    static final BroadcastLimit NONE = new BroadcastLimit(0);

    /** The op version that first broadcast more than four dimensions. */
    record Version(int version) implements ToIntFunction<Operation> {
        @Override
        public int applyAsInt(Operation op) {
            return op.result().rank() > 4 && mayBroadcast(op) ? version : 1;
        }
    }

    @Override
    public @Nullable String refusal(Operation op) {
        if (rank == 0) {
            // Equal unknown sizes pass, since only the lowering can know that they agree.
            return op.operand(0).shape().equals(op.operand(1).shape()) ? null : "which does not broadcast";
        }
        return op.result().rank() > rank && mayBroadcast(op)
                ? "which broadcasts at most " + rank + " dimensions"
                : null;
    }

    private static boolean mayBroadcast(Operation op) {
        Value first = op.operand(0);
        for (Value other : op.operands()) {
            if (other != first && !(first.shape().isStatic() && first.shape().equals(other.shape()))) return true;
        }
        return false;
    }
}
