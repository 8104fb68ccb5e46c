package dev.tenon.lowering.array;

import dev.tenon.ir.DType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;

/** Moves elements of a type that a kernel lacks as a wider one, which holds each of them exactly. */
final class Widening {
    static final Rule RULE = Rule.of(
            "move-as-wider-type",
            List.of(
                    TfArray.TRANSPOSE,
                    TfArray.REVERSE_SEQUENCE,
                    TfArray.CONCAT_V2,
                    TfArray.PACK,
                    TfArray.UNPACK,
                    TfArray.SPLIT,
                    TfArray.SPLIT_V,
                    TfArray.SLICE,
                    TfArray.STRIDED_SLICE,
                    TfArray.GATHER_V2,
                    TfArray.GATHER_ND,
                    TfArray.SPARSE_TO_DENSE,
                    TfArray.PAD,
                    TfArray.PAD_V2,
                    TfArray.MIRROR_PAD,
                    TfArray.TILE,
                    TfArray.BROADCAST_TO,
                    TfArray.FILL,
                    TfArray.ONE_HOT,
                    TfArray.TOP_K_V2,
                    TfArray.UNIQUE,
                    TfArray.MATRIX_DIAG,
                    TfArray.MATRIX_SET_DIAG),
            Widening::widen);

    private Widening() {}

    private static Outcome widen(Match m) {
        DType narrow = m.result().dtype();
        DType wide = switch (narrow) {
            case BOOL, I8, I16, U8, U16 -> DType.I32;
            case U32 -> DType.I64;
            case F16, BF16 -> DType.F32;
            default -> null;
        };
        if (wide == null) return m.decline("");
        List<Value> operands = m.root().operands();
        operands.replaceAll(operand -> operand.element() == narrow ? Dims.cast(m, operand, wide) : operand);
        List<Type> types = new ArrayList<>();
        for (Value result : m.root().results())
            types.add(result.element() == narrow ? result.tensorType().with(wide) : result.type());
        List<Value> results = new ArrayList<>();
        for (Value result : m.op(m.root().def(), operands)
                .attributes(m.root().attributes())
                .types(types)
                .values()) {
            results.add(Dims.cast(m, result, m.root().result(results.size()).element()));
        }
        return m.replaceWith(results);
    }
}
