package dev.tenon.ir;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Converts between stored elements and Java arrays, in bulk: reading a segment by element is slow until compiled. */
final class Encoding {
    private Encoding() {}

    static float[] toFloats(DType dtype, MemorySegment data, int n) {
        if (dtype == DType.F32) {
            boolean whole = data.heapBase().orElse(data) instanceof float[] array && array.length == n;
            return whole ? (float[]) data.heapBase().orElseThrow() : data.toArray(JAVA_FLOAT_UNALIGNED);
        }
        if (dtype != DType.I8) return narrow(toDoubles(dtype, data, n));
        // Quantized weights are too many to go by way of longs and doubles.
        byte[] in = data.toArray(JAVA_BYTE);
        float[] out = new float[n];
        for (int i = 0; i < n; i++) out[i] = in[i];
        return out;
    }

    static double[] toDoubles(DType dtype, MemorySegment data, int n) {
        if (dtype == DType.F64) return data.toArray(JAVA_DOUBLE_UNALIGNED);
        double[] out = new double[n];
        switch (dtype) {
            case F32, C64 -> {
                float[] in = data.toArray(JAVA_FLOAT_UNALIGNED);
                int step = dtype == DType.C64 ? 2 : 1;
                for (int i = 0; i < n; i++) out[i] = in[i * step];
            }
            case C128 -> {
                double[] in = data.toArray(JAVA_DOUBLE_UNALIGNED);
                for (int i = 0; i < n; i++) out[i] = in[2 * i];
            }
            case F16, BF16 -> {
                short[] in = data.toArray(JAVA_SHORT_UNALIGNED);
                for (int i = 0; i < n; i++) {
                    out[i] = dtype == DType.F16 ? Float.float16ToFloat(in[i]) : Float.intBitsToFloat(in[i] << 16);
                }
            }
            default -> {
                long[] in = toLongs(dtype, data, n);
                for (int i = 0; i < n; i++) out[i] = widen(in[i], dtype);
            }
        }
        return out;
    }

    static long[] toLongs(DType dtype, MemorySegment data, int n) {
        if (dtype == DType.I64 || dtype == DType.U64) return data.toArray(JAVA_LONG_UNALIGNED);
        long[] out = new long[n];
        long mask = dtype.isUnsigned() ? (1L << (8 * dtype.bytes())) - 1 : -1;
        switch (dtype) {
            case BOOL, I8, U8 -> {
                byte[] in = data.toArray(JAVA_BYTE);
                for (int i = 0; i < n; i++) out[i] = in[i] & mask;
            }
            case I16, U16 -> {
                short[] in = data.toArray(JAVA_SHORT_UNALIGNED);
                for (int i = 0; i < n; i++) out[i] = in[i] & mask;
            }
            case I32, U32 -> {
                int[] in = data.toArray(JAVA_INT_UNALIGNED);
                for (int i = 0; i < n; i++) out[i] = in[i] & mask;
            }
            default -> {
                double[] in = toDoubles(dtype, data, n);
                for (int i = 0; i < n; i++) out[i] = (long) in[i];
            }
        }
        return out;
    }

    static MemorySegment fromDoubles(DType dtype, double[] values) {
        int n = values.length;
        return switch (dtype) {
            case F64 -> MemorySegment.ofArray(values);
            case F32 -> MemorySegment.ofArray(narrow(values));
            case C64, C128 -> {
                double[] parts = new double[2 * n];
                for (int i = 0; i < n; i++) parts[2 * i] = values[i];
                yield fromDoubles(dtype == DType.C64 ? DType.F32 : DType.F64, parts);
            }
            case F16, BF16 -> {
                short[] out = new short[n];
                for (int i = 0; i < n; i++) {
                    out[i] = dtype == DType.F16 ? Float.floatToFloat16((float) values[i]) : bfloat16((float) values[i]);
                }
                yield MemorySegment.ofArray(out);
            }
            default -> {
                long[] out = new long[n];
                for (int i = 0; i < n; i++) out[i] = truncate(values[i], dtype);
                yield fromLongs(dtype, out);
            }
        };
    }

    static MemorySegment fromLongs(DType dtype, long[] values) {
        int n = values.length;
        return switch (dtype) {
            case STRING -> throw new InvalidOpException("expected strings, not numbers");
            case I64, U64 -> MemorySegment.ofArray(values);
            case BOOL, I8, U8 -> {
                byte[] out = new byte[n];
                for (int i = 0; i < n; i++) out[i] = (byte) (dtype == DType.BOOL && values[i] != 0 ? 1 : values[i]);
                yield MemorySegment.ofArray(out);
            }
            case I16, U16 -> {
                short[] out = new short[n];
                for (int i = 0; i < n; i++) out[i] = (short) values[i];
                yield MemorySegment.ofArray(out);
            }
            case I32, U32 -> {
                int[] out = new int[n];
                for (int i = 0; i < n; i++) out[i] = (int) values[i];
                yield MemorySegment.ofArray(out);
            }
            default -> {
                double[] out = new double[n];
                for (int i = 0; i < n; i++) out[i] = (double) values[i];
                yield fromDoubles(dtype, out);
            }
        };
    }

    private static float[] narrow(double[] values) {
        float[] out = new float[values.length];
        for (int i = 0; i < out.length; i++) out[i] = (float) values[i];
        return out;
    }

    private static double widen(long value, DType from) {
        return from == DType.U64 && value < 0 ? 2 * (double) (value >>> 1 | (value & 1)) : (double) value;
    }

    private static long truncate(double value, DType to) {
        if (to == DType.BOOL) return value != 0 ? 1 : 0;
        return to == DType.U64 && value >= 0x1p63 ? (long) (value - 0x1p63) | Long.MIN_VALUE : (long) value;
    }

    /** Rounds to the nearest, ties to even. */
    private static short bfloat16(float value) {
        int bits = Float.floatToIntBits(value);
        return (short) ((Float.isNaN(value) ? bits : bits + 0x7fff + (bits >>> 16 & 1)) >>> 16);
    }
}
