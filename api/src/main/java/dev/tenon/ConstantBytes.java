package dev.tenon;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.TflQuantization;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts the bytes that a file holds for each constant, the first time that it is asked about it. */
final class ConstantBytes {
    private final @Nullable TfliteReader origin;
    private final boolean isRewritten;
    private final Set<Object> counted = new HashSet<>();

    private ConstantBytes(@Nullable TfliteReader origin, boolean isRewritten) {
        this.origin = origin;
        this.isRewritten = isRewritten;
    }

    /** For a file as it is, which may hold equal constants twice. */
    static ConstantBytes asStored(TfliteReader file) {
        return new ConstantBytes(file, false);
    }

    /** Tenon writes equal constants once, and keeps those of a .tflite source packed. */
    static ConstantBytes asWritten(@Nullable TfliteReader origin) {
        return new ConstantBytes(origin, true);
    }

    /** Is 0 for a value that is computed. */
    long take(Value value) {
        Tensor constant = value.constant();
        if (constant == null) return 0;
        MemorySegment stored = origin == null ? null : origin.storedBytesOf(constant);
        if (stored == null && !isRewritten) return 0; // the reader made it of an operator's options
        if (!counted.add(isRewritten ? constant.contentKey() : stored)) return 0;
        if (stored != null) return stored.byteSize();
        return TflQuantization.isPacked(value) ? Math.ceilDiv(constant.size(), 2) : constant.byteSize();
    }
}
