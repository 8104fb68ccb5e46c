package dev.tenon.quantize.calibrate;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/**
 * Counts magnitudes in bins that are the leading bits of a float, from the largest down. The edges are fixed, so the
 * result does not depend on the order of additions and merges. The last bin also holds all that is smaller.
 */
final class Histogram {
    private static final int DROPPED_BITS = 19;
    static final int BINS_PER_OCTAVE = 1 << (23 - DROPPED_BITS);
    static final int BINS = 24 * BINS_PER_OCTAVE;

    private final long[] counts = new long[BINS];
    private float largest;
    private int top;

    /** Makes room for magnitudes up to this one. */
    void reach(float magnitude) {
        if (magnitude <= largest) return;
        int shift = Math.min(key(magnitude) - top, BINS - 1);
        largest = magnitude;
        top = key(magnitude);
        if (shift == 0) return;
        for (int bin = BINS - 1 - shift; bin < BINS - 1; bin++) counts[BINS - 1] += counts[bin];
        System.arraycopy(counts, 0, counts, shift, BINS - 1 - shift);
        Arrays.fill(counts, 0, shift, 0);
    }

    void add(float magnitude, long count) {
        counts[binOf(magnitude)] += count;
    }

    private int binOf(float magnitude) {
        return Math.min(top - key(magnitude), BINS - 1);
    }

    /** The bin of the magnitudes just under a limit, or the first if it is above them all. */
    int binUnder(float limit) {
        return Math.max(binOf(Math.max(Math.nextDown(limit), 0)), 0);
    }

    void merge(Histogram other) {
        reach(other.largest);
        for (int bin = 0; bin < BINS; bin++) counts[Math.min(bin + top - other.top, BINS - 1)] += other.counts[bin];
    }

    private static int key(float magnitude) {
        return Float.floatToRawIntBits(magnitude) >>> DROPPED_BITS;
    }

    long count(int bin) {
        return counts[bin];
    }

    long total() {
        return Arrays.stream(counts).sum();
    }

    /** No magnitude in the bin is greater. */
    float ceiling(int bin) {
        return bin == 0 ? largest : Float.intBitsToFloat(Math.max(top - bin + 1, 0) << DROPPED_BITS);
    }

    float middle(int bin) {
        return bin == 0 ? largest : ceiling(bin) / 2 + ceiling(bin + 1) / 2;
    }

    /** For each bin, the squared error of clipping at its ceiling. */
    double[] clippingErrors() {
        double[] errors = new double[BINS];
        double count = 0, sum = 0, squares = 0;
        for (int bin = 0; bin < BINS; bin++) {
            double limit = ceiling(bin), x = middle(bin), n = (double) counts[bin];
            errors[bin] = Math.max(0, squares - 2 * limit * sum + limit * limit * count);
            count += n;
            sum += n * x;
            squares += n * x * x;
        }
        return errors;
    }

    /** The lowest ceiling that no more than this many magnitudes exceed. */
    float limitExceededBy(double most) {
        int bin = 0;
        for (long above = counts[0]; bin < BINS - 1 && (double) above <= most; above += counts[bin]) bin++;
        return ceiling(bin);
    }

    /**
     * An estimate of the histogram after each channel is scaled. A bin is shared out among the channels that reach it,
     * as if each fell off exponentially, by {@code decay} e-foldings up to its extreme.
     */
    Histogram rescaled(float[] extremes, float[] factors, double decay) {
        Histogram result = new Histogram();
        long[] shared = counts.clone();
        for (int c = 0; c < extremes.length; c++) {
            if (extremes[c] <= 0) continue;
            result.reach(extremes[c] * factors[c]);
            result.add(extremes[c] * factors[c], 1);
            shared[binOf(extremes[c])]--;
        }
        double[] shares = new double[extremes.length];
        double[] scaled = new double[BINS];
        for (int bin = 0; bin < BINS; bin++) {
            if (shared[bin] <= 0) continue;
            float floor = bin == BINS - 1 ? 0 : ceiling(bin + 1), middle = middle(bin);
            double total = 0;
            for (int c = 0; c < shares.length; c++) {
                boolean reaches = extremes[c] > 0 && extremes[c] >= floor;
                // (1 + x/32)^-32 stands in for exp(-x): it is cheaper, and the same on every machine.
                double growth = reaches ? 1 + decay / 32 * middle / extremes[c] : 0;
                for (int i = 0; i < 5; i++) growth *= growth;
                shares[c] = reaches ? 1 / (growth * extremes[c]) : 0;
                total += shares[c];
            }
            for (int c = 0; c < shares.length; c++) {
                if (shares[c] == 0) continue;
                scaled[result.binOf(Math.min(middle, extremes[c]) * factors[c])] +=
                        (double) shared[bin] * shares[c] / total;
            }
        }
        for (int bin = 0; bin < BINS; bin++) result.counts[bin] += Math.round(scaled[bin]);
        return result;
    }

    void write(DataOutput out) throws IOException {
        out.writeFloat(largest);
        for (long count : counts) out.writeLong(count);
    }

    void read(DataInput in) throws IOException {
        reach(in.readFloat());
        for (int bin = 0; bin < BINS; bin++) counts[bin] = in.readLong();
    }
}
