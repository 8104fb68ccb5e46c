package dev.tenon.kernels;

/** Gauss's error function in double precision, which the JDK lacks. */
public final class ErrorFunction {
    /** Below this the power series converges quickly, and above it the continued fraction. */
    private static final double SERIES_LIMIT = 2;

    private static final int FRACTION_DEPTH = 80;
    private static final double ROOT_PI = Math.sqrt(Math.PI);

    private ErrorFunction() {}

    public static double erf(double x) {
        if (!(Math.abs(x) < SERIES_LIMIT)) return Math.copySign(1 - tail(Math.abs(x)), x);
        double sum = x;
        double term = x;
        for (int n = 3; Math.abs(term) > 1e-17 * Math.abs(sum); n += 2) {
            term *= 2 * x * x / n;
            sum += term;
        }
        return 2 / ROOT_PI * StrictMath.exp(-x * x) * sum;
    }

    public static double erfc(double x) {
        return x >= SERIES_LIMIT ? tail(x) : 1 - erf(x);
    }

    private static double tail(double x) {
        double fraction = x;
        for (int n = FRACTION_DEPTH; n > 0; n--) fraction = x + 0.5 * n / fraction;
        return StrictMath.exp(-x * x) / (ROOT_PI * fraction);
    }
}
