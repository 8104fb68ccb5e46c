package dev.tenon.testkit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Spoils files at random, in the ways that offsets, indices and sizes go wrong. */
public final class Damage {
    private static final int[] EDGES = {0, 1, -1, 2, 3, -2, 4, 255, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE};

    private Damage() {}

    /** A copy that is cut short, or has a few bytes or aligned words changed. */
    public static byte[] to(byte[] file, Random random) {
        if (random.nextInt(20) == 0) return Arrays.copyOf(file, random.nextInt(file.length));
        ByteBuffer bytes = ByteBuffer.wrap(file.clone()).order(ByteOrder.LITTLE_ENDIAN);
        for (int left = random.nextInt(3); left >= 0; left--) {
            int word = random.nextInt(file.length / Integer.BYTES) * Integer.BYTES;
            switch (random.nextInt(4)) {
                case 0 -> bytes.put(random.nextInt(file.length), (byte) random.nextInt());
                case 1 -> bytes.putInt(word, bytes.getInt(word) + random.nextInt(-4, 5));
                case 2 -> bytes.putInt(word, bytes.getInt(word) ^ 1 << random.nextInt(8));
                default -> bytes.putInt(word, EDGES[random.nextInt(EDGES.length)]);
            }
        }
        return bytes.array();
    }
}
