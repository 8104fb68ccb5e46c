package dev.tenon.kernels;

/** The discrete Fourier transform along one axis of interleaved complex numbers, in double precision. */
final class Dft {
    private final int n;
    private final double[] cos;
    private final double[] sin;

    /** The inverse is not yet divided by the length. */
    Dft(int n, boolean inverse) {
        this.n = n;
        cos = new double[n];
        sin = new double[n];
        for (int k = 0; k < n; k++) {
            cos[k] = StrictMath.cos(2 * Math.PI * k / n);
            sin[k] = StrictMath.sin(2 * Math.PI * k / n) * (inverse ? 1 : -1);
        }
    }

    /** Transforms in place each line whose elements are {@code stride} complex numbers apart. */
    void apply(double[] data, int stride) {
        double[] line = new double[2 * n];
        for (int outer = 0; outer < data.length / 2; outer += n * stride) {
            for (int first = outer; first < outer + stride; first++) {
                transform(data, first, stride, n, line, 0);
                for (int k = 0; k < n; k++) System.arraycopy(line, 2 * k, data, 2 * (first + k * stride), 2);
            }
        }
    }

    /** Halves the problem while its size is even, and sums the rest directly. */
    private void transform(double[] in, int first, int stride, int size, double[] out, int at) {
        int turn = n / size;
        if (size % 2 != 0) {
            for (int k = 0; k < size; k++) {
                double re = 0;
                double im = 0;
                for (int j = 0, angle = 0; j < size; j++, angle = (angle + k * turn) % n) {
                    int from = 2 * (first + j * stride);
                    re += in[from] * cos[angle] - in[from + 1] * sin[angle];
                    im += in[from] * sin[angle] + in[from + 1] * cos[angle];
                }
                out[2 * (at + k)] = re;
                out[2 * (at + k) + 1] = im;
            }
            return;
        }
        int half = size / 2;
        transform(in, first, 2 * stride, half, out, at);
        transform(in, first + stride, 2 * stride, half, out, at + half);
        for (int k = 0; k < half; k++) {
            int even = 2 * (at + k);
            int odd = even + size;
            double re = out[odd] * cos[k * turn] - out[odd + 1] * sin[k * turn];
            double im = out[odd] * sin[k * turn] + out[odd + 1] * cos[k * turn];
            out[odd] = out[even] - re;
            out[odd + 1] = out[even + 1] - im;
            out[even] += re;
            out[even + 1] += im;
        }
    }
}
