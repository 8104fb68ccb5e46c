package dev.tenon.quantize.plan;

import dev.tenon.ir.DType;
import dev.tenon.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ranges of a module's float values. One that no sample reached has none. */
public interface Ranges {
    /** One range for values that must share a scale, when they are stored in this type. Null if none has any. */
    @Nullable
    Range of(List<Value> tied, DType storage);

    /** The same ranges for a copy of the module, given the copy of each value. */
    default Ranges ofCopy(Map<Value, Value> copies) {
        Map<Value, Value> originals = new HashMap<>();
        copies.forEach((original, copy) -> originals.put(copy, original));
        return (tied, storage) -> of(
                tied.stream().map(value -> originals.getOrDefault(value, value)).toList(), storage);
    }
}
