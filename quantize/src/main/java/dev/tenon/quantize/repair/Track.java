package dev.tenon.quantize.repair;

import dev.tenon.ir.Value;
import dev.tenon.quantize.calibrate.Channels;
import dev.tenon.quantize.plan.Range;
import java.util.Arrays;

/** An activation whose channels, along its last axis, might each be multiplied by a factor. */
final class Track {
    /** How much more than was seen a channel that is often active must have room for. */
    private static final double MARGIN = 1.25;

    /** And one that is hardly ever active, whose greatest value the samples have probably missed. */
    private static final double RARE_MARGIN = 4;

    final Value value;
    final float[] low;
    final float[] high;

    /** For each channel, an estimate of its mean square. */
    final double[] power;

    /** An estimate of how often each channel is not zero, which integers hold exactly. */
    final double[] activity;

    /** How much noise in the model's result a unit of noise in each channel makes. */
    final double[] importance;

    final Gain[] gains;
    private final double steps;

    Track(Value value, Channels seen, double steps) {
        this.value = value;
        this.steps = steps;
        low = seen.low();
        high = seen.high();
        power = new double[low.length];
        activity = new double[low.length];
        importance = new double[low.length];
        gains = new Gain[low.length];
        for (int c = 0; c < low.length; c++) {
            // Both as for a normal distribution, seen to three deviations, or cut off at zero.
            double mean = seen.mean()[c];
            double deviation = ((double) high[c] - low[c]) / 6;
            power[c] = mean * mean + deviation * deviation;
            activity[c] = low[c] != 0 ? 1 : high[c] == 0 ? 0 : Math.clamp(5 * mean / high[c], 0, 1);
            gains[c] = new Gain();
        }
    }

    int size() {
        return gains.length;
    }

    double factor(int channel) {
        return gains[channel].root().factor;
    }

    float[] factors() {
        float[] factors = new float[size()];
        for (int c = 0; c < factors.length; c++) factors[c] = (float) factor(c);
        return factors;
    }

    double margin(int channel) {
        return Math.min(RARE_MARGIN, MARGIN / Math.sqrt(activity[channel]));
    }

    /** For a reader of which nothing is known, noise counts in proportion to the signal. */
    void addPlainImportance() {
        double total = Arrays.stream(power).sum();
        if (total > 0) for (int c = 0; c < size(); c++) importance[c] += 1 / total;
    }

    private Range range() {
        double least = 0;
        double greatest = 0;
        for (int c = 0; c < size(); c++) {
            least = Math.min(least, low[c] * factor(c));
            greatest = Math.max(greatest, high[c] * factor(c));
        }
        return new Range(least, greatest);
    }

    /** What rounding the activation is predicted to cost. */
    double noise() {
        Range range = range();
        double step = (range.high() - range.low()) / steps;
        double sum = 0;
        for (int c = 0; c < size(); c++) sum += importance[c] * activity[c] / (factor(c) * factor(c));
        return sum * step * step / 12;
    }

    /** Tells each gain how far it could grow within the present range. */
    void proposeRoom() {
        Range range = range();
        for (int c = 0; c < size(); c++) {
            double room = Math.min(
                    high[c] > 0 ? range.high() / high[c] : Double.POSITIVE_INFINITY,
                    low[c] < 0 ? range.low() / low[c] : Double.POSITIVE_INFINITY);
            gains[c].root().propose(Math.max(1, room / factor(c) / margin(c)));
        }
    }
}
