package dev.tenon.runtime.vector;

import static dev.tenon.runtime.vector.Lanes.FLOATS;
import static dev.tenon.runtime.vector.Lanes.WIDTH;
import static dev.tenon.runtime.vector.Lanes.all;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/** {@link Fold} and {@link Pool} on vectors. */
final class FoldLanes {
    private FoldLanes() {}

    /** The part of a length that fills whole vectors. */
    static int whole(int length) {
        return FLOATS.loopBound(length);
    }

    /** Of whole vectors. */
    static float run(Fold fold, float[] x, int start, int length) {
        FloatVector total = all(fold.initial);
        for (int i = 0; i < length; i += WIDTH)
            total = combine(fold, total, FloatVector.fromArray(FLOATS, x, start + i));
        if (fold == Fold.MAX) return total.reduceLanes(VectorOperators.MAX);
        return fold == Fold.MIN ? total.reduceLanes(VectorOperators.MIN) : total.reduceLanes(VectorOperators.ADD);
    }

    /** Combines rows of whole vectors into what {@code y} holds. */
    static void columns(Fold fold, float[] x, int corner, int rows, int pitch, float[] y, int at, int width) {
        for (int c = 0; c < width; c += WIDTH) {
            FloatVector total = all(fold.initial);
            for (int i = 0; i < rows; i++)
                total = combine(fold, total, FloatVector.fromArray(FLOATS, x, corner + i * pitch + c));
            combine(fold, total, FloatVector.fromArray(FLOATS, y, at + c)).intoArray(y, at + c);
        }
    }

    private static FloatVector combine(Fold fold, FloatVector a, FloatVector b) {
        return fold == Fold.MAX ? a.max(b) : fold == Fold.MIN ? a.min(b) : a.add(b);
    }

    static void pool(
            Pool pool, float[] x, int corner, int rows, int columns, int pitch, int channels, float[] y, int at) {
        boolean isMean = pool.isMean();
        float scale = isMean ? 1f / (rows * columns) : 1, initial = pool.initial();
        float low = pool.clamp().low(), high = pool.clamp().high();
        for (int channel = 0; channel < channels; channel += WIDTH) {
            int c = Math.min(channel, channels - WIDTH);
            FloatVector total = all(initial);
            for (int row = 0; row < rows; row++) {
                for (int from = corner + row * pitch + c, end = from + columns * channels;
                        from < end;
                        from += channels) {
                    FloatVector v = FloatVector.fromArray(FLOATS, x, from);
                    total = isMean ? total.add(v) : total.max(v);
                }
            }
            Lanes.clamp(total.mul(scale), low, high).intoArray(y, at + c);
        }
    }
}
