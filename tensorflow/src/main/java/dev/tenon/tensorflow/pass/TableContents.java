package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The distinct keys of a table and their values, as two vectors. */
public record TableContents(Tensor keys, Tensor values) {
    /** A key may be repeated, but only with the same value. */
    static TableContents of(Operation filler, Tensor keys, Tensor values) {
        if (keys.size() != values.size()) throw Diagnostic.invalid(filler, "a table needs one value for each key");
        List<?> keyList = elements(keys);
        List<?> valueList = elements(values);
        Map<Object, Object> seen = new HashMap<>();
        long[] firsts = new long[keyList.size()];
        int count = 0;
        for (int i = 0; i < firsts.length; i++) {
            Object earlier = seen.putIfAbsent(keyList.get(i), valueList.get(i));
            if (earlier == null) firsts[count++] = i;
            else if (!earlier.equals(valueList.get(i)))
                throw Diagnostic.invalid(
                        filler, "entry " + (i + 1) + " of the table gives an earlier key another value");
        }
        keys = keys.reshape(firsts.length);
        values = values.reshape(firsts.length);
        if (count == firsts.length) return new TableContents(keys, values);
        Builder b = new Builder(Tf.CONST, filler);
        Tensor rows = Tensor.ints(Arrays.copyOf(firsts, count));
        Tensor axis = Tensor.scalar(DType.I32, 0);
        return new TableContents(
                b.op(TfArray.GATHER_V2, keys, rows, axis).evaluate(),
                b.op(TfArray.GATHER_V2, values, rows, axis).evaluate());
    }

    private static List<?> elements(Tensor tensor) {
        if (tensor.dtype() == DType.STRING)
            return tensor.strings().stream().map(ByteBuffer::wrap).toList();
        return tensor.dtype().isFloat()
                ? Arrays.stream(tensor.doubles()).boxed().toList()
                : Arrays.stream(tensor.longs()).boxed().toList();
    }
}
