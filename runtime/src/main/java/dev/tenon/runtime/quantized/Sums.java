package dev.tenon.runtime.quantized;

import java.util.Arrays;

/** One thread's sums of products, one for each channel. They gather in 32 bits, which the JIT vectorizes, and carry into 64. */
final class Sums {
    /** A few more than this many products of a 16-bit and an 8-bit number fit an int. */
    private static final int SAFE_TERMS = 120;

    /** The inputs of the next products, in steps. */
    final int[] inputs;

    private final int[] picked;
    private final int[] partial;
    private final long[] totals;
    private int terms;

    Sums(int inputCount, int channels) {
        inputs = new int[Math.max(inputCount, channels)];
        picked = new int[inputCount];
        partial = new int[channels];
        totals = new long[channels];
    }

    void clear() {
        Arrays.fill(totals, 0);
    }

    /** Adds each of {@code count} inputs times its row of weights. */
    void addRows(int[][] rows, int first, int count) {
        // After a ReLU about half of the inputs are zero.
        int live = 0;
        for (int k = 0; k < count; k++) {
            picked[live] = k;
            live += inputs[k] == 0 ? 0 : 1;
        }
        int i = 0;
        for (; i + 4 <= live; i += 4) addFour(rows, first, i);
        for (; i < live; i++) addOne(inputs[picked[i]], rows[first + picked[i]]);
    }

    /** For 16-bit weights, of whose products an int holds only one. */
    void addWideRows(int[][] rows) {
        for (int k = 0; k < rows.length; k++)
            for (int c = 0; c < totals.length; c++) totals[c] += (long) inputs[k] * rows[k][c];
    }

    private void addFour(int[][] rows, int first, int i) {
        int[] sums = partial;
        int[] a = rows[first + picked[i]];
        int[] b = rows[first + picked[i + 1]];
        int[] c = rows[first + picked[i + 2]];
        int[] d = rows[first + picked[i + 3]];
        int p = inputs[picked[i]];
        int q = inputs[picked[i + 1]];
        int r = inputs[picked[i + 2]];
        int s = inputs[picked[i + 3]];
        for (int n = 0; n < sums.length; n++) sums[n] += p * a[n] + q * b[n] + r * c[n] + s * d[n];
        counted(4);
    }

    private void addOne(int x, int[] row) {
        int[] sums = partial;
        for (int c = 0; c < sums.length; c++) sums[c] += x * row[c];
        counted(1);
    }

    private void counted(int added) {
        terms += added;
        if (terms >= SAFE_TERMS) carry();
    }

    /** Adds to each channel its own input, which {@code spread} neighbours share, times its weight. */
    void addDepthwise(int[] row, int spread) {
        int[] sums = partial;
        int[] x = inputs;
        if (spread == 1) for (int c = 0; c < sums.length; c++) sums[c] += x[c] * row[c];
        else for (int c = 0; c < sums.length; c++) sums[c] += x[c / spread] * row[c];
        counted(1);
    }

    long[] totals() {
        carry();
        return totals;
    }

    private void carry() {
        for (int c = 0; c < partial.length; c++) totals[c] += partial[c];
        Arrays.fill(partial, 0);
        terms = 0;
    }
}
