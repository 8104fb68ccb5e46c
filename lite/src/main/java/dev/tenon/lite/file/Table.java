package dev.tenon.lite.file;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table in a flatbuffer that nobody has checked. A field that is left out reads as zero or as empty. */
final class Table {
    static final ValueLayout.OfShort SHORT = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfFloat FLOAT =
            ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** A vtable starts with its own size and the table's. */
    private static final int VTABLE_HEADER = 4;

    private final MemorySegment file;
    private final Budget budget;
    private final long position;
    private final long vtable;
    private final int fieldCount;

    /** Offsets can point to one vector many times over, so what is copied out is limited by the file's size. */
    private static final class Budget {
        long bytesLeft;
    }

    private Table(MemorySegment file, Budget budget, long position) {
        this.file = file;
        this.budget = budget;
        this.position = position;
        vtable = position - file.get(INT, within(position, Integer.BYTES));
        int size = Short.toUnsignedInt(file.get(SHORT, within(vtable, VTABLE_HEADER)));
        if (size < VTABLE_HEADER) throw new Malformed("the table at byte " + position + " has no layout");
        within(vtable, size);
        fieldCount = (size - VTABLE_HEADER) / Short.BYTES;
        charge(size);
    }

    /** The file has at least four bytes. */
    static Table root(MemorySegment file) {
        Budget budget = new Budget();
        budget.bytesLeft = 8 * file.byteSize() + (1 << 20);
        return new Table(file, budget, Integer.toUnsignedLong(file.get(INT, 0)));
    }

    private long within(long start, long length) {
        if (start >= 0 && length >= 0 && start <= file.byteSize() - length) return start;
        throw new Malformed("it refers to " + Long.toUnsignedString(length) + " bytes at " + start + ", but has "
                + file.byteSize() + " in all");
    }

    void charge(long bytes) {
        if (!tryCharge(bytes)) throw new Malformed("its tables overlap, and describe far more than it holds");
    }

    boolean tryCharge(long bytes) {
        if (bytes > budget.bytesLeft) return false;
        budget.bytesLeft -= bytes;
        return true;
    }

    MemorySegment file() {
        return file;
    }

    long position() {
        return position;
    }

    /** A range that is given from the start of the file. */
    MemorySegment range(long start, long length) {
        return file.asSlice(within(start, length), length);
    }

    int fieldCount() {
        return fieldCount;
    }

    /** The table's length in bytes. */
    int size() {
        return Short.toUnsignedInt(file.get(SHORT, vtable + Short.BYTES));
    }

    MemorySegment vtable() {
        return file.asSlice(vtable, VTABLE_HEADER + (long) Short.BYTES * fieldCount);
    }

    /** Where a field is within the table; 0 if it is left out. */
    int offset(int field) {
        return field < fieldCount ? Short.toUnsignedInt(file.get(SHORT, vtable + VTABLE_HEADER + 2L * field)) : 0;
    }

    boolean has(int field) {
        return offset(field) != 0;
    }

    boolean hasAnyFrom(int first) {
        for (int field = first; field < fieldCount; field++) if (has(field)) return true;
        return false;
    }

    private long at(int field, int width) {
        return within(position + offset(field), width);
    }

    int u8(int field) {
        return has(field) ? Byte.toUnsignedInt(file.get(JAVA_BYTE, at(field, 1))) : 0;
    }

    boolean bool(int field) {
        return u8(field) != 0;
    }

    int i32(int field) {
        return has(field) ? file.get(INT, at(field, Integer.BYTES)) : 0;
    }

    long i64(int field) {
        return has(field) ? file.get(LONG, at(field, Long.BYTES)) : 0;
    }

    float f32(int field) {
        return Float.intBitsToFloat(i32(field));
    }

    private long follow(long offset) {
        return offset + Integer.toUnsignedLong(file.get(INT, offset));
    }

    @Nullable
    Table table(int field) {
        return has(field) ? new Table(file, budget, follow(at(field, Integer.BYTES))) : null;
    }

    /** The elements of a vector, in place. */
    MemorySegment vector(int field, int width) {
        if (!has(field)) return file.asSlice(0, 0);
        long start = within(follow(at(field, Integer.BYTES)), Integer.BYTES);
        return range(start + Integer.BYTES, Integer.toUnsignedLong(file.get(INT, start)) * width);
    }

    private MemorySegment copied(int field, int width) {
        MemorySegment elements = vector(field, width);
        charge(elements.byteSize());
        return elements;
    }

    int[] ints(int field) {
        return copied(field, Integer.BYTES).toArray(INT);
    }

    long[] longs(int field) {
        return copied(field, Long.BYTES).toArray(LONG);
    }

    float[] floats(int field) {
        return copied(field, Float.BYTES).toArray(FLOAT);
    }

    String string(int field) {
        return new String(copied(field, 1).toArray(JAVA_BYTE), StandardCharsets.UTF_8);
    }

    List<Table> tables(int field) {
        MemorySegment offsets = copied(field, Integer.BYTES);
        long start = offsets.address() - file.address();
        List<Table> tables = new ArrayList<>();
        for (long i = 0; i < offsets.byteSize(); i += Integer.BYTES)
            tables.add(new Table(file, budget, follow(start + i)));
        return tables;
    }
}
