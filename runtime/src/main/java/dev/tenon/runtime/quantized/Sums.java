package dev.tenon.runtime.quantized;

import java.util.Arrays;

/** One thread's sums of products, one for each channel. They gather in 32 bits, which the JIT vectorizes, and carry into 64. */
final class Sums {
    /** This many products of a 16-bit and an 8-bit number fit an int. */
    private static final int SAFE_TERMS = 128;

    /** The inputs of the next products, in steps. */
    final int[] inputs;

    private final int[] partial;
    private final long[] totals;
    private int terms;

    Sums(int inputCount, int channels) {
        inputs = new int[Math.max(inputCount, channels)];
        partial = new int[channels];
        totals = new long[channels];
    }

    void clear() {
        Arrays.fill(totals, 0);
    }

    /** Adds each of {@code count} inputs times its row of weights. */
    void addRows(int[][] rows, int first, int count) {
        for (int k = 0; k < count; k++) {
            // After a ReLU about half of the inputs are zero.
            if (inputs[k] != 0) addScaled(inputs[k], rows[first + k]);
        }
    }

    private void addScaled(int x, int[] row) {
        int[] sums = partial;
        for (int c = 0; c < sums.length; c++) sums[c] += x * row[c];
        if (++terms == SAFE_TERMS) carry();
    }

    /** Adds to each channel its own input, which {@code spread} neighbours share, times its weight. */
    void addDepthwise(int[] row, int spread) {
        int[] sums = partial;
        int[] x = inputs;
        if (spread == 1) for (int c = 0; c < sums.length; c++) sums[c] += x[c] * row[c];
        else for (int c = 0; c < sums.length; c++) sums[c] += x[c / spread] * row[c];
        if (++terms == SAFE_TERMS) carry();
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
