package dev.tenon.lowering.raise.array;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A slice that takes adjacent elements along one axis, from {@code start} on, and all along the others. */
record Cut(Value whole, int axis, long start) {
    /** Null for any other op. */
    static @Nullable Cut of(@Nullable Operation op) {
        if (op == null || !(op.is(HloArray.SLICE) || op.is(HloArray.REAL_DYNAMIC_SLICE))) return null;
        Shape shape = op.operand(0).shape();
        long[] starts = op.is(HloArray.SLICE)
                ? op.get(HloAttrs.START_INDICES)
                : op.operand(1).constantInts();
        long[] strides =
                op.is(HloArray.SLICE) ? op.get(HloAttrs.STRIDES) : op.operand(3).constantInts();
        if (starts == null || strides == null || Arrays.stream(strides).anyMatch(stride -> stride != 1)) return null;
        int[] cut = IntStream.range(0, starts.length)
                .filter(axis -> shape.dim(axis) == Shape.UNKNOWN
                        ? starts[axis] != 0 || !op.get(Lengths.WHOLE_AXES).contains(axis)
                        : shape.dim(axis) != op.result().shape().dim(axis))
                .toArray();
        if (cut.length != 1 || Math.min(shape.dim(cut[0]), op.result().shape().dim(cut[0])) <= 0) return null;
        return new Cut(op.operand(0), cut[0], starts[cut[0]]);
    }
}
