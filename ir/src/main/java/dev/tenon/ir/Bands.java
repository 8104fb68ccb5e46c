package dev.tenon.ir;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives ranges of a tensor along one axis. Of a deferred tensor it computes just those, from the matching bands of its
 * sources, so that a weight need not fit the heap to be transposed or scaled.
 */
interface Bands {
    /** A tensor of more bytes is handled in bands. */
    long LARGE_BYTES = 32 << 20;

    /** What a band should take; several are alive at once, one for each step of a recipe. */
    long BAND_BYTES = 8 << 20;

    Tensor band(long from, long to);

    /** What cannot be computed in bands is computed now, once, and lives as long as the result. */
    static Bands along(Tensor tensor, int axis) {
        Shape shape = tensor.shape();
        if (tensor.isStoredAsSplat()) return (from, to) -> Tensor.splat(shape.withDim(axis, to - from), tensor.first());
        Inference origin = tensor.origin();
        if (origin != null && origin.def().semantics().onlyReshapes()) {
            return along(origin.tensor(0).reinterpret(tensor.type()), axis);
        }
        if (origin != null) {
            // The tensor may have been reshaped since: look for the axis that starts where the wanted one does.
            Shape computed = origin.resultType(0).shape();
            for (int own = 0; own < computed.rank(); own++) {
                if (outer(computed, own) == outer(shape, axis) && divides(origin, own)) {
                    return new Recut(tensor.type(), axis, computed(origin, own), inner(computed, own));
                }
            }
        }
        MemorySegment data = tensor.data();
        return (from, to) -> cut(tensor.type(), axis, data, from * inner(shape, axis), to - from);
    }

    /** The only result of an op on constants. Of large operands, only a band is in the heap at a time if the op allows. */
    static Tensor evaluate(Inference op) {
        long largest = 0;
        for (int i = 0; i < op.operandCount(); i++) {
            if (op.hasOperand(i)) largest = Math.max(largest, op.tensor(i).byteSize());
        }
        int axis = largest > LARGE_BYTES ? firstLongAxis(op.resultType(0).shape()) : -1;
        if (axis < 0 || !divides(op, axis)) {
            return op.def().semantics().evaluate(op).getFirst();
        }
        TensorType type = op.resultType(0);
        Bands bands = computed(op, axis);
        long rows = type.shape().dim(axis);
        long rowBytes = inner(type.shape(), axis) * type.dtype().bytes();
        long step = thickness(largest, rows);
        MemorySegment result = Storage.allocate(rows * rowBytes);
        for (long from = 0; from < rows; from += step) {
            result.asSlice(from * rowBytes)
                    .copyFrom(bands.band(from, Math.min(from + step, rows)).data());
        }
        return Tensor.of(type, result);
    }

    /** See {@link Tensor#pieces}. */
    static List<Tensor> pieces(Tensor tensor) {
        int axis = firstLongAxis(tensor.shape());
        Bands bands = along(tensor, axis);
        long rows = tensor.shape().dim(axis);
        long step = thickness(tensor.byteSize(), rows);
        List<Tensor> pieces = new ArrayList<>();
        for (long row = 0; row < rows; row += step) {
            long from = row;
            long to = Math.min(row + step, rows);
            TensorType type = tensor.type().with(tensor.shape().withDim(axis, to - from));
            pieces.add(Tensor.deferred(type, List.of(), () -> bands.band(from, to)));
        }
        return pieces;
    }

    private static long thickness(long bytes, long rows) {
        return Math.max(1, BAND_BYTES / Math.ceilDiv(bytes, rows));
    }

    private static int firstLongAxis(Shape shape) {
        if (!shape.isStatic() || shape.size() == 0) return -1;
        for (int axis = 0; axis < shape.rank(); axis++) if (shape.dim(axis) > 1) return axis;
        return -1;
    }

    private static boolean divides(Inference op, int axis) {
        if (op.resultType(0).shape().dim(axis) <= 1 || op.resultType(0).dtype() == DType.STRING) return false;
        boolean divides = false;
        for (int i = 0; i < op.operandCount(); i++) {
            if (!op.hasOperand(i)) continue;
            if (op.dtype(i) == DType.STRING) return false;
            divides |= op.def().semantics().operandAxis(op, i, axis) != Semantics.WHOLE;
        }
        return divides;
    }

    private static Bands computed(Inference op, int axis) {
        Map<Integer, Bands> cut = new TreeMap<>();
        for (int i = 0; i < op.operandCount(); i++) {
            int own = op.hasOperand(i) ? op.def().semantics().operandAxis(op, i, axis) : Semantics.WHOLE;
            if (own != Semantics.WHOLE) cut.put(i, along(op.tensor(i), own));
        }
        TensorType whole = op.resultType(0);
        return (from, to) -> {
            List<Input> operands = new ArrayList<>();
            for (int i = 0; i < op.operandCount(); i++) {
                Bands bands = cut.get(i);
                operands.add(bands == null ? op.operand(i) : bands.band(from, to));
            }
            List<Type> type = List.of(whole.with(whole.shape().withDim(axis, to - from)));
            return Folding.evaluateLate(Inference.of(op.def(), op.attributes(), operands, type));
        };
    }

    /** Takes {@code count} steps along the axis, after skipping so many elements in each of the outer rows of the data. */
    private static Tensor cut(TensorType type, int axis, MemorySegment data, long skipped, long count) {
        TensorType band = type.with(type.shape().withDim(axis, count));
        long rows = outer(type.shape(), axis);
        long pitch = data.byteSize() / rows;
        long start = skipped * type.dtype().bytes();
        long run = count * inner(type.shape(), axis) * type.dtype().bytes();
        if (rows == 1 || run == pitch) return Tensor.of(band, data.asSlice(start, rows * run));
        MemorySegment result = Storage.allocate(rows * run);
        for (long row = 0; row < rows; row++) MemorySegment.copy(data, row * pitch + start, result, row * run, run);
        return Tensor.of(band, result);
    }

    private static long outer(Shape shape, int axis) {
        return shape.slice(0, axis).size();
    }

    private static long inner(Shape shape, int axis) {
        return shape.slice(axis + 1, shape.rank()).size();
    }

    /** Cuts bands out of those of another shape, whose steps are {@code unit} elements long. */
    final class Recut implements Bands {
        private final TensorType type;
        private final int axis;
        private final Bands source;
        private final long unit;

        // The last band of the source, which may be coarse enough to serve many calls.
        private MemorySegment held = MemorySegment.NULL;
        private long heldStart;
        private long heldEnd;

        Recut(TensorType type, int axis, Bands source, long unit) {
            this.type = type;
            this.axis = axis;
            this.source = source;
            this.unit = unit;
        }

        @Override
        public synchronized Tensor band(long from, long to) {
            long start = from * inner(type.shape(), axis);
            long end = to * inner(type.shape(), axis);
            if (start < heldStart || end > heldEnd) {
                held = source.band(start / unit, Math.ceilDiv(end, unit)).data();
                heldStart = start / unit * unit;
                heldEnd = Math.ceilDiv(end, unit) * unit;
            }
            return cut(type, axis, held, start - heldStart, to - from);
        }
    }
}
