package dev.tenon.lowering.array;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves elements of a type that a kernel lacks as another type, which holds each of them exactly. */
final class Widening {
    private static final List<OpDef> COMPARING = List.of(TfArray.TOP_K_V2, TfArray.UNIQUE);

    private static final List<OpDef> MOVING = List.of(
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
            TfArray.MATRIX_DIAG,
            TfArray.MATRIX_SET_DIAG,
            TfControl.DYNAMIC_UPDATE_SLICE);

    static final List<Rule> RULES = List.of(
            Rule.of(
                    "move-as-bits",
                    MOVING,
                    m -> as(m, TfArray.BITCAST, sameWidth(m.result().dtype()))),
            Rule.of(
                    "move-as-wider-type",
                    MOVING,
                    m -> as(m, TfMath.CAST, wider(m.result().dtype()))),
            Rule.of(
                    "compare-as-wider-type",
                    COMPARING,
                    m -> as(m, TfMath.CAST, wider(m.result().dtype()))));

    private Widening() {}

    private static @Nullable DType sameWidth(DType dtype) {
        return switch (dtype) {
            case U16, BF16 -> DType.I16; // not F16, which only DEQUANTIZE may read once an input is resized
            case U32 -> DType.I32;
            case U64, F64, C64 -> DType.I64;
            default -> null;
        };
    }

    private static @Nullable DType wider(DType dtype) {
        return switch (dtype) {
            case BOOL, I8, I16, U8, U16 -> DType.I32;
            case U32 -> DType.I64;
            case F16, BF16 -> DType.F32;
            default -> null;
        };
    }

    private static Outcome as(Match m, OpDef conversion, @Nullable DType carrier) {
        if (carrier == null) return m.decline("");
        DType own = m.result().dtype();
        List<Value> operands = m.root().operands();
        operands.replaceAll(
                x -> x.element() == own ? m.op(conversion, x).element(carrier).value() : x);
        List<Type> types = new ArrayList<>();
        for (Value result : m.root().results())
            types.add(result.element() == own ? result.tensorType().with(carrier) : result.type());
        List<Value> results = new ArrayList<>();
        for (Value result : m.op(m.root().def(), operands)
                .attributes(m.root().attributes())
                .types(types)
                .values()) {
            boolean carried = m.root().result(results.size()).element() == own;
            results.add(carried ? m.op(conversion, result).element(own).value() : result);
        }
        return m.replaceWith(results);
    }
}
