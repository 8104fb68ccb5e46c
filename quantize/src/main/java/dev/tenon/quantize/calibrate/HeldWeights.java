package dev.tenon.quantize.calibrate;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.fuse.Linear;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps a module's {@linkplain Tensor#deferred deferred} weights computed, as far as a share of the heap allows. Work
 * with data reads them about ten times. Only its speed depends on this.
 */
public final class HeldWeights {
    private static final int HEAP_SHARE = 8;

    private HeldWeights() {}

    public static <T> T during(IrModule module, Supplier<T> work) {
        List<MemorySegment> held = new ArrayList<>();
        long room = Runtime.getRuntime().maxMemory() / HEAP_SHARE;
        for (Operation op : module.walk()) {
            Tensor weights =
                    Linear.OPS.contains(op.def()) ? op.operand(Linear.WEIGHTS).constant() : null;
            if (weights == null || weights.isLarge() || weights.byteSize() > room) continue;
            held.add(weights.data());
            room -= weights.byteSize();
        }
        try {
            return work.get();
        } finally {
            Reference.reachabilityFence(held);
        }
    }
}
