package dev.tenon.runtime.gemm;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The innermost loops: six rows times a panel of one to four vectors, summed in registers.
 *
 * <p>Six rows of four vectors take 24 multiply-adds for 10 loads, which keeps two multipliers busy and fills 32 registers.
 *
 * <p>They are written out because a vector stays in a register only while it is a local variable: an array of sums, or a
 * helper that C2 declines to inline, would put each one on the heap.
 *
 * <p>{@code panel} is the byte at which the panel starts in the packed data, {@code column} where it starts in a row of the result,
 * and {@code last} how far from there its last vector goes.
 */
final class TileLanes {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    static final int LANES = SPECIES.length();
    private static final long BYTES = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    /** A row reads its panel at this many places in turn, because the processor fetches ahead of each. */
    private static final int STREAMS = 8;

    private TileLanes() {}

    static void tile4(Block block, int row, long panel, int column, int last) {
        float[] a = block.left, c = block.target;
        MemorySegment b = block.right.data;
        FloatVector s00 = fromMemorySegment(SPECIES, b, panel, ORDER),
                s10 = s00,
                s20 = s00,
                s30 = s00,
                s40 = s00,
                s50 = s00;
        FloatVector s01 = fromMemorySegment(SPECIES, b, panel + BYTES, ORDER),
                s11 = s01,
                s21 = s01,
                s31 = s01,
                s41 = s01,
                s51 = s01;
        FloatVector s02 = fromMemorySegment(SPECIES, b, panel + 2 * BYTES, ORDER),
                s12 = s02,
                s22 = s02,
                s32 = s02,
                s42 = s02,
                s52 = s02;
        FloatVector s03 = fromMemorySegment(SPECIES, b, panel + 3 * BYTES, ORDER),
                s13 = s03,
                s23 = s03,
                s33 = s03,
                s43 = s03,
                s53 = s03;
        int[] from = block.rows.from, to = block.to;
        int length = block.rows.runLength;
        long at = panel + 4 * BYTES;
        for (int run : block.rows.runs) {
            int base = block.leftAt + run;
            int a0 = base + from[row], a1 = base + from[row + 1], a2 = base + from[row + 2];
            int a3 = base + from[row + 3], a4 = base + from[row + 4], a5 = base + from[row + 5];
            for (int k = 0; k < length; k++) {
                FloatVector w0 = fromMemorySegment(SPECIES, b, at + k * (4 * BYTES), ORDER);
                FloatVector w1 = fromMemorySegment(SPECIES, b, at + k * (4 * BYTES) + BYTES, ORDER);
                FloatVector w2 = fromMemorySegment(SPECIES, b, at + k * (4 * BYTES) + 2 * BYTES, ORDER);
                FloatVector w3 = fromMemorySegment(SPECIES, b, at + k * (4 * BYTES) + 3 * BYTES, ORDER);
                FloatVector x = broadcast(SPECIES, a[a0 + k]);
                s00 = x.fma(w0, s00);
                s01 = x.fma(w1, s01);
                s02 = x.fma(w2, s02);
                s03 = x.fma(w3, s03);
                x = broadcast(SPECIES, a[a1 + k]);
                s10 = x.fma(w0, s10);
                s11 = x.fma(w1, s11);
                s12 = x.fma(w2, s12);
                s13 = x.fma(w3, s13);
                x = broadcast(SPECIES, a[a2 + k]);
                s20 = x.fma(w0, s20);
                s21 = x.fma(w1, s21);
                s22 = x.fma(w2, s22);
                s23 = x.fma(w3, s23);
                x = broadcast(SPECIES, a[a3 + k]);
                s30 = x.fma(w0, s30);
                s31 = x.fma(w1, s31);
                s32 = x.fma(w2, s32);
                s33 = x.fma(w3, s33);
                x = broadcast(SPECIES, a[a4 + k]);
                s40 = x.fma(w0, s40);
                s41 = x.fma(w1, s41);
                s42 = x.fma(w2, s42);
                s43 = x.fma(w3, s43);
                x = broadcast(SPECIES, a[a5 + k]);
                s50 = x.fma(w0, s50);
                s51 = x.fma(w1, s51);
                s52 = x.fma(w2, s52);
                s53 = x.fma(w3, s53);
            }
            at += length * (4 * BYTES);
        }
        s00.intoArray(c, to[row] + column);
        s01.intoArray(c, to[row] + column + LANES);
        s02.intoArray(c, to[row] + column + 2 * LANES);
        s03.intoArray(c, to[row] + column + last);
        s10.intoArray(c, to[row + 1] + column);
        s11.intoArray(c, to[row + 1] + column + LANES);
        s12.intoArray(c, to[row + 1] + column + 2 * LANES);
        s13.intoArray(c, to[row + 1] + column + last);
        s20.intoArray(c, to[row + 2] + column);
        s21.intoArray(c, to[row + 2] + column + LANES);
        s22.intoArray(c, to[row + 2] + column + 2 * LANES);
        s23.intoArray(c, to[row + 2] + column + last);
        s30.intoArray(c, to[row + 3] + column);
        s31.intoArray(c, to[row + 3] + column + LANES);
        s32.intoArray(c, to[row + 3] + column + 2 * LANES);
        s33.intoArray(c, to[row + 3] + column + last);
        s40.intoArray(c, to[row + 4] + column);
        s41.intoArray(c, to[row + 4] + column + LANES);
        s42.intoArray(c, to[row + 4] + column + 2 * LANES);
        s43.intoArray(c, to[row + 4] + column + last);
        s50.intoArray(c, to[row + 5] + column);
        s51.intoArray(c, to[row + 5] + column + LANES);
        s52.intoArray(c, to[row + 5] + column + 2 * LANES);
        s53.intoArray(c, to[row + 5] + column + last);
    }

