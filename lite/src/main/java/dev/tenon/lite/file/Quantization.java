package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.QuantizedType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The schema's {@code QuantizationParameters}. Old files also give the range, even of float tensors. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and as long as a layer is wide
record Quantization(float[] min, float[] max, float[] scales, long[] zeroPoints, int axis) {
    static final Quantization NONE = new Quantization(new float[0], new float[0], new float[0], new long[0], 0);

    static Quantization read(@Nullable Table table, int[] dims) {
        if (table == null) return NONE;
        float[] scales = table.floats(2);
        long[] zeroPoints = table.longs(3);
        if (scales.length > 1 && zeroPoints.length == 1) {
            long shared = zeroPoints[0];
            zeroPoints = new long[scales.length];
            Arrays.fill(zeroPoints, shared);
        }
        // Early converters gave a bias the axis of its filter.
        int axis = scales.length > 1 && dims.length == 1 ? 0 : table.i32(6);
        if (scales.length > 0 && zeroPoints.length != scales.length) {
            throw new Malformed("a tensor has " + scales.length + " scales and " + zeroPoints.length + " zero points");
        }
        if (scales.length > 1 && dims[Malformed.index("a tensor's axis", axis, dims.length)] != scales.length) {
            throw new Malformed("a tensor has " + scales.length + " scales for an axis of size " + dims[axis]);
        }
        return new Quantization(table.floats(0), table.floats(1), scales, zeroPoints, axis);
    }

    static Quantization of(ElementType element) {
        if (!(element instanceof QuantizedType type)) return NONE;
        float[] scales = new float[type.scales().size()];
        long[] zeroPoints = new long[scales.length];
        for (int i = 0; i < scales.length; i++) {
            scales[i] = type.scales().get(i).floatValue();
            zeroPoints[i] = type.zeroPoints().get(i);
        }
        return new Quantization(NONE.min, NONE.max, scales, zeroPoints, Math.max(type.axis(), 0));
    }

    /** What integers of this many bits stand for. */
    ElementType applyTo(DType storage, int bits) {
        if (!storage.isInteger() || scales.length == 0 || (scales.length == 1 && scales[0] == 0)) return storage;
        List<Double> steps = new ArrayList<>(scales.length);
        List<Long> zeros = new ArrayList<>(scales.length);
        for (int i = 0; i < scales.length; i++) {
            steps.add((double) scales[i]);
            zeros.add(zeroPoints[i]);
        }
        long lowest = storage.isSigned() ? -1L << (bits - 1) : 0;
        long highest = storage.isSigned() ? ~lowest : -1L >>> (Long.SIZE - bits);
        int along = scales.length > 1 ? axis : QuantizedType.PER_TENSOR;
        return new QuantizedType(storage, lowest, highest, DType.F32, steps, zeros, along);
    }

    /** The table's offset; 0 if there is nothing to say. */
    int write(FlatBufferBuilder out) {
        if (min.length + max.length + scales.length == 0) return 0;
        int[] children = {
            Vectors.floats(out, min),
            Vectors.floats(out, max),
            Vectors.floats(out, scales),
            Vectors.longs(out, zeroPoints)
        };
        out.startTable(7);
        out.addInt(6, axis, 0);
        return Vectors.endTable(out, children);
    }
}
