package dev.tenon.quantize.accuracy;

import java.util.Arrays;
import java.util.List;

/** What one group of a layer reads at some places, with its second moments in blocks along the diagonal. */
final class Patches {
    /** The most features whose moments with each other are kept. */
    static final int BLOCK = 128;

    /** How strongly weights are held to their float values, if there are as many places as features. */
    private static final double DAMPING = 1;

    /** The share of that hold that goes by the mean feature's strength, rather than by a feature's own. */
    private static final double POOLED = 0.3;

    /** The least hold, as a share of the mean strength. It keeps the moments well conditioned. */
    private static final double LEAST_DAMPING = 0.003;

    /**
     * Some features, the weakest first.
     *
     * @param factor the lower Cholesky factor of their damped second moments
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Block(int[] features, float[][] rows, float[][] factor) {}

    /** By feature, then by place, less {@link #means}. */
    final float[][] rows;

    /** Zero, unless a bias can make up for them. */
    final float[] means;

    /** How much an error in each feature's weight counts. Never zero, since other data may wake a silent feature. */
    final float[] importance;

    private final int fitting;
    private final float[] damping;

    Patches(Places places, int group, int features, boolean centred) {
        fitting = places.fitting;
        rows = new float[features][];
        means = new float[features];
        importance = new float[features];
        damping = new float[features];
        Parallel.each(features, BLOCK, feature -> {
            float[] row = places.feature(group, feature);
            if (centred) means[feature] = Matrices.mean(row, fitting);
            Matrices.add(row, -means[feature]);
            importance[feature] = Matrices.dot(row, row, fitting);
            rows[feature] = row;
        });
        // The fewer places there are for each unknown, the less their moments are to be trusted.
        double doubt = DAMPING * features / fitting;
        double floor = (LEAST_DAMPING + doubt * POOLED) * Matrices.mean(importance, features) + 1e-30;
        for (int feature = 0; feature < features; feature++) {
            damping[feature] = (float) (doubt * importance[feature] + floor);
            importance[feature] += damping[feature];
        }
    }

    /** The strongest features come first, so that many weights are left to make up for their errors. */
    List<Block> blocks() {
        long[] keys = new long[rows.length];
        Arrays.setAll(keys, feature -> (long) Float.floatToIntBits(importance[feature]) << 32 | feature);
        Arrays.sort(keys);
        Block[] blocks = new Block[Math.ceilDiv(keys.length, BLOCK)];
        Parallel.each(blocks.length, 1, i -> {
            int first = (int) ((long) i * keys.length / blocks.length),
                    end = (int) ((i + 1L) * keys.length / blocks.length);
            int[] features = new int[end - first];
            Arrays.setAll(features, k -> (int) keys[first + k]);
            blocks[i] = block(features);
        });
        return List.of(blocks).reversed();
    }

    private Block block(int[] features) {
        float[][] chosen = new float[features.length][];
        Arrays.setAll(chosen, k -> rows[features[k]]);
        float[][] factor = Matrices.dots(chosen, chosen, fitting);
        for (int i = 0; i < features.length; i++) factorRow(factor, i, damping[features[i]]);
        return new Block(features, chosen, factor);
    }

    /** A method of its own, or the JIT would compile the matrix product again with each loop. */
    private static void factorRow(float[][] factor, int i, float damping) {
        float[] row = factor[i];
        for (int j = 0; j < i; j++) row[j] = (row[j] - Matrices.dot(row, factor[j], j)) / factor[j][j];
        row[i] = (float) Math.sqrt(Math.max(row[i] - Matrices.dot(row, row, i), 0) + damping);
    }
}
