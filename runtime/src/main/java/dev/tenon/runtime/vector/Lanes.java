package dev.tenon.runtime.vector;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * What the Vector API loops share. None of them uses a masked load, which some processors lack: a last, partial vector
 * is moved back to overlap the one before it, so a run must fill one vector and must not be written in place.
 */
final class Lanes {
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    static final int WIDTH = FLOATS.length();

    private static final float LOG2_E = 1.442695f;

    /** The logarithm of 2 in two parts, of which the first has so few bits that its multiples are exact. */
    private static final float LN2_HIGH = 355f / 512;

    private static final float LN2_LOW = (float) (Math.log(2) - LN2_HIGH);

    /** Adding this rounds to an integer, and leaves that in the low bits with the bias of an exponent. */
    private static final float ROUNDER = 0x1.8p23f + 127;

    /** Below this, the exponential is not a normal float. */
    private static final float UNDERFLOW = -87.3f;

    private Lanes() {}

    /** Keeps a NaN, at a third of the cost of {@code max} and {@code min}. */
    static FloatVector clamp(FloatVector x, float low, float high) {
        return x.blend(low, x.compare(VectorOperators.LT, low)).blend(high, x.compare(VectorOperators.GT, high));
    }

    /** The exponential of numbers that are not positive: 2^n times Taylor's series of the rest. */
    static FloatVector decay(FloatVector x) {
        FloatVector rounded = x.fma(LOG2_E, ROUNDER);
        FloatVector n = rounded.sub(ROUNDER);
        FloatVector r = n.fma(all(-LN2_LOW), n.fma(all(-LN2_HIGH), x));
        FloatVector series = r.fma(1f / 720, 1f / 120)
                .fma(r, all(1f / 24))
                .fma(r, all(1f / 6))
                .fma(r, all(1f / 2))
                .fma(r, all(1))
                .fma(r, all(1));
        FloatVector power =
                rounded.reinterpretAsInts().lanewise(VectorOperators.LSHL, 23).reinterpretAsFloats();
        return series.mul(power).blend(0, x.compare(VectorOperators.LT, UNDERFLOW));
    }

    static FloatVector all(float value) {
        return FloatVector.broadcast(FLOATS, value);
    }
}
