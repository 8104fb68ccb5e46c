package dev.tenon.quantize.plan;

import dev.tenon.ir.DType;
import dev.tenon.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ranges of a module's float values. One that no sample reached has none. */
public interface Ranges {
    /** One range for values that must share a scale, when they are stored in this type. Null if none has any. */
    @Nullable
    Range of(List<Value> tied, DType storage);
}
