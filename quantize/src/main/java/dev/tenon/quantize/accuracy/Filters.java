package dev.tenon.quantize.accuracy;

import java.util.Arrays;

/**
 * The weights and biases of some output channels on their way to integers, with what they sum to at each place. Until a
 * weight is rounded, it is a real number of steps.
 */
final class Filters {
    /** A float near this has no bits for a fraction. */
    private static final float NO_FRACTION = 0x1.8p23f;

    /** By channel, then by feature. */
    final float[][] weights;

    final float[] scales;

    private final int highest;
    private final Patches patches;
    private final Goal goal;

    /** The biases for patches that have had their means taken off. */
    private final float[] offsets;

    private final float[][] sums;

    /** Takes over the weights, which must not exceed {@code highest} steps by much. */
    Filters(float[][] weights, float[] bias, float[] scales, int highest, Patches patches, Goal goal) {
        this.weights = weights;
        this.scales = scales;
        this.highest = highest;
        this.patches = patches;
        this.goal = goal;
        offsets = new float[weights.length];
        sums = new float[weights.length][patches.rows[0].length];
        for (int i = 0; i < weights.length; i++) {
            offsets[i] = bias[i] + atMeans(i);
            Arrays.fill(sums[i], offsets[i]);
        }
        Matrices.addProduct(sums, weights, patches.rows);
    }

    /** The multiple of the scale that is nearest to a weight. */
    static float nearest(float weight, float scale, int highest) {
        return whole(weight / scale, -highest, highest) * scale;
    }

    /** Rounds and clamps. Unlike {@link Math#rint}, this stays in float, so loops over it are vectorized. */
    static float whole(float value, float lowest, float highest) {
        return (Math.min(Math.max(value, lowest), highest) + NO_FRACTION) - NO_FRACTION;
    }

    private float atMeans(int output) {
        return Matrices.dot(weights[output], patches.means, patches.means.length);
    }

    float[] bias() {
        float[] bias = new float[offsets.length];
        for (int i = 0; i < bias.length; i++) bias[i] = offsets[i] - atMeans(i);
        return bias;
    }

    float[] losses() {
        return goal.losses(sums);
    }

    void correctBias() {
        for (int i = 0; i < offsets.length; i++) offsets[i] += goal.centre(i, sums[i]);
    }

    /**
     * Rounds the weights of a block so that they make up for all error so far: that of the layer's input, of the blocks
     * before, and of each other.
     *
     * <p>With moments {@code L Lᵀ}, patches {@code X} and a shortfall {@code e}, a change {@code d} leaves the error
     * {@code |Lᵀd - L⁻¹Xe|²} plus a constant. That is triangular, so each weight in turn can be rounded to where the
     * ones before have moved its optimum: Babai's nearest plane, which is also what GPTQ computes.
     */
    void round(Patches.Block block, int fitting) {
        float[][] lacking = new float[sums.length][];
        Arrays.setAll(lacking, i -> goal.shortfall(i, sums[i]));
        float[][] pull = Matrices.dots(block.rows(), lacking, fitting);
        Matrices.addProduct(sums, substitute(block.features(), block.factor(), pull), block.rows());
    }

    /** Forwards through the factor, and then backwards with rounding. Gives the changes, by channel and then by feature. */
    private float[][] substitute(int[] features, float[][] factor, float[][] pull) {
        for (int k = 0; k < features.length; k++) {
            for (int j = 0; j < k; j++) Matrices.addTimes(pull[k], -factor[k][j], pull[j]);
            divide(pull[k], factor[k][k]);
        }
        float[][] changes = new float[sums.length][features.length];
        for (int k = features.length - 1; k >= 0; k--) {
            float[] change = pull[k];
            divide(change, factor[k][k]);
            move(features[k], change, changes, k);
            for (int j = 0; j < k; j++) Matrices.addTimes(pull[j], -factor[k][j], change);
        }
        return changes;
    }

    /** Moves one feature's weights to the steps nearest to a wanted change, which becomes the change that was made. */
    private void move(int feature, float[] change, float[][] changes, int column) {
        for (int i = 0; i < change.length; i++) {
            float old = weights[i][feature];
            weights[i][feature] = nearest(old + change[i], scales[i], highest);
            change[i] = weights[i][feature] - old;
            changes[i][column] = change[i];
        }
    }

    private static void divide(float[] values, float divisor) {
        for (int i = 0; i < values.length; i++) values[i] /= divisor;
    }
}
