package dev.tenon.ir;

import java.util.List;
import java.util.StringJoiner;

/**
 * Integers that stand for {@code (stored - zeroPoint) * scale}, with one scale for the whole tensor or one per index
 * of {@code axis}. Stored values lie in {@code [min, max]}.
 */
public record QuantizedType(
        DType storage, long min, long max, DType expressed, List<Double> scales, List<Long> zeroPoints, int axis)
        implements ElementType {
    public static final int PER_TENSOR = -1;

    public QuantizedType {
        scales = List.copyOf(scales);
        zeroPoints = List.copyOf(zeroPoints);
    }

    /** The lowest value of an integer type. */
    public static long lowest(DType storage) {
        return storage.isSigned() ? -(1L << (8 * storage.bytes() - 1)) : 0;
    }

    /** The highest value of an integer type other than ui64. */
    public static long highest(DType storage) {
        return storage.isSigned() ? ~lowest(storage) : (1L << (8 * storage.bytes())) - 1;
    }

    @Override
    public String toString() {
        StringJoiner steps = axis == PER_TENSOR ? new StringJoiner(",") : new StringJoiner(",", "{", "}");
        for (int i = 0; i < scales.size(); i++) {
            steps.add(scales.get(i) + (zeroPoints.get(i) == 0 ? "" : ":" + zeroPoints.get(i)));
        }
        String range = min == lowest(storage) && max == highest(storage) ? "" : "<" + min + ":" + max + ">";
        return "!quant.uniform<" + (storage.isSigned() ? "i" : "u") + 8 * storage.bytes() + range + ":" + expressed
                + (axis == PER_TENSOR ? "" : ":" + axis) + ", " + steps + ">";
    }
}
