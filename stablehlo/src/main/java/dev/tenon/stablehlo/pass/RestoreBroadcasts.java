package dev.tenon.stablehlo.pass;

import dev.tenon.ir.ElementType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.quant.QuantMath;
import dev.tenon.stablehlo.types.QuantTypes;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores a constant that repeats along some axes once, with a broadcast. Folding makes many such, of biases above all. */
public final class RestoreBroadcasts implements Pass {
    /** Less than this saves fewer bytes than the broadcast takes. Folding makes nothing much larger than the most. */
    private static final long LEAST_BYTES = 512, MOST_BYTES = 4 * Folding.MAX_GROWTH;

    @Override
    public String name() {
        return "stablehlo-restore-broadcasts";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        for (Operation op : module.walk()) {
            if (!op.is(Hlo.CONSTANT) || !(op.attributes().find(OpDef.VALUE.name()) instanceof Tensor whole)) continue;
            if (whole.byteSize() < LEAST_BYTES || whole.byteSize() > MOST_BYTES) continue;
            // A writer does not look for one value in a tensor that is computed.
            if (whole.isSplat()) op.set(OpDef.VALUE, Tensor.splat(whole.shape(), whole.first()));
            else restore(op, whole);
        }
    }

    private static void restore(Operation constant, Tensor whole) {
        QuantizedType type = QuantTypes.of(constant.result());
        int scaled = type == null ? QuantizedType.PER_TENSOR : type.axis();
        byte[] bytes = whole.data().toArray(ValueLayout.JAVA_BYTE);
        List<Integer> kept = new ArrayList<>();
        int run = whole.dtype().bytes();
        for (int axis = whole.rank() - 1; axis >= 0; axis--) {
            int count = (int) whole.shape().dim(axis);
            byte[] once = axis == scaled ? null : withoutRepeats(bytes, run, count);
            if (once != null) {
                bytes = once;
            } else {
                kept.addFirst(axis);
                run *= count;
            }
        }
        if (bytes.length == whole.byteSize()) return;
        ElementType element = type == null ? whole.dtype() : QuantTypes.along(kept.indexOf(scaled), type);
        Shape shape = Shape.of(kept.stream().mapToLong(whole.shape()::dim).toArray());
        QuantMath b = new QuantMath(constant);
        Value part = b.constant(Tensor.of(new TensorType(element, shape), MemorySegment.ofArray(bytes)));
        constant.replaceWith(List.of(b.broadcast(part, kept, constant.result())));
    }

    /** The first of each {@code count} runs of bytes, or null unless the others equal it. */
    private static byte @Nullable [] withoutRepeats(byte[] bytes, int run, int count) {
        byte[] once = new byte[bytes.length / count];
        for (int from = 0; from < bytes.length; from += run * count) {
            int end = from + run * count;
            if (!Arrays.equals(bytes, from, end - run, bytes, from + run, end)) return null;
            System.arraycopy(bytes, from, once, from / count, run);
        }
        return once;
    }
}
