package dev.tenon.runtime;

import java.util.random.RandomGenerator;

/** Philox 4x32-10 (Salmon et al., 2011), the generator behind TensorFlow's and the interpreter's seeded draws. */
final class Philox implements RandomGenerator {
    private static final int ROUNDS = 10;
    private static final int BLOCK = 4;

    private final long key;
    private final long stream;
    private final int[] block = new int[BLOCK];
    private long counter;
    private int used = BLOCK;

    Philox(long key, long stream) {
        this.key = key;
        this.stream = stream;
    }

    /** Each call of an op starts on a new block. */
    void skipRestOfBlock() {
        used = BLOCK;
    }

    @Override
    public int nextInt() {
        if (used == BLOCK) refill();
        return block[used++];
    }

    @Override
    public long nextLong() {
        return (long) nextInt() << Integer.SIZE | Integer.toUnsignedLong(nextInt());
    }

    /** The low 23 bits as the fraction of a float in [1, 2), less one. */
    @Override
    public float nextFloat() {
        return Float.intBitsToFloat(Float.floatToRawIntBits(1) | (nextInt() & 0x7fffff)) - 1;
    }

    private void refill() {
        int a = (int) counter;
        int b = (int) (counter >>> Integer.SIZE);
        int c = (int) stream;
        int d = (int) (stream >>> Integer.SIZE);
        for (int round = 0; round < ROUNDS; round++) {
            long first = Integer.toUnsignedLong(a) * 0xD2511F53L;
            long second = Integer.toUnsignedLong(c) * 0xCD9E8D57L;
            a = (int) (second >>> Integer.SIZE) ^ b ^ ((int) key + round * 0x9E3779B9);
            b = (int) second;
            c = (int) (first >>> Integer.SIZE) ^ d ^ ((int) (key >>> Integer.SIZE) + round * 0xBB67AE85);
            d = (int) first;
        }
        block[0] = a;
        block[1] = b;
        block[2] = c;
        block[3] = d;
        counter++;
        used = 0;
    }
}
