package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.kernels.ArrayAttrs.SQUEEZE_DIMS;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Lowers Unpack, whose kernel lacks some types and fails on a tensor without elements. */
final class Unpacks {
    private Unpacks() {}

    static Outcome toBuiltin(Match m) {
        if (Selections.isSelection(m.operand(0))) return m.decline("");
        return m.replaceWith(m.op(TflArray.UNPACK, m.operand(0))
                .set(AXIS, m.get(AXIS))
                .types(Operation.typesOf(m.root().results())));
    }

    static Outcome asSplit(Match m) {
        Value x = m.operand(0);
        List<Value> slices = new ArrayList<>();
        if (x.element() == DType.STRING) {
            for (Value result : m.root().results()) slices.add(Dims.gather(m, x, Dims.of(result.index()), m.get(AXIS)));
            return m.replaceWith(slices);
        }
        List<Type> parts = Collections.nCopies(m.root().resultCount(), TensorType.unranked(x.element()));
        for (Value part :
                m.op(TflArray.SPLIT, Dims.of(m.get(AXIS)), x).types(parts).values()) {
            slices.add(m.op(TfArray.SQUEEZE, part)
                    .set(SQUEEZE_DIMS, List.of((long) m.get(AXIS)))
                    .value());
        }
        return m.replaceWith(slices);
    }
}
