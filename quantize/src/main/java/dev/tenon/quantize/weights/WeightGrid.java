package dev.tenon.quantize.weights;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Chooses the scales of weights, and rounds to them. Weights are read in pieces, so they need not fit the heap. */
public final class WeightGrid {
    private WeightGrid() {}

    /** The symmetric type of this many bits that clips nothing, with a scale for each index of an axis or just one. */
    public static QuantizedType covering(Tensor weights, int axis, int bits) {
        return reaching(Channels.peaks(weights, axis), axis, bits);
    }

    /** The symmetric type whose highest step is each channel's limit. Where that is zero, any scale will do. */
    static QuantizedType reaching(float[] limits, int axis, int bits) {
        long highest = highest(bits);
        List<Double> scales = new ArrayList<>(limits.length);
        for (float limit : limits) {
            boolean usable = limit > 0 && Float.isFinite(limit);
            // XNNPACK rejects a subnormal scale.
            scales.add(usable ? (double) Math.max(limit / highest, Float.MIN_NORMAL) : 1);
        }
        return new QuantizedType(
                DType.I8, -highest, highest, DType.F32, scales, Collections.nCopies(scales.size(), 0L), axis);
    }

    static int highest(int bits) {
        return (1 << (bits - 1)) - 1;
    }

    /**
     * Each weight becomes its nearest step of a symmetric type that is stored in bytes. That is done when the elements
     * are needed, and weights that are rounded alike are stored once, whatever their shapes.
     */
    public static Tensor nearest(Tensor weights, QuantizedType type) {
        double[] scales =
                type.scales().stream().mapToDouble(Double::doubleValue).toArray();
        Tensor steps = Narrowing.STEPS.apply(
                weights.reshape(Channels.layout(weights.shape(), type.axis())),
                Tensor.ofDoubles(DType.F64, Shape.of(scales.length, 1), scales),
                Tensor.ints(type.min(), type.max()));
        return steps.reinterpret(weights.type().with(type));
    }
}
