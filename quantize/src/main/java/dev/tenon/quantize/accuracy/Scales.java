package dev.tenon.quantize.accuracy;

/** Looks for a scale that suits a filter better than the one that just covers it. */
final class Scales {
    private static final int TRIES = 24;

    /** A filter of more weights than this has about the same rounding error on any fine grid. */
    private static final int FEW_WEIGHTS = 32;

    private Scales() {}

    static boolean canGain(Layer layer) {
        return layer.isCoarse() || layer.features() <= FEW_WEIGHTS;
    }

    /**
     * On a coarse grid it pays to clip the largest weights. On a fine one, a slightly wider step may happen to fit a
     * few weights well.
     */
    static float best(float[] filter, float[] importance, float covering, int highest, boolean clips) {
        float ratio = clips ? 0.96f : 1.003f;
        float peak = 0;
        for (float weight : filter) peak = Math.max(peak, Math.abs(weight));
        float best = covering,
                scale = clips ? Math.max(peak / highest, covering) : covering,
                least = Float.POSITIVE_INFINITY;
        float[] errors = new float[filter.length];
        for (int i = 0; i < TRIES; i++, scale *= ratio) {
            for (int k = 0; k < filter.length; k++) {
                float error = Filters.nearest(filter[k], scale, highest) - filter[k];
                errors[k] = error * error;
            }
            float loss = Matrices.dot(errors, importance, errors.length);
            if (loss < least) {
                least = loss;
                best = scale;
            }
        }
        return best;
    }
}
