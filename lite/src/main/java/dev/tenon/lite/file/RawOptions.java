package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import java.lang.foreign.MemorySegment;

/**
 * Copies an options table whose schema is unknown. Any field could be the offset of a vector or a string, so all that
 * one could reach is copied with the table, at the same distance.
 */
final class RawOptions {
    private static final int MAX_BYTES = 64 << 10;
    private static final int ALIGNMENT = Long.BYTES;

    private RawOptions() {}

    static boolean canCopy(Table table) {
        long length = endOf(table) - table.position();
        return length <= MAX_BYTES && table.tryCharge(length);
    }

    private static long endOf(Table table) {
        long fileEnd = table.file().byteSize();
        long tableEnd = Math.min(table.position() + Math.max(table.size(), Integer.BYTES), fileEnd);
        long end = tableEnd;
        for (int field = 0; field < table.fieldCount(); field++) {
            long at = table.position() + table.offset(field);
            if (!table.has(field) || at % Integer.BYTES != 0 || at + Integer.BYTES > tableEnd) continue;
            long target = at + Integer.toUnsignedLong(table.i32(field));
            long first = target + Integer.BYTES;
            if (target < tableEnd || target % Integer.BYTES != 0 || first > fileEnd) continue;
            long count = Integer.toUnsignedLong(table.file().get(Table.INT, target));
            if (first + count <= fileEnd) end = Math.max(end, Math.min(first + count * Long.BYTES + 1, fileEnd));
        }
        return end;
    }

    /** Returns the copy's offset. */
    static int write(FlatBufferBuilder out, Table table) {
        MemorySegment vtable = table.vtable();
        long length = endOf(table) - table.position();
        int start = (int) (aligned(vtable.byteSize()) + table.position() % ALIGNMENT);
        byte[] copy = new byte[(int) aligned(start + length)];
        MemorySegment target = MemorySegment.ofArray(copy).copyFrom(vtable);
        MemorySegment.copy(table.file(), table.position(), target, start, length);
        target.set(Table.INT, start, start);
        out.prep(ALIGNMENT, copy.length);
        for (int i = copy.length - 1; i >= 0; i--) out.putByte(copy[i]);
        return out.offset() - start;
    }

    private static long aligned(long size) {
        return Math.ceilDiv(size, ALIGNMENT) * ALIGNMENT;
    }
}
