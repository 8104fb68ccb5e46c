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
    private final float[] scratch;

    Goal(Places places, int firstOutput, int outputs, Range limits) {
        this.places = places;
        scratch = new float[places.count];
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
        float[] lacking = new float[sums.length];
        subtract(least[output], most[output], sums, lacking);
        return lacking;
    }

    private static void subtract(float[] least, float[] most, float[] sums, float[] lacking) {
        for (int i = 0; i < sums.length; i++) lacking[i] = Math.min(Math.max(sums[i], least[i]), most[i]) - sums[i];
    }

    /** Adds to a channel's sums the constant that fits best, and returns it. */
    float centre(int output, float[] sums) {
        float total = 0;
        for (int step = 0; step < BIAS_STEPS; step++) {
            subtract(least[output], most[output], sums, scratch);
            // One more place, which asks for no change, tempers a channel that was seldom active.
            float shift =
                    Matrices.mean(scratch, places.fitting) * places.fitting / (nonzeros(scratch, places.fitting) + 1);
            Matrices.add(sums, shift);
            total += shift;
        }
        return total;
    }

    private static int nonzeros(float[] values, int length) {
        int count = 0;
        // Without a branch, which would be mispredicted for every other ReLU.
        for (int i = 0; i < length; i++) count += -(Float.floatToRawIntBits(values[i]) & Integer.MAX_VALUE) >>> 31;
        return count;
    }

    /** The squared error at each held-out place, over all channels. */
    float[] losses(float[][] sums) {
        float[] losses = new float[places.count];
        for (int output = 0; output < sums.length; output++) {
            subtract(least[output], most[output], sums[output], scratch);
            Matrices.addSquares(losses, scratch);
        }
        return Arrays.copyOfRange(losses, places.fitting, places.count);
    }
}
