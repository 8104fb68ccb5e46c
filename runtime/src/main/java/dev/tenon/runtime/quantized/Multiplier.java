package dev.tenon.runtime.quantized;

import dev.tenon.ir.InvalidOpException;

/**
 * A real factor as the integer kernels hold it: {@code significand * 2^(shift - 31)}. The interpreter's kernels do not
 * all round a product alike, and a deep model magnifies the difference, so each way is here.
 */
public record Multiplier(int significand, int shift) {
    private static final long HALF = 1L << 30;

    public static Multiplier of(double factor) {
        if (!(Math.abs(factor) < HALF)) throw new InvalidOpException("its scales differ by a factor of " + factor);
        int shift = Math.getExponent(factor) + 1;
        if (shift < -31) return new Multiplier(0, 0);
        long significand = Math.round(Math.scalb(factor, 31 - shift));
        return significand == 2 * HALF
                ? new Multiplier((int) HALF, shift + 1)
                : new Multiplier((int) significand, shift);
    }

    /** Rounds after multiplying, and again after shifting, there with ties away from zero. */
    public int times(long x) {
        return divideByPowerOfTwo(highHalf(x), Math.max(-shift, 0));
    }

    /** Like {@link #times} with ties upwards, as the matrix products round. */
    int timesRoundingUp(long x) {
        int right = Math.max(-shift, 0);
        return saturate((highHalf(x) + (1L << right >> 1)) >> right);
    }

    /** For 64-bit sums, which leave room for only 16 bits of the factor. */
    int timesWide(long x) {
        if (shift >= 15) return times(x);
        int right = 15 - shift;
        return saturate((x * reduced() + (1L << right >> 1)) >> right);
    }

    /** A 16-bit number times the significand alone, as a fraction of 16 bits. */
    int timesFraction(int x) {
        return (x * reduced() + (1 << 14)) >> 15;
    }

    private int reduced() {
        return (int) Math.min((significand + (1L << 15)) >> 16, Short.MAX_VALUE);
    }

    /** The factor divided by a count, without going back to real numbers. */
    Multiplier over(int count) {
        int bits = Math.min(31 - Integer.numberOfLeadingZeros(count), 31 + shift);
        return new Multiplier((int) (((long) significand << bits) / count), shift - bits);
    }

    private long highHalf(long x) {
        return ((long) saturate(shift > 0 ? x << shift : x) * significand + HALF) >> 31;
    }

    /** Rounds ties away from zero. */
    public static int divideByPowerOfTwo(long x, int exponent) {
        return exponent == 0 ? (int) x : (int) ((x + (1L << (exponent - 1)) + (x >> 63)) >> exponent);
    }

    public static int toShort(long x) {
        return Math.clamp(x, Short.MIN_VALUE, Short.MAX_VALUE);
    }

    /** Leaves room to add a zero point. */
    private static int saturate(long x) {
        return (int) Math.max(Math.min(x, Integer.MAX_VALUE - 0xFFFF), Integer.MIN_VALUE + 0xFFFF);
    }
}