    static void tile3(Block block, int row, long panel, int column, int last) {
        float[] a = block.left, c = block.target;
        MemorySegment b = block.right.data;
        FloatVector s00 = fromMemorySegment(SPECIES, b, panel, ORDER),
                s10 = s00,
                s20 = s00,
                s30 = s00,
                s40 = s00,
                s50 = s00;
        FloatVector s01 = fromMemorySegment(SPECIES, b, panel + BYTES, ORDER),
                s11 = s01,
                s21 = s01,
                s31 = s01,
                s41 = s01,
                s51 = s01;
        FloatVector s02 = fromMemorySegment(SPECIES, b, panel + 2 * BYTES, ORDER),
                s12 = s02,
                s22 = s02,
                s32 = s02,
                s42 = s02,
                s52 = s02;
        int[] from = block.rows.from, to = block.to;
        int length = block.rows.runLength;
        long at = panel + 3 * BYTES;
        for (int run : block.rows.runs) {
            int base = block.leftAt + run;
            int a0 = base + from[row], a1 = base + from[row + 1], a2 = base + from[row + 2];
            int a3 = base + from[row + 3], a4 = base + from[row + 4], a5 = base + from[row + 5];
            for (int k = 0; k < length; k++) {
                FloatVector w0 = fromMemorySegment(SPECIES, b, at + k * (3 * BYTES), ORDER);
                FloatVector w1 = fromMemorySegment(SPECIES, b, at + k * (3 * BYTES) + BYTES, ORDER);
                FloatVector w2 = fromMemorySegment(SPECIES, b, at + k * (3 * BYTES) + 2 * BYTES, ORDER);
                FloatVector x = broadcast(SPECIES, a[a0 + k]);
                s00 = x.fma(w0, s00);
                s01 = x.fma(w1, s01);
                s02 = x.fma(w2, s02);
                x = broadcast(SPECIES, a[a1 + k]);
                s10 = x.fma(w0, s10);
                s11 = x.fma(w1, s11);
                s12 = x.fma(w2, s12);
                x = broadcast(SPECIES, a[a2 + k]);
                s20 = x.fma(w0, s20);
                s21 = x.fma(w1, s21);
                s22 = x.fma(w2, s22);
                x = broadcast(SPECIES, a[a3 + k]);
                s30 = x.fma(w0, s30);
                s31 = x.fma(w1, s31);
                s32 = x.fma(w2, s32);
                x = broadcast(SPECIES, a[a4 + k]);
                s40 = x.fma(w0, s40);
                s41 = x.fma(w1, s41);
                s42 = x.fma(w2, s42);
                x = broadcast(SPECIES, a[a5 + k]);
                s50 = x.fma(w0, s50);
                s51 = x.fma(w1, s51);
                s52 = x.fma(w2, s52);
            }
            at += length * (3 * BYTES);
        }
        s00.intoArray(c, to[row] + column);
        s01.intoArray(c, to[row] + column + LANES);
        s02.intoArray(c, to[row] + column + last);
        s10.intoArray(c, to[row + 1] + column);
        s11.intoArray(c, to[row + 1] + column + LANES);
        s12.intoArray(c, to[row + 1] + column + last);
        s20.intoArray(c, to[row + 2] + column);
        s21.intoArray(c, to[row + 2] + column + LANES);
        s22.intoArray(c, to[row + 2] + column + last);
        s30.intoArray(c, to[row + 3] + column);
        s31.intoArray(c, to[row + 3] + column + LANES);
        s32.intoArray(c, to[row + 3] + column + last);
        s40.intoArray(c, to[row + 4] + column);
        s41.intoArray(c, to[row + 4] + column + LANES);
        s42.intoArray(c, to[row + 4] + column + last);
        s50.intoArray(c, to[row + 5] + column);
        s51.intoArray(c, to[row + 5] + column + LANES);
        s52.intoArray(c, to[row + 5] + column + last);
    }

