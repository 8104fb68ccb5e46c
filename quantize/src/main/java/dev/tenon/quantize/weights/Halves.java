package dev.tenon.quantize.weights;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gives constants in half precision, where that is safe and makes the file smaller. */
final class Halves {
    /** A smaller constant saves fewer bytes than the op that widens it takes. */
    private static final int LEAST_SIZE = 128;

    private static final float LARGEST = 65504;

    /** Below the least normal value, precision is lost bit by bit. */
    private static final float LEAST_NORMAL = 0x1p-14f;

    /** A small divisor must not become zero. */
    private static final List<OpDef> DIVISIONS = List.of(TflMath.DIV, TflMath.FLOOR_DIV, TflMath.FLOOR_MOD);

    private static final List<OpDef> PAIRING = List.of(TflNn.CONV_2D, TflNn.DEPTHWISE_CONV_2D, TflNn.FULLY_CONNECTED);

    private final PassContext context;
    private final Map<Object, Float> peaks = new HashMap<>();

    Halves(PassContext context) {
        this.context = context;
    }

    /**
     * Whether an operand is a filter or bias that XNNPACK reads in half precision, if nothing but such operands uses
     * its dequantize. It then takes the one to be stored as the other is, and gives wrong values if it is not.
     */
    static boolean isPaired(Operation op, int operand) {
        return operand > 0 && PAIRING.contains(op.def());
    }

    /** The operands that are to be halved, by index. */
    Map<Integer, Tensor> of(Operation op) {
        Map<Integer, Tensor> halves = new TreeMap<>();
        for (int index = 0; index < op.operandCount(); index++) {
            if (isPaired(op, index) || (index == 1 && DIVISIONS.contains(op.def()))) continue;
            Tensor floats = op.operand(index).constant();
            if (floats != null && isWorthwhile(op, floats)) halves.put(index, halved(floats));
        }
        Tensor filter = isPaired(op, 1) ? op.operand(1).constant() : null;
        if (filter == null || !isWorthwhile(op, filter)) return halves;
        if (op.operandCount() > 2 && !op.operand(2).isNone()) {
            Tensor bias = op.operand(2).constant();
            if (bias == null || !fits(op, bias)) return halves;
            halves.put(2, halved(bias));
        }
        halves.put(1, halved(filter));
        return halves;
    }

    private boolean isWorthwhile(Operation op, Tensor floats) {
        return floats.size() >= LEAST_SIZE && fits(op, floats) && (peak(floats) == 0 || peak(floats) >= LEAST_NORMAL);
    }

    private boolean fits(Operation op, Tensor floats) {
        if (floats.type().element() != DType.F32) return false;
        if (peak(floats) <= LARGEST) return true;
        context.warn("constants of " + op.describe() + " stay float32: one reaches " + peak(floats)
                + ", and float16 ends at " + (int) LARGEST);
        return false;
    }

    private float peak(Tensor floats) {
        return peaks.computeIfAbsent(floats.contentKey(), _ -> finitePeak(floats));
    }

    private static Tensor halved(Tensor floats) {
        return Narrowing.HALVES.apply(floats.reshape(floats.size())).reshape(floats.shape());
    }

    /** Half precision has infinities and NaN too, so those need no room. */
    private static float finitePeak(Tensor floats) {
        float[] peak = {0};
        Channels.scan(floats, QuantizedType.PER_TENSOR, (_, values, from, to) -> {
            float most = peak[0];
            for (int i = from; i < to; i++) {
                float magnitude = Math.abs(values[i]);
                if (magnitude > most && magnitude <= Float.MAX_VALUE) most = magnitude;
            }
            peak[0] = most;
        });
        return peak[0];
    }
}
