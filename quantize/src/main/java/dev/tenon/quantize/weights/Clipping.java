package dev.tenon.quantize.weights;

import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import java.util.Arrays;

/**
 * Finds the limit for each channel at which rounding and clipping together do the least harm. With few bits, it pays
 * to clip the largest weights so that the rest get finer steps. Errors count by their fourth power: squares would clip
 * so hard that a trained layer loses its strongest features.
 */
final class Clipping implements Channels.Reader {
    /** Magnitudes are counted in this many equal parts of the channel's peak. */
    private static final int BINS = 128;

    /** The limits that are tried are whole parts of the peak, out of this many. */
    private static final int PARTS = 24;

    private final float[] limits;
    private final long length;
    private final long[] counts = new long[BINS + 1];
    private final float[][] errors = new float[PARTS + 1][BINS + 1];
    private long seen;

    private Clipping(float[] peaks, long length, int highest) {
        this.limits = peaks.clone();
        this.length = length;
        for (int parts = 1; parts <= PARTS; parts++) {
            double step = (double) parts / PARTS / highest;
            for (int bin = 0; bin <= BINS; bin++) {
                double magnitude = (double) bin / BINS;
                double error = magnitude - step * Math.min(Math.rint(magnitude / step), highest);
                errors[parts][bin] = (float) Math.pow(error, 4);
            }
        }
    }

    /** The {@code peaks} are finite, and are those of the first axis or of the whole tensor. */
    static float[] limits(Tensor weights, float[] peaks, int bits) {
        Clipping clipping = new Clipping(peaks, weights.size() / peaks.length, WeightGrid.highest(bits));
        Channels.scan(weights, peaks.length == 1 ? QuantizedType.PER_TENSOR : 0, clipping);
        return clipping.limits;
    }

    @Override
    public void read(int channel, float[] values, int from, int to) {
        if (limits[channel] == 0) return;
        double perBin = (double) BINS / limits[channel];
        for (int i = from; i < to; i++) counts[(int) (Math.abs(values[i] * perBin) + 0.5)]++;
        seen += to - from;
        if (seen < length) return;
        limits[channel] *= (float) bestParts() / PARTS;
        Arrays.fill(counts, 0);
        seen = 0;
    }

    private int bestParts() {
        int best = PARTS;
        float least = Float.POSITIVE_INFINITY;
        for (int parts = PARTS; parts > 0; parts--) {
            float[] harm = errors[parts];
            float sum = 0;
            for (int bin = 0; bin <= BINS; bin++) sum += counts[bin] * harm[bin];
            if (sum < least) {
                least = sum;
                best = parts;
            }
        }
        return best;
    }
}
