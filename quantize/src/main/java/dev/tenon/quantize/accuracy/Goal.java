package dev.tenon.quantize.accuracy;

import dev.tenon.quantize.plan.Range;
import java.util.Arrays;

/**
 * What some output channels should sum to at each place: the float model's result, or, where that is clamped, anything
 * beyond the limit.
 */
final class Goal {
    private static final int BIAS_STEPS = 3;

    private final Places places;
    private final float[][] least;
    private final float[][] most;

    Goal(Places places, int firstOutput, int outputs, Range limits) {
        this.places = places;
        least = new float[outputs][];
        most = new float[outputs][places.count];
        for (int i = 0; i < outputs; i++) {
            least[i] = places.result(firstOutput + i);
            widen(least[i], most[i], (float) limits.low(), (float) limits.high());
        }
    }

    private static void widen(float[] least, float[] most, float low, float high) {
        for (int i = 0; i < least.length; i++) {
            float result = least[i];
            least[i] = result <= low ? Float.NEGATIVE_INFINITY : Math.min(result, high);
            most[i] = result >= high ? Float.POSITIVE_INFINITY : Math.max(result, low);
        }
    }

    /** What a channel's sums lack at each place. */
    float[] shortfall(int output, float[] sums) {
        float[] from = least[output], to = most[output], lacking = new float[sums.length];
        for (int i = 0; i < sums.length; i++) lacking[i] = Math.min(Math.max(sums[i], from[i]), to[i]) - sums[i];
        return lacking;
    }

    /** Adds to a channel's sums the constant that fits best, and returns it. */
    float centre(int output, float[] sums) {
        float total = 0;
        for (int step = 0; step < BIAS_STEPS; step++) {
            float[] lacking = shortfall(output, sums);
            int counting = 0;
            for (int i = 0; i < places.fitting; i++) counting += lacking[i] != 0 ? 1 : 0;
            // One more place, which asks for no change, tempers a channel that was seldom active.
            float shift = Matrices.mean(lacking, places.fitting) * places.fitting / (counting + 1);
            Matrices.add(sums, shift);
            total += shift;
        }
        return total;
    }

    /** The squared error at each held-out place, over all channels. */
    float[] losses(float[][] sums) {
        float[] losses = new float[places.count];
        for (int output = 0; output < sums.length; output++) {
            float[] lacking = shortfall(output, sums[output]);
            for (int i = 0; i < losses.length; i++) losses[i] += lacking[i] * lacking[i];
        }
        return Arrays.copyOfRange(losses, places.fitting, places.count);
    }
}
