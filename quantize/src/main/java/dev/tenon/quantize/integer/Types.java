package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Range;
import java.util.List;

/** Quantized types with one scale. */
final class Types {
    /** Stands in for a range of zeros alone. A coarse step would spoil the precision of a sum that it is part of. */
    private static final Range NEARLY_NOTHING = new Range(0, 1e-5);

    /** Kernels multiply steps as floats, and the product must not vanish. */
    private static final double FINEST = 1e-18;

    private Types() {}

    static boolean isFloat(Value value) {
        return value.type() instanceof TensorType type && type.element() == DType.F32;
    }

    static QuantizedType of(DType storage, double scale, long zero) {
        return new QuantizedType(
                storage,
                QuantizedType.lowest(storage),
                QuantizedType.highest(storage),
                DType.F32,
                List.of((double) (float) scale),
                List.of(zero),
                QuantizedType.PER_TENSOR);
    }

    static QuantizedType covering(Range range, DType storage) {
        if (range.low() == 0 && range.high() == 0) return NEARLY_NOTHING.toType(storage);
        if (Math.max(-range.low(), range.high()) < FINEST) return of(storage, FINEST, 0);
        return atLeast(range.toType(storage), FINEST);
    }

    /** The type itself, or one with the same zero point and this step. */
    static QuantizedType atLeast(QuantizedType type, double step) {
        return step(type) >= (float) step ? type : of(type.storage(), step, zero(type));
    }

    /** The same numbers, stored in the other 8-bit type. */
    static QuantizedType withOtherSign(QuantizedType type) {
        boolean signed = type.storage() == DType.I8;
        return of(signed ? DType.U8 : DType.I8, step(type), zero(type) + (signed ? 128 : -128));
    }

    static double step(QuantizedType type) {
        return type.scales().getFirst();
    }

    static double step(Range range, DType storage) {
        return step(covering(range, storage));
    }

    static long zero(QuantizedType type) {
        return type.zeroPoints().getFirst();
    }

    /** From the lowest number that the type stands for to the highest. */
    static Range range(QuantizedType type) {
        return new Range((type.min() - zero(type)) * step(type), (type.max() - zero(type)) * step(type));
    }

    /** Whether the type clips the range by no more than a step. */
    static boolean holds(QuantizedType type, Range range) {
        return range.low() >= (type.min() - 1 - zero(type)) * step(type)
                && range.high() <= (type.max() + 1 - zero(type)) * step(type);
    }
}
