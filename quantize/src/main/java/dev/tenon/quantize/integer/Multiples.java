package dev.tenon.quantize.integer;

import org.jspecify.annotations.Nullable;

/**
 * Numbers that are all whole multiples of one step, as weights are after fake quantization. They stay so, channel by
 * channel, when a batch norm is folded into them.
 *
 * @param reach how many steps the largest is from zero
 */
record Multiples(double step, int reach) {
    /** An asymmetric range of 8 bits can lie wholly on one side of zero. */
    private static final int FARTHEST = 255;

    /** In steps. Rounding to float moves a level by a hundredth of this. */
    private static final double TOLERANCE = 2e-3;

    /** The one with the widest step, or null if there is none. Zeros alone have a reach of 0. */
    static @Nullable Multiples of(float[] values) {
        float largest = 0;
        for (float value : values) largest = Math.max(largest, Math.abs(value));
        if (largest < Float.MIN_NORMAL * FARTHEST) return new Multiples(0, 0);
        for (int reach = 1; reach <= FARTHEST; reach++) {
            Multiples multiples = new Multiples((double) largest / reach, reach);
            if (multiples.holds(values)) return multiples;
        }
        return null;
    }

    private boolean holds(float[] values) {
        for (float value : values) {
            double steps = value / step;
            if (!(Math.abs(steps - Math.rint(steps)) <= TOLERANCE)) return false;
        }
        return true;
    }
}
