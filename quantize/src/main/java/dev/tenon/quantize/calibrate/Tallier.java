package dev.tenon.quantize.calibrate;

import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Range;
import dev.tenon.runtime.Register;
import java.util.HashMap;
import java.util.Map;

/**
 * The probe that keeps a {@link Tally} of each value. It reads a tensor as rows of about a thousand columns, a whole
 * number of times its channels, and folds them in loops that the JIT vectorises.
 */
final class Tallier implements Probe {
    private static final int COLUMNS = 1024;

    /** About how many elements of a large tensor stand for the rest in its histogram. */
    private static final int DRAWN = 1024;

    final Map<Value, Tally> tallies = new HashMap<>();

    private float[] row = {};
    private float[] low = {};
    private float[] high = {};
    private float[] sum = {};

    @Override
    public void see(Value value, Register contents) {
        if (contents.size() > 0) add(tallies.computeIfAbsent(value, Tally::of), contents.floats(), contents.size());
    }

    void add(Tally tally, float[] x, int size) {
        if (!tally.finite) return;
        int channels = tally.low.length;
        int columns = Math.min(size, Math.ceilDiv(COLUMNS, channels) * channels);
        foldRows(x, size, columns);
        for (int start = 0; start < columns; start += channels)
            foldColumns(tally, start, Math.min(channels, columns - start));
        tally.count += size;
        Range extremes = tally.extremes();
        tally.finite = Double.isFinite(extremes.high() - extremes.low());
        if (!tally.finite) return;
        tally.negative.reach((float) -extremes.low());
        tally.positive.reach((float) extremes.high());
        if (size > 2 * columns + DRAWN) binSome(tally, x, size, columns);
        else for (int i = 0; i < size; i++) tally.bin(x[i], 1);
    }

    private void foldRows(float[] x, int size, int columns) {
        if (row.length < columns) {
            row = new float[columns];
            low = new float[columns];
            high = new float[columns];
            sum = new float[columns];
        }
        System.arraycopy(x, 0, low, 0, columns);
        System.arraycopy(x, 0, high, 0, columns);
        System.arraycopy(x, 0, sum, 0, columns);
        for (int start = columns; start < size; start += columns) {
            int length = Math.min(columns, size - start);
            // The JIT vectorises a loop only if all its arrays have one index.
            System.arraycopy(x, start, row, 0, length);
            fold(row, low, high, sum, length);
        }
    }

    private static void fold(float[] row, float[] low, float[] high, float[] sum, int length) {
        for (int i = 0; i < length; i++) {
            float x = row[i];
            low[i] = Math.min(low[i], x);
            high[i] = Math.max(high[i], x);
            sum[i] += x;
        }
    }

    private void foldColumns(Tally tally, int start, int length) {
        for (int c = 0; c < length; c++) {
            tally.low[c] = Math.min(tally.low[c], low[start + c]);
            tally.high[c] = Math.max(tally.high[c], high[start + c]);
            tally.sums[c] += sum[start + c];
        }
    }

    /**
     * The extremes of the columns hold the tails, which decide a range, and are all counted. Evenly spaced elements stand
     * for the others. Where they start follows from the data, so that a sample counts the same in any shard.
     */
    private void binSome(Tally tally, float[] x, int size, int columns) {
        for (int column = 0; column < columns; column++) {
            if (low[column] < 0) tally.negative.add(-low[column], 1);
            if (high[column] > 0) tally.positive.add(high[column], 1);
        }
        int stride = size / DRAWN;
        while (!areCoprime(stride, columns)) stride++;
        int first = Math.floorMod(Float.floatToIntBits(sum[0] + sum[columns / 2]), stride);
        for (int i = first; i < size; i += stride) {
            int column = i % columns;
            boolean isExtreme = x[i] != 0 && x[i] == (x[i] > 0 ? high : low)[column];
            if (!isExtreme || occursEarlier(x, i, columns)) tally.bin(x[i], stride);
        }
    }

    private static boolean occursEarlier(float[] x, int index, int columns) {
        for (int i = index - columns; i >= 0; i -= columns) if (x[i] == x[index]) return true;
        return false;
    }

    private static boolean areCoprime(int a, int b) {
        return b == 0 ? a == 1 : areCoprime(b, a % b);
    }
}
