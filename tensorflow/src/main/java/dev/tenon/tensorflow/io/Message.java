package dev.tenon.tensorflow.io;

import com.google.protobuf.WireFormat;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A protocol buffer that is read in place, one field at a time. Generated parsers would decode megabytes of functions
 * that nobody calls, copy every weight, and load their descriptors first. A field that is absent reads as zero or empty.
 */
final class Message {
    static final int MAP_KEY = 1;
    static final int MAP_VALUE = 2;
    static final int MAX_BYTES = Integer.MAX_VALUE - 8;
    static final Message EMPTY = of(new byte[0]);

    private static final int MAX_COPIED_BYTES = 4 << 20;

    private final ByteBuffer buffer;
    private final byte @Nullable [] array;
    private final int start;
    private final int end;

    Message(ByteBuffer buffer, byte @Nullable [] array, int start, int end) {
        this.array = array;
        this.buffer = buffer;
        this.start = start;
        this.end = end;
    }

    static Message of(byte[] bytes) {
        return new Message(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), bytes, 0, bytes.length);
    }

    /** Mapped bytes, of which there are at most {@link #MAX_BYTES}. They are copied unless they are many. */
    static Message of(MemorySegment bytes) {
        ByteBuffer buffer = bytes.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        Message mapped = new Message(buffer, null, 0, buffer.limit());
        return mapped.size() > MAX_COPIED_BYTES ? mapped : of(mapped.bytes());
    }

    int size() {
        return end - start;
    }

    byte[] bytes() {
        byte[] bytes = new byte[size()];
        buffer.get(start, bytes);
        return bytes;
    }

    String text() {
        if (array != null) return new String(array, start, size(), StandardCharsets.UTF_8);
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    /** The same bytes, not a copy. */
    MemorySegment segment() {
        return MemorySegment.ofBuffer(buffer).asSlice(start, size());
    }

    Cursor cursor() {
        return new Cursor(buffer, array, start, end);
    }

    Fields fields() {
        return new Fields();
    }

    @Nullable
    Message find(int field) {
        Message last = null;
        for (Fields each = fields(); each.next(); ) if (each.number == field) last = each.message();
        return last;
    }

    /** As {@link #message}, for a field that is written once and early: what follows it is not looked at. */
    Message first(int field) {
        for (Fields each = fields(); each.next(); ) if (each.number == field) return each.message();
        return EMPTY;
    }

    Message message(int field) {
        Message found = find(field);
        return found == null ? EMPTY : found;
    }

    String string(int field) {
        Message found = find(field);
        return found == null ? "" : found.text();
    }

    /** An integer, an enum, or the bits of a float. */
    long number(int field) {
        long last = 0;
        for (Fields each = fields(); each.next(); ) if (each.number == field) last = each.value();
        return last;
    }

    boolean has(int field) {
        for (Fields each = fields(); each.next(); ) if (each.number == field) return true;
        return false;
    }

    boolean flag(int field) {
        return number(field) != 0;
    }

    List<Message> messages(int field) {
        List<Message> all = new ArrayList<>();
        for (Fields each = fields(); each.next(); ) if (each.number == field) all.add(each.message());
        return all;
    }

    List<String> strings(int field) {
        List<String> all = new ArrayList<>();
        for (Message each : messages(field)) all.add(each.text());
        return all;
    }

    /** A map field with string keys, in the order of the file. */
    Map<String, Message> map(int field) {
        Map<String, Message> map = new LinkedHashMap<>();
        for (Message entry : messages(field)) map.put(entry.string(MAP_KEY), entry.message(MAP_VALUE));
        return map;
    }

    /** A repeated number, packed or not, whose elements have this wire type. */
    long[] numbers(int field, int wireType) {
        long[] all = new long[4];
        int count = 0;
        for (Fields each = fields(); each.next(); ) {
            if (each.number != field) continue;
            Cursor packed = each.wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
                    ? each.message().cursor()
                    : null;
            for (boolean more = packed == null || packed.hasMore(); more; more = packed != null && packed.hasMore()) {
                if (count == all.length) all = Arrays.copyOf(all, 2 * count);
                all[count++] = packed == null ? each.value() : read(packed, wireType);
            }
        }
        return Arrays.copyOf(all, count);
    }

    /** Whether a repeated number is packed in one piece, which can then be used where it is. */
    boolean isOneRun(int field) {
        int runs = 0;
        for (Fields each = fields(); each.next(); ) {
            if (each.number != field) continue;
            if (each.wireType != WireFormat.WIRETYPE_LENGTH_DELIMITED) return false;
            runs++;
        }
        return runs == 1;
    }

    private static long read(Cursor cursor, int wireType) {
        return switch (wireType) {
            case WireFormat.WIRETYPE_VARINT, WireFormat.WIRETYPE_LENGTH_DELIMITED -> cursor.varint();
            case WireFormat.WIRETYPE_FIXED32 -> cursor.fixed32();
            case WireFormat.WIRETYPE_FIXED64 -> cursor.fixed64();
            default -> throw new MalformedException("a field has the unknown wire type " + wireType);
        };
    }

    /** Steps through the fields in the order of the file. */
    final class Fields {
        private final Cursor cursor = cursor();
        private int number;
        private int wireType;
        private long valueOrLength;

        boolean next() {
            if (!cursor.hasMore()) return false;
            long tag = cursor.varint();
            number = (int) (tag >>> 3);
            wireType = (int) tag & 7;
            if (number <= 0) throw new MalformedException("a field has the number " + number);
            valueOrLength = read(cursor, wireType);
            if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED) cursor.skip(valueOrLength);
            return true;
        }

        int number() {
            return number;
        }

        long value() {
            if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED)
                throw new MalformedException("field " + number + " is not a number");
            return valueOrLength;
        }

        Message message() {
            if (wireType != WireFormat.WIRETYPE_LENGTH_DELIMITED)
                throw new MalformedException("field " + number + " is not a message");
            return new Message(buffer, array, cursor.position() - (int) valueOrLength, cursor.position());
        }
    }
}
