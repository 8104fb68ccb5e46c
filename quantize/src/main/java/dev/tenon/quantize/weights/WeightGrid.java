package dev.tenon.quantize.weights;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Chooses the scales of weights, and rounds to them. */
public final class WeightGrid {
    private WeightGrid() {}

    /** The symmetric type of this many bits that clips nothing, with a scale for each index of an axis or just one. */
    public static QuantizedType covering(Tensor weights, int axis, int bits) {
        long highest = (1L << (bits - 1)) - 1;
        float[] values = weights.floats();
        float[] largest = new float
                [axis == QuantizedType.PER_TENSOR ? 1 : (int) weights.shape().dim(axis)];
        int run = run(weights, axis);
        for (int start = 0, channel = 0;
                start < values.length;
                start += run, channel = (channel + 1) % largest.length) {
            for (int i = start; i < start + run; i++)
                largest[channel] = Math.max(largest[channel], Math.abs(values[i]));
        }
        List<Double> scales = new ArrayList<>();
        for (float each : largest) scales.add(each / highest >= Float.MIN_NORMAL ? (double) (each / highest) : 1);
        return new QuantizedType(
                DType.I8, -highest, highest, DType.F32, scales, Collections.nCopies(scales.size(), 0L), axis);
    }

    /** Each weight becomes its nearest step of a symmetric type that is stored in bytes. */
    public static Tensor nearest(Tensor weights, QuantizedType type) {
        float[] values = weights.floats();
        byte[] steps = new byte[values.length];
        int run = run(weights, type.axis());
        for (int start = 0; start < values.length; start += run) {
            double scale = type.scales().get(start / run % type.scales().size());
            for (int i = start; i < start + run; i++)
                steps[i] = (byte) Math.clamp(Math.round(values[i] / scale), type.min(), type.max());
        }
        return Tensor.of(weights.type().with(type), MemorySegment.ofArray(steps));
    }

    /** How many neighbouring elements share a scale. */
    private static int run(Tensor weights, int axis) {
        return Tensor.lengthOf(weights.shape().slice(axis + 1, weights.rank()));
    }
}
