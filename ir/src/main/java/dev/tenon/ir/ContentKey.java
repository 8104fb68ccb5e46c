package dev.tenon.ir;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** Stands for some bytes in a map. Hashing reads a few of them; only equal hashes lead to reading all. */
final class ContentKey {
    private static final int SAMPLES = 64;

    private final MemorySegment data;
    private final int hash;

    ContentKey(MemorySegment data) {
        this.data = data;
        long size = data.byteSize();
        // An odd step visits every byte position of an element. Staying near the start keeps a mapped file on disk.
        long step = Math.min(size / SAMPLES, SAMPLES) | 1;
        int sampled = Long.hashCode(size);
        for (long at = 0; at < size && at < 2 * SAMPLES * step; at += step) {
            sampled = 31 * sampled + data.get(ValueLayout.JAVA_BYTE, at);
        }
        hash = sampled;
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
