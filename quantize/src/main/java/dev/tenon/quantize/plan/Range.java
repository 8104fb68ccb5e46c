package dev.tenon.quantize.plan;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import java.util.List;

/** The real numbers that an integer tensor must be able to stand for. Others are clipped. */
public record Range(double low, double high) {
    public Range union(Range other) {
        return new Range(Math.min(low, other.low), Math.max(high, other.high));
    }

    /** Zero is always exact. 16-bit types are symmetric, as their kernels require. */
    public QuantizedType toType(DType storage) {
        long lowest = QuantizedType.lowest(storage);
        long highest = QuantizedType.highest(storage);
        double from = Math.min(low, 0);
        double to = Math.max(high, 0);
        boolean symmetric = storage == DType.I16;
        float step = (float) (symmetric ? Math.max(-from, to) / highest : (to - from) / (highest - lowest));
        double scale = step >= Float.MIN_NORMAL ? step : 1;
        long zero = symmetric ? 0 : Math.clamp(Math.round(lowest - from / scale), lowest, highest);
        return new QuantizedType(
                storage, lowest, highest, DType.F32, List.of(scale), List.of(zero), QuantizedType.PER_TENSOR);
    }
}
