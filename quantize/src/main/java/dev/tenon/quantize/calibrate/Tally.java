package dev.tenon.quantize.calibrate;

import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Range;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/** What one value was like: exact extremes and sums for each channel, and histograms of both signs over all channels. */
final class Tally {
    final float[] low;
    final float[] high;
    final double[] sums;
    Histogram negative = new Histogram();
    Histogram positive = new Histogram();

    /** Of elements. */
    long count;

    /** Nothing else is of use once a NaN or an infinity has come. */
    boolean finite = true;

    Tally(int channels) {
        low = new float[channels];
        high = new float[channels];
        sums = new double[channels];
        Arrays.fill(low, Float.POSITIVE_INFINITY);
        Arrays.fill(high, Float.NEGATIVE_INFINITY);
    }

    /** A last axis of unknown size counts as one channel. */
    static Tally of(Value value) {
        return new Tally(value.rank() < 1 ? 1 : (int) Math.max(1, value.shape().dim(value.rank() - 1)));
    }

    /** Counts an element in the histograms, which must reach it. Zeros need no bin: every grid holds them exactly. */
    void bin(float x, long weight) {
        if (x != 0) (x > 0 ? positive : negative).add(Math.abs(x), weight);
    }

    void merge(Tally other) {
        for (int c = 0; c < low.length; c++) {
            low[c] = Math.min(low[c], other.low[c]);
            high[c] = Math.max(high[c], other.high[c]);
            sums[c] += other.sums[c];
        }
        negative.merge(other.negative);
        positive.merge(other.positive);
        count += other.count;
        finite &= other.finite;
    }

    Range extremes() {
        float least = low[0], greatest = high[0];
        for (float each : low) least = Math.min(least, each);
        for (float each : high) greatest = Math.max(greatest, each);
        return new Range(least, greatest);
    }

    Channels channels() {
        float[] mean = new float[sums.length];
        for (int c = 0; c < mean.length; c++) mean[c] = (float) (sums[c] * mean.length / (double) count);
        return new Channels(low.clone(), high.clone(), mean);
    }

    void rescale(float[] factors) {
        float[] depth = new float[low.length];
        for (int c = 0; c < depth.length; c++) depth[c] = -low[c];
        // The largest of n exponential draws is about ln n times their mean.
        double decay = StrictMath.log((double) count / low.length);
        negative = negative.rescaled(depth, factors, decay);
        positive = positive.rescaled(high, factors, decay);
        for (int c = 0; c < low.length; c++) {
            low[c] *= factors[c];
            high[c] *= factors[c];
            sums[c] *= factors[c];
        }
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(count);
        out.writeBoolean(finite);
        for (int c = 0; c < low.length; c++) {
            out.writeFloat(low[c]);
            out.writeFloat(high[c]);
            out.writeDouble(sums[c]);
        }
        negative.write(out);
        positive.write(out);
    }

    void read(DataInput in) throws IOException {
        count = in.readLong();
        finite = in.readBoolean();
        for (int c = 0; c < low.length; c++) {
            low[c] = in.readFloat();
            high[c] = in.readFloat();
            sums[c] = in.readDouble();
        }
        negative.read(in);
        positive.read(in);
    }
}
