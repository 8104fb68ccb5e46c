package dev.tenon.runtime.vector;

import static dev.tenon.runtime.vector.Lanes.FLOATS;
import static dev.tenon.runtime.vector.Lanes.WIDTH;
import static dev.tenon.runtime.vector.Lanes.all;

import jdk.incubator.vector.FloatVector;

/** The passes that {@link Softmax}, {@link LayerNorm} and {@link Resample} make over a row, on vectors. */
final class RowLanes {
    private RowLanes() {}

    static void decays(float[] x, float[] y, int start, int length, float top, float beta) {
        for (int i = 0; i < length; i += WIDTH) {
            int at = start + Math.min(i, length - WIDTH);
            Lanes.decay(FloatVector.fromArray(FLOATS, x, at).sub(top).mul(beta)).intoArray(y, at);
        }
    }

    /** In place, and so of whole vectors. */
    static void scale(float[] y, int start, int length, float factor) {
        for (int i = 0; i < length; i += WIDTH)
            FloatVector.fromArray(FLOATS, y, start + i).mul(factor).intoArray(y, start + i);
    }

    static void squaredDistances(float[] x, float[] y, int start, int length, float center) {
        for (int i = 0; i < length; i += WIDTH) {
            int at = start + Math.min(i, length - WIDTH);
            FloatVector distance = FloatVector.fromArray(FLOATS, x, at).sub(center);
            distance.mul(distance).intoArray(y, at);
        }
    }

    static void standardize(float[] x, float[] scales, float[] shifts, float[] y, int start, float mean, float factor) {
        for (int i = 0; i < scales.length; i += WIDTH) {
            int c = Math.min(i, scales.length - WIDTH);
            FloatVector.fromArray(FLOATS, x, start + c)
                    .sub(mean)
                    .mul(factor)
                    .fma(FloatVector.fromArray(FLOATS, scales, c), FloatVector.fromArray(FLOATS, shifts, c))
                    .intoArray(y, start + c);
        }
    }

    static void mix(float[] x, int first, int second, float fraction, float[] y, int start, int length) {
        for (int i = 0; i < length; i += WIDTH) {
            int c = Math.min(i, length - WIDTH);
            FloatVector near = FloatVector.fromArray(FLOATS, x, first + c).mul(1 - fraction);
            FloatVector.fromArray(FLOATS, x, second + c)
                    .fma(all(fraction), near)
                    .intoArray(y, start + c);
        }
    }
}
