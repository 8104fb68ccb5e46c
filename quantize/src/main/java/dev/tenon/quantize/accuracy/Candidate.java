package dev.tenon.quantize.accuracy;

import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One way to quantize a layer, and how it does on the held-out places. It is filled in parts, from any thread. */
final class Candidate {
    /** How many standard errors a gain must exceed to be believed. */
    private static final double CONFIDENCE = 2;

    /** By output channel, then by feature; each a multiple of its channel's scale. */
    final float[][] filters;

    final float[] scales;
    final float[] bias;
    final Set<Technique> techniques;

    /** By the first channel of each part, so that they are summed in one order. */
    private final float[] @Nullable [] losses;

    Candidate(int outputs, Set<Technique> techniques) {
        this.techniques = techniques;
        filters = new float[outputs][];
        scales = new float[outputs];
        bias = new float[outputs];
        losses = new float[outputs][];
    }

    void fill(int firstOutput, Filters part) {
        int count = part.weights.length;
        System.arraycopy(part.weights, 0, filters, firstOutput, count);
        System.arraycopy(part.scales, 0, scales, firstOutput, count);
        System.arraycopy(part.bias(), 0, bias, firstOutput, count);
        losses[firstOutput] = part.losses();
    }

    /** A paired test over the held-out places. It fails if any loss is not a number. */
    boolean beats(Candidate other) {
        float[] gains = other.totalLosses();
        Matrices.addTimes(gains, -1, totalLosses());
        double mean = Matrices.mean(gains, gains.length), squares = 0;
        for (float gain : gains) squares += (gain - mean) * (gain - mean);
        return mean > CONFIDENCE * Math.sqrt(squares / (gains.length - 1) / gains.length);
    }

    private float[] totalLosses() {
        float[] total = new float[Objects.requireNonNull(losses[0]).length];
        for (float[] part : losses) if (part != null) Matrices.addTimes(total, 1, part);
        return total;
    }
}
