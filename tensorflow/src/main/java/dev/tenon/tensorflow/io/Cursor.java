package dev.tenon.tensorflow.io;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads varints, little-endian numbers and runs of bytes from part of a buffer, and never past that part's end. */
final class Cursor {
    private final ByteBuffer buffer;
    /** The buffer's own array, if it has one. A cold JVM reads that many times faster. */
    private final byte @Nullable [] array;

    private final int end;
    private int position;

    Cursor(ByteBuffer buffer, byte @Nullable [] array, int start, int end) {
        this.array = array;
        this.buffer = buffer;
        this.position = start;
        this.end = end;
    }

    boolean hasMore() {
        return position < end;
    }

    int position() {
        return position;
    }

    long varint() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            if (position == end) throw new MalformedException("it ends in the middle of a number");
            byte next = array != null ? array[position++] : buffer.get(position++);
            value |= (next & 0x7FL) << shift;
            if (next >= 0) return value;
        }
        throw new MalformedException("a number is longer than ten bytes");
    }

    long fixed32() {
        return unsigned(Integer.BYTES);
    }

    /** A little-endian number of up to four bytes. */
    long unsigned(int bytes) {
        int start = skip(bytes);
        long value = 0;
        for (int i = 0; i < bytes; i++) value |= Byte.toUnsignedLong(buffer.get(start + i)) << (Byte.SIZE * i);
        return value;
    }

    long fixed64() {
        return buffer.getLong(skip(Long.BYTES));
    }

    Message take(long length) {
        return new Message(buffer, array, skip(length), position);
    }

    /** Steps over bytes, and returns where they start. */
    int skip(long length) {
        if (length < 0 || length > end - position) {
            throw new MalformedException(
                    "a field of " + Long.toUnsignedString(length) + " bytes has only " + (end - position) + " left");
        }
        int start = position;
        position += (int) length;
        return start;
    }
}