    static void tile2(Block block, int row, long panel, int column, int last) {
        float[] a = block.left, c = block.target;
        MemorySegment b = block.right.data;
        FloatVector s00 = fromMemorySegment(SPECIES, b, panel, ORDER),
                s10 = s00,
                s20 = s00,
                s30 = s00,
                s40 = s00,
                s50 = s00;
        FloatVector s01 = fromMemorySegment(SPECIES, b, panel + BYTES, ORDER),
                s11 = s01,
                s21 = s01,
                s31 = s01,
                s41 = s01,
                s51 = s01;
        int[] from = block.rows.from, to = block.to;
        int length = block.rows.runLength;
        long at = panel + 2 * BYTES;
        for (int run : block.rows.runs) {
            int base = block.leftAt + run;
            int a0 = base + from[row], a1 = base + from[row + 1], a2 = base + from[row + 2];
            int a3 = base + from[row + 3], a4 = base + from[row + 4], a5 = base + from[row + 5];
            for (int k = 0; k < length; k++) {
                FloatVector w0 = fromMemorySegment(SPECIES, b, at + k * (2 * BYTES), ORDER);
                FloatVector w1 = fromMemorySegment(SPECIES, b, at + k * (2 * BYTES) + BYTES, ORDER);
                FloatVector x = broadcast(SPECIES, a[a0 + k]);
                s00 = x.fma(w0, s00);
                s01 = x.fma(w1, s01);
                x = broadcast(SPECIES, a[a1 + k]);
                s10 = x.fma(w0, s10);
                s11 = x.fma(w1, s11);
                x = broadcast(SPECIES, a[a2 + k]);
                s20 = x.fma(w0, s20);
                s21 = x.fma(w1, s21);
                x = broadcast(SPECIES, a[a3 + k]);
                s30 = x.fma(w0, s30);
                s31 = x.fma(w1, s31);
                x = broadcast(SPECIES, a[a4 + k]);
                s40 = x.fma(w0, s40);
                s41 = x.fma(w1, s41);
                x = broadcast(SPECIES, a[a5 + k]);
                s50 = x.fma(w0, s50);
                s51 = x.fma(w1, s51);
            }
            at += length * (2 * BYTES);
        }
        s00.intoArray(c, to[row] + column);
        s01.intoArray(c, to[row] + column + last);
        s10.intoArray(c, to[row + 1] + column);
        s11.intoArray(c, to[row + 1] + column + last);
        s20.intoArray(c, to[row + 2] + column);
        s21.intoArray(c, to[row + 2] + column + last);
        s30.intoArray(c, to[row + 3] + column);
        s31.intoArray(c, to[row + 3] + column + last);
        s40.intoArray(c, to[row + 4] + column);
        s41.intoArray(c, to[row + 4] + column + last);
        s50.intoArray(c, to[row + 5] + column);
        s51.intoArray(c, to[row + 5] + column + last);
    }

