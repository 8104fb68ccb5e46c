package dev.tenon.quantize.accuracy;

import dev.tenon.runtime.gemm.Gemm;

/** Matrices as arrays of rows, since the JIT vectorizes a loop over two arrays only if both have the same index. */
final class Matrices {
    /** With fewer rows than this on the left, packing the right side takes longer than the product. */
    private static final int FEW_ROWS = 4;

    private Matrices() {}

    /** {@code sums += left × right}. */
    static void addProduct(float[][] sums, float[][] left, float[][] right) {
        int depth = right.length, columns = right[0].length;
        if (left.length < FEW_ROWS) {
            for (int i = 0; i < left.length; i++)
                for (int k = 0; k < depth; k++) addTimes(sums[i], left[i][k], right[k]);
            return;
        }
        float[] product = Gemm.multiply(flat(left, depth), flat(right, columns), false, left.length, depth, columns);
        float[] row = new float[columns];
        for (int i = 0; i < sums.length; i++) {
            System.arraycopy(product, i * columns, row, 0, columns);
            addTimes(sums[i], 1, row);
        }
    }

    /** The dot product of each left row with each right row, over their first {@code length} elements. */
    static float[][] dots(float[][] left, float[][] right, int length) {
        float[][] dots = new float[left.length][right.length];
        if (right.length < FEW_ROWS) {
            for (int i = 0; i < left.length; i++)
                for (int j = 0; j < right.length; j++) dots[i][j] = dot(left[i], right[j], length);
            return dots;
        }
        float[] a = flat(left, length), b = left == right ? a : flat(right, length);
        float[] product = Gemm.multiply(a, b, true, left.length, length, right.length);
        for (int i = 0; i < dots.length; i++) System.arraycopy(product, i * right.length, dots[i], 0, right.length);
        return dots;
    }

    static void addTimes(float[] sums, float factor, float[] terms) {
        for (int i = 0; i < sums.length; i++) sums[i] += factor * terms[i];
    }

    static void addSquares(float[] sums, float[] terms) {
        for (int i = 0; i < sums.length; i++) sums[i] += terms[i] * terms[i];
    }

    static void add(float[] sums, float term) {
        for (int i = 0; i < sums.length; i++) sums[i] += term;
    }

    /** Four sums, so that no addition waits for the one before. */
    static float dot(float[] a, float[] b, int length) {
        float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int i = 0;
        for (; i < length - 3; i += 4) {
            s0 += a[i] * b[i];
            s1 += a[i + 1] * b[i + 1];
            s2 += a[i + 2] * b[i + 2];
            s3 += a[i + 3] * b[i + 3];
        }
        for (; i < length; i++) s0 += a[i] * b[i];
        return (s0 + s1) + (s2 + s3);
    }

    static float mean(float[] values, int length) {
        double sum = 0;
        for (int i = 0; i < length; i++) sum += values[i];
        return (float) (sum / length);
    }

    private static float[] flat(float[][] rows, int length) {
        float[] flat = new float[Math.multiplyExact(rows.length, length)];
        for (int i = 0; i < rows.length; i++) System.arraycopy(rows[i], 0, flat, i * length, length);
        return flat;
    }
}
