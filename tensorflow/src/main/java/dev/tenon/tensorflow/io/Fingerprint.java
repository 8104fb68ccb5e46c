package dev.tenon.tensorflow.io;

import static java.lang.Long.rotateRight;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** FarmHash's Fingerprint64, by which TensorFlow 2's converter orders a signature's tensors. */
final class Fingerprint {
    private static final long K0 = 0xc3a5c85c97cb3127L, K1 = 0xb492b66fbe98f273L, K2 = 0x9ae16a3b2f90404fL;
    private static final int BLOCK = 64;

    private final ByteBuffer bytes;
    private final int size;

    private record Lanes(long first, long second) {}

    private Fingerprint(byte[] text) {
        bytes = ByteBuffer.wrap(text).order(ByteOrder.LITTLE_ENDIAN);
        size = text.length;
    }

    /** An unsigned number. */
    static long of(String text) {
        Fingerprint hash = new Fingerprint(text.getBytes(StandardCharsets.UTF_8));
        return hash.size > BLOCK ? hash.ofBlocks() : hash.size > 16 ? hash.ofWords() : hash.ofFewBytes();
    }

    private long ofFewBytes() {
        long factor = K2 + 2L * size;
        if (size >= Long.BYTES) {
            long head = word(0) + K2, tail = word(size - 8);
            return join(rotateRight(tail, 37) * factor + head, (rotateRight(head, 25) + tail) * factor, factor);
        }
        if (size >= Integer.BYTES) return join(size + (half(0) << 3), half(size - 4), factor);
        if (size == 0) return K2;
        return fold((octet(0) + (octet(size / 2) << 8)) * K2 ^ (size + (octet(size - 1) << 2)) * K0) * K2;
    }

    private long ofWords() {
        long factor = K2 + 2L * size;
        long head = word(0) * (size > 32 ? K2 : K1), tail = word(size - 8) * factor;
        long spread = spread(head + word(8), tail) + word(size - 16) * K2;
        long ends = join(spread, head + rotateRight(word(8) + K2, 18) + tail, factor);
        if (size <= 32) return ends;
        long front = word(16) * factor, back = (spread + word(size - 32)) * factor;
        return join(
                spread(front + word(24), back) + (ends + word(size - 24)) * factor,
                front + rotateRight(word(24) + head, 18) + back,
                factor);
    }

    /** The last block overlaps the one before it, and has factors of its own. */
    private long ofBlocks() {
        long seed = 81, x = seed * K2 + word(0), y = seed * K1 + 113, z = fold(y * K2 + 113) * K2, factor = K1;
        Lanes v = new Lanes(0, 0), w = v;
        for (int next = 0; next < size; next += BLOCK) {
            int at = Math.min(next, size - BLOCK);
            long weight = 1;
            if (next + BLOCK >= size) {
                weight = 9;
                factor = K1 + ((z & 0xff) << 1);
                long rest = w.first + (size - 1) % BLOCK;
                v = new Lanes(v.first + rest, v.second);
                w = new Lanes(rest + v.first, w.second);
            }
            long mixed = rotateRight(x + y + v.first + word(at + 8), 37) * factor ^ w.second * weight;
            y = rotateRight(y + v.second + word(at + 48), 42) * factor + v.first * weight + word(at + 40);
            x = rotateRight(z + w.first, 33) * factor;
            z = mixed;
            v = absorb(at, v.second * factor, z + w.first);
            w = absorb(at + 32, x + w.second, y + word(at + 16));
        }
        return join(join(v.first, w.first, factor) + fold(y) * K0 + z, join(v.second, w.second, factor) + x, factor);
    }

    private Lanes absorb(int at, long first, long second) {
        long one = first + word(at), three = one + word(at + 8) + word(at + 16), last = word(at + 24);
        return new Lanes(three + last, rotateRight(second + one + last, 21) + rotateRight(three, 44) + one);
    }

    private static long spread(long first, long second) {
        return rotateRight(first, 43) + rotateRight(second, 30);
    }

    private static long join(long first, long second, long factor) {
        return fold((second ^ fold((first ^ second) * factor)) * factor) * factor;
    }

    private static long fold(long value) {
        return value ^ value >>> 47;
    }

    private long word(int at) {
        return bytes.getLong(at);
    }

    private long half(int at) {
        return Integer.toUnsignedLong(bytes.getInt(at));
    }

    private long octet(int at) {
        return Byte.toUnsignedLong(bytes.get(at));
    }
}
