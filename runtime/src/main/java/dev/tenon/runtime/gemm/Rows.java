package dev.tenon.runtime.gemm;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Where the rows of a product are, on its left side and in its result.
 *
 * <p>A row on the left is a series of equally long runs of floats. That describes the patch under a filter where it lies
 * in the image, so a convolution is a product without a copy of its patches.
 */
final class Rows {
    /** The rows of a tile. */
    static final int TILE = 6;

    final int count;

    /** Where each row starts. The last is repeated to fill a tile, which then computes it more than once. */
    final int[] from;

    final int[] to;

    /** Where the runs are, from the start of their row. */
    final int[] runs;

    final int runLength;

    Rows(int count, IntUnaryOperator from, IntUnaryOperator to, int[] runs, int runLength) {
        this.count = count;
        this.from = table(count, from);
        this.to = table(count, to);
        this.runs = runs;
        this.runLength = runLength;
    }

    /** The rows of a matrix that is multiplied into one of {@code columns} columns. */
    static Rows dense(int count, int depth, int columns) {
        return new Rows(count, row -> row * depth, row -> row * columns, new int[1], depth);
    }

    /** The same for a matrix that is stored transposed. */
    static Rows transposed(int count, int depth, int columns) {
        int[] runs = new int[depth];
        Arrays.setAll(runs, k -> k * count);
        return new Rows(count, row -> row, row -> row * columns, runs, 1);
    }

    private static int[] table(int count, IntUnaryOperator place) {
        int[] table = new int[Math.ceilDiv(count, TILE) * TILE];
        for (int row = 0; row < table.length; row++) table[row] = place.applyAsInt(Math.min(row, count - 1));
        return table;
    }
}
