package dev.tenon.lite.target;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflOp;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Questions about the operators of a file that every device asks. */
public final class Operators {
    private Operators() {}

    public static boolean isOperator(Operation op) {
        return op.def() instanceof TflOp def && def.code() != TflOp.NO_CODE;
    }

    /** The operands that are not left out, then the results. */
    static List<Value> tensors(Operation op) {
        List<Value> values = new ArrayList<>(op.operands());
        values.addAll(op.results());
        values.removeIf(value -> !(value.type() instanceof TensorType));
        return values;
    }

    static boolean isStatic(Operation op) {
        return tensors(op).stream().allMatch(value -> value.shape().isStatic() || storage(value) == null);
    }

    static int highestRank(Operation op) {
        return tensors(op).stream().mapToInt(Value::rank).max().orElse(0);
    }

    /** Whether a value is stored in the file, or left out. */
    static boolean isFixed(Value value) {
        Operation producer = value.producer();
        return value.isNone() || (producer != null && producer.has(Trait.CONSTANT));
    }

    /** The type that the elements have in memory; null for a handle. */
    static @Nullable DType storage(Value value) {
        if (value.element() instanceof QuantizedType quantized) return quantized.storage();
        return value.element() instanceof DType dtype ? dtype : null;
    }
}
