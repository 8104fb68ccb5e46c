package dev.tenon.quantize.weights;

import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.quantize.plan.Mode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One float tensor and all the operands that it is. They get one integer form, so that it is still stored once. */
final class SharedWeights {
    /** One operand of an op. It need not be one that counts as weights. */
    record Reading(Operation op, int operand, Mode mode) {
        Layer layer() {
            return Layer.of(op);
        }

        boolean isWeights() {
            return layer().operands(op).contains(operand);
        }
    }

    /** The file has a float scale and a 64-bit zero point for each channel. */
    private static final int CHANNEL_BYTES = Float.BYTES + Long.BYTES;

    private final Tensor floats;
    final List<Reading> readings = new ArrayList<>();

    SharedWeights(Tensor floats) {
        this.floats = floats;
    }

    /** Null if the tensor is to stay float. */
    @Nullable
    Tensor quantized(boolean perTensor, PassContext context) {
        List<Reading> users = readings.stream().filter(Reading::isWeights).toList();
        if (users.isEmpty()) return null;
        int bits = users.stream()
                        .allMatch(user -> user.mode == Mode.INT4 && user.layer().takesNibbles(user.op))
                ? 4
                : 8;
        int axis = perTensor ? QuantizedType.PER_TENSOR : commonAxis(users);
        float[] limits = Channels.peaks(floats, axis);
        float peak = 0;
        for (float limit : limits) peak = Math.max(peak, limit);
        if (!Float.isFinite(peak)) {
            context.warn("the weights of " + users.getFirst().op.describe() + " stay float32: they hold " + peak);
            return null;
        }
        boolean onlyTable = users.stream().allMatch(user -> user.layer().isTable());
        if (onlyTable && bits == 8 && !Tables.deserveScales(limits, floats.size() / limits.length)) {
            axis = QuantizedType.PER_TENSOR;
            limits = new float[] {peak};
        }
        if (bits == 4 && !context.isDisabled(CompressWeights.CLIP)) limits = Clipping.limits(floats, limits, bits);
        return WeightGrid.nearest(floats, WeightGrid.reaching(limits, axis, bits));
    }

    private int commonAxis(List<Reading> users) {
        List<Integer> axes = users.stream()
                .map(user -> user.layer().axis(user.op, user.operand, user.mode))
                .distinct()
                .toList();
        int axis = axes.getFirst();
        if (axes.size() > 1 || axis == QuantizedType.PER_TENSOR) return QuantizedType.PER_TENSOR;
        long channels = floats.shape().dim(axis);
        boolean shrinks = channels * CHANNEL_BYTES + floats.size() < floats.byteSize();
        return channels > 1 && shrinks ? axis : QuantizedType.PER_TENSOR;
    }
}
