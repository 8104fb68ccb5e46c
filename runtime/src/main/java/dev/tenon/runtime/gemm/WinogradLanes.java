package dev.tenon.runtime.gemm;

import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Winograd's transforms along one axis, for the points 0, 1, -1 and infinity, or those and 2 and -2. Each takes runs of floats that
 * are {@code pitch} apart in {@code x} to runs that are {@code toPitch} apart in {@code y}. The runs must fill a vector.
 */
final class WinogradLanes {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();

    private WinogradLanes() {}

    static void spread4(float[] x, int from, int pitch, float[] y, int to, int toPitch, int length) {
        for (int next = 0; next < length; next += LANES) {
            int c = Math.min(next, length - LANES), i = from + c, o = to + c;
            FloatVector d0 = fromArray(SPECIES, x, i), d1 = fromArray(SPECIES, x, i + pitch);
            FloatVector d2 = fromArray(SPECIES, x, i + 2 * pitch), d3 = fromArray(SPECIES, x, i + 3 * pitch);
            d0.sub(d2).intoArray(y, o);
            d1.add(d2).intoArray(y, o + toPitch);
            d2.sub(d1).intoArray(y, o + 2 * toPitch);
            d3.sub(d1).intoArray(y, o + 3 * toPitch);
        }
    }

    /** Stores only the first {@code count} results. */
    static void collect4(float[] x, int from, int pitch, float[] y, int to, int toPitch, int length, int count) {
        for (int next = 0; next < length; next += LANES) {
            int c = Math.min(next, length - LANES), i = from + c, o = to + c;
            FloatVector m0 = fromArray(SPECIES, x, i), m1 = fromArray(SPECIES, x, i + pitch);
            FloatVector m2 = fromArray(SPECIES, x, i + 2 * pitch), m3 = fromArray(SPECIES, x, i + 3 * pitch);
            m0.add(m1).add(m2).intoArray(y, o);
            if (count > 1) m1.sub(m2).add(m3).intoArray(y, o + toPitch);
        }
    }

    static void spread6(float[] x, int from, int pitch, float[] y, int to, int toPitch, int length) {
        for (int next = 0; next < length; next += LANES) {
            int c = Math.min(next, length - LANES), i = from + c, o = to + c;
            FloatVector d0 = fromArray(SPECIES, x, i), d1 = fromArray(SPECIES, x, i + pitch);
            FloatVector d2 = fromArray(SPECIES, x, i + 2 * pitch), d3 = fromArray(SPECIES, x, i + 3 * pitch);
            FloatVector d4 = fromArray(SPECIES, x, i + 4 * pitch), d5 = fromArray(SPECIES, x, i + 5 * pitch);
            FloatVector even = d4.sub(d2), odd = d3.sub(d1), twiceOdd = odd.add(odd);
            FloatVector steepEven = d4.sub(d2.mul(4)), steepOdd = d3.sub(d1.mul(4));
            d0.sub(d2).mul(4).add(even).intoArray(y, o);
            steepEven.add(steepOdd).intoArray(y, o + toPitch);
            steepEven.sub(steepOdd).intoArray(y, o + 2 * toPitch);
            even.add(twiceOdd).intoArray(y, o + 3 * toPitch);
            even.sub(twiceOdd).intoArray(y, o + 4 * toPitch);
            d5.sub(d3).sub(odd.mul(4)).intoArray(y, o + 5 * toPitch);
        }
    }

    static void collect6(float[] x, int from, int pitch, float[] y, int to, int toPitch, int length, int count) {
        for (int next = 0; next < length; next += LANES) {
            int c = Math.min(next, length - LANES), i = from + c, o = to + c;
            FloatVector m0 = fromArray(SPECIES, x, i), m1 = fromArray(SPECIES, x, i + pitch);
            FloatVector m2 = fromArray(SPECIES, x, i + 2 * pitch), m3 = fromArray(SPECIES, x, i + 3 * pitch);
            FloatVector m4 = fromArray(SPECIES, x, i + 4 * pitch), m5 = fromArray(SPECIES, x, i + 5 * pitch);
            FloatVector nearEven = m1.add(m2), nearOdd = m1.sub(m2), farEven = m3.add(m4), farOdd = m3.sub(m4);
            m0.add(nearEven).add(farEven).intoArray(y, o);
            if (count > 1) farOdd.add(farOdd).add(nearOdd).intoArray(y, o + toPitch);
            if (count > 2) farEven.mul(4).add(nearEven).intoArray(y, o + 2 * toPitch);
            if (count > 3) farOdd.mul(8).add(nearOdd).add(m5).intoArray(y, o + 3 * toPitch);
        }
    }
}
