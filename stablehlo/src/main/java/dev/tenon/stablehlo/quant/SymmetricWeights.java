package dev.tenon.stablehlo.quant;

import dev.tenon.ir.DType;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.stablehlo.types.QuantTypes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rounds float weights to int8 around zero. */
public final class SymmetricWeights {
    private static final int HIGHEST = Byte.MAX_VALUE;

    private SymmetricWeights() {}

    /**
     * Steps from -127 to 127 that reach the largest magnitude of the tensor, or of each index of an axis. Ties round away
     * from zero, when the elements are needed. Null if a weight is not finite.
     */
    public static @Nullable Tensor of(Tensor weights, int axis) {
        int channels =
                axis == QuantizedType.PER_TENSOR ? 1 : (int) weights.shape().dim(axis);
        int run = Tensor.lengthOf(weights.shape().slice(axis + 1, weights.rank()));
        float[] peaks = new float[channels];
        long at = 0;
        for (Tensor piece : weights.pieces()) {
            for (float value : piece.floats()) {
                int channel = (int) (at++ / run % channels);
                peaks[channel] = Math.max(peaks[channel], Math.abs(value));
            }
        }
        List<Double> scales = new ArrayList<>();
        for (float peak : peaks) {
            if (!Float.isFinite(peak)) return null;
            scales.add(peak == 0 ? 1 : (double) Math.max(peak / HIGHEST, Float.MIN_NORMAL));
        }
        TensorType type =
                weights.type().with(QuantTypes.within(-HIGHEST, HIGHEST, QuantTypes.centred(DType.I8, scales, axis)));
        return Tensor.deferred(type, List.of(weights), () -> Tensor.of(type, rounded(weights, scales, run)));
    }

    private static MemorySegment rounded(Tensor weights, List<Double> scales, int run) {
        byte[] steps = new byte[weights.length()];
        int at = 0;
        for (Tensor piece : weights.pieces()) {
            for (float value : piece.floats()) {
                int size = Math.round(
                        Math.abs(value) / scales.get(at / run % scales.size()).floatValue());
                steps[at++] = (byte) (value < 0 ? -size : size);
            }
        }
        return MemorySegment.ofArray(steps);
    }
}
