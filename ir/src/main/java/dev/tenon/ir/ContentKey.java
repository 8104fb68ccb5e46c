package dev.tenon.ir;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Stands for some bytes in a map. Hashing reads one page of them; only equal hashes lead to reading all. */
final class ContentKey {
    private static final int HASHED_BYTES = 4096;

    private final MemorySegment data;
    private final int hash;

    ContentKey(MemorySegment data) {
        this.data = data;
        CRC32C crc = new CRC32C();
        crc.update(data.asSlice(0, Math.min(data.byteSize(), HASHED_BYTES)).toArray(ValueLayout.JAVA_BYTE));
        hash = (int) (crc.getValue() + data.byteSize());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ContentKey that
                && hash == that.hash
                && data.byteSize() == that.data.byteSize()
                && (data.equals(that.data) || data.mismatch(that.data) < 0);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