    static void tile1(Block block, int row, long panel, int column) {
        float[] a = block.left, c = block.target;
        MemorySegment b = block.right.data;
        FloatVector s00 = fromMemorySegment(SPECIES, b, panel, ORDER),
                s10 = s00,
                s20 = s00,
                s30 = s00,
                s40 = s00,
                s50 = s00;
        int[] from = block.rows.from, to = block.to;
        int length = block.rows.runLength;
        long at = panel + BYTES;
        for (int run : block.rows.runs) {
            int base = block.leftAt + run;
            int a0 = base + from[row], a1 = base + from[row + 1], a2 = base + from[row + 2];
            int a3 = base + from[row + 3], a4 = base + from[row + 4], a5 = base + from[row + 5];
            for (int k = 0; k < length; k++) {
                FloatVector w0 = fromMemorySegment(SPECIES, b, at + k * BYTES, ORDER);
                s00 = broadcast(SPECIES, a[a0 + k]).fma(w0, s00);
                s10 = broadcast(SPECIES, a[a1 + k]).fma(w0, s10);
                s20 = broadcast(SPECIES, a[a2 + k]).fma(w0, s20);
                s30 = broadcast(SPECIES, a[a3 + k]).fma(w0, s30);
                s40 = broadcast(SPECIES, a[a4 + k]).fma(w0, s40);
                s50 = broadcast(SPECIES, a[a5 + k]).fma(w0, s50);
            }
            at += length * BYTES;
        }
        s00.intoArray(c, to[row] + column);
        s10.intoArray(c, to[row + 1] + column);
        s20.intoArray(c, to[row + 2] + column);
        s30.intoArray(c, to[row + 3] + column);
        s40.intoArray(c, to[row + 4] + column);
        s50.intoArray(c, to[row + 5] + column);
    }

    /** One row. Waiting for memory is all that it does, so a narrow panel just repeats its last vector. */
    static void row(Block block, int row, long panel, int width, int column, int last) {
        float[] a = block.left, c = block.target;
        MemorySegment b = block.right.data;
        int end = width - LANES, second = Math.min(LANES, end), third = Math.min(2 * LANES, end);
        long b1 = (long) second * Float.BYTES, b2 = (long) third * Float.BYTES, b3 = (long) end * Float.BYTES;
        FloatVector s0 = fromMemorySegment(SPECIES, b, panel, ORDER),
                s1 = fromMemorySegment(SPECIES, b, panel + b1, ORDER);
        FloatVector s2 = fromMemorySegment(SPECIES, b, panel + b2, ORDER),
                s3 = fromMemorySegment(SPECIES, b, panel + b3, ORDER);
        int length = block.rows.runLength;
        int stretch = Math.ceilDiv(length, STREAMS);
        long pitch = (long) width * Float.BYTES, start = panel + pitch;
        for (int run : block.rows.runs) {
            int from = block.leftAt + run + block.rows.from[row];
            for (int first = 0; first < stretch; first++) {
                for (int k = first; k < length; k += stretch) {
                    long at = start + k * pitch;
                    FloatVector x = broadcast(SPECIES, a[from + k]);
                    s0 = x.fma(fromMemorySegment(SPECIES, b, at, ORDER), s0);
                    s1 = x.fma(fromMemorySegment(SPECIES, b, at + b1, ORDER), s1);
                    s2 = x.fma(fromMemorySegment(SPECIES, b, at + b2, ORDER), s2);
                    s3 = x.fma(fromMemorySegment(SPECIES, b, at + b3, ORDER), s3);
                }
            }
            start += length * pitch;
        }
        int to = block.to[row] + column;
        s0.intoArray(c, to);
        s1.intoArray(c, to + Math.min(second, last));
        s2.intoArray(c, to + Math.min(third, last));
        s3.intoArray(c, to + last);
    }
}
