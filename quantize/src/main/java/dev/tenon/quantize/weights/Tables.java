package dev.tenon.quantize.weights;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflEmbedding;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflQuantization;
import java.util.List;

/** Looks up in quantized tables, so that only what is picked becomes floats. */
final class Tables {
    /** A row this long pays less than 2% for a scale and a zero point of its own. */
    private static final int LONG_ROW = 640;

    /** Shorter rows must have this many times less squared error with them, which is as much as two more bits give. */
    private static final int LEAST_GAIN = 16;

    private Tables() {}

    /** Whether a gather is an embedding lookup but for the type and shape of its indices. */
    static boolean picksRows(Operation gather) {
        Shape table = gather.operand(0).shape();
        return table.rank() >= 2
                && table.axis(gather.get(ArrayAttrs.AXIS)) == 0
                && gather.get(ArrayAttrs.BATCH_DIMS) == 0
                && !gather.has(TfliteReader.ORIGIN);
    }

    /** Whether 8-bit rows with these peaks are worth a scale each. */
    static boolean deserveScales(float[] peaks, long rowLength) {
        double own = 0;
        double shared = 0;
        for (float peak : peaks) {
            own += (double) peak * peak / peaks.length;
            shared = Math.max(shared, (double) peak * peak);
        }
        return rowLength >= LONG_ROW || shared > LEAST_GAIN * own;
    }

    /** Replaces a gather by one from the stored table. False if its scales do not allow that. */
    static boolean replace(Operation gather, Tensor table) {
        QuantizedType type = Layer.typeOf(table);
        boolean plain = type.axis() == QuantizedType.PER_TENSOR && !TflQuantization.fitsNibbles(type);
        if (gather.has(TfliteReader.ORIGIN) || !(plain || (picksRows(gather) && type.axis() <= 0))) return false;
        Builder builder = new Builder(Tfl.CONST, gather);
        Value floats = plain ? gathered(builder, gather, table) : lookedUp(builder, gather, table);
        gather.replaceWith(List.of(floats));
        return true;
    }

    private static Value gathered(Builder builder, Operation gather, Tensor table) {
        Operation steps = builder.op(TflArray.GATHER, table, gather.operand(1))
                .attributes(gather.attributes())
                .type(gather.result().tensorType().with(table.type().element()))
                .build();
        return builder.call(TflQuantization.DEQUANTIZE, steps.result());
    }

    private static Value lookedUp(Builder builder, Operation gather, Tensor table) {
        Value indices = gather.operand(1);
        Value list = indices.rank() == 1 ? indices : builder.call(TflArray.RESHAPE, indices, Tensor.ints(-1));
        if (list.dtype() != DType.I32)
            list = builder.op(TflMath.CAST, list).element(DType.I32).value();
        Value rows = builder.op(TflEmbedding.EMBEDDING_LOOKUP, list, table)
                .element(DType.F32)
                .value();
        if (indices.rank() == 1) return rows;
        return unflattened(builder, rows, indices, 0, gather.result().tensorType());
    }

    /** Splits the first axis of {@code rows} into the axes of {@code source}, but for its last few. */
    static Value unflattened(Builder builder, Value rows, Value source, int dropped, TensorType type) {
        Input dims;
        if (type.shape().isRanked() && type.shape().unknownDims() <= 1)
            dims = Tensor.ints(type.shape().dims());
        else {
            Value outer = builder.op(TflArray.SHAPE, source).element(DType.I32).value();
            if (dropped > 0)
                outer = builder.call(TflArray.SLICE, outer, Tensor.ints(0), Tensor.ints(source.rank() - dropped));
            Tensor inner = Tensor.ints(rows.shape().slice(1, rows.rank()).dims());
            dims = builder.op(TflArray.CONCATENATION, outer, inner)
                    .set(ArrayAttrs.AXIS, 0)
                    .value();
        }
        return builder.op(TflArray.RESHAPE, rows, dims).type(type).value();
    }
}
