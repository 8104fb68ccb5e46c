package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.SQUEEZE_DIMS;
import static dev.tenon.lowering.emit.Row.expand;
import static dev.tenon.lowering.emit.Row.lower;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;

/** Lowers the ops that measure or change a shape, and move no element. */
final class Reshapes {
    static final List<Rule> RULES = List.of(
            lower(TfArray.SHAPE, TflArray.SHAPE),
            lower(TfArray.RANK, TflArray.RANK),
            expand(TfArray.SIZE, Reshapes::size),
            Rule.of(
                    "lower-to-constant-reshape",
                    List.of(TfArray.RESHAPE, TfArray.SQUEEZE, TfArray.EXPAND_DIMS),
                    Reshapes::toConstantShape),
            Rule.of("lower-reshape", TfArray.RESHAPE, Reshapes::toComputedShape),
            lower(TfArray.BITCAST, TflArray.BITCAST),
            lower(TfArray.SQUEEZE, TflArray.SQUEEZE).copy(SQUEEZE_DIMS),
            lower(TfArray.EXPAND_DIMS, TflArray.EXPAND_DIMS).int32(1));

    private Reshapes() {}

    /** Whether the number of elements leaves no doubt about a shape. Beside a zero, an unknown size could be any. */
    static boolean isDetermined(Shape shape) {
        if (!shape.isRanked() || shape.unknownDims() > 1) return false;
        for (long dim : shape.dims()) if (dim == 0) return shape.isStatic();
        return true;
    }

    private static Outcome size(Match m) {
        Value shape =
                m.op(TfArray.SHAPE, m.operand(0)).element(m.result().element()).value();
        return m.replaceWith(m.call(TfMath.PROD, shape, Tensor.ints(0)));
    }

    private static Outcome toConstantShape(Match m) {
        Shape shape = m.result().shape();
        if (!isDetermined(shape)) return m.decline("");
        return m.replaceWith(m.call(TflArray.RESHAPE, m.operand(0), Tensor.ints(shape.dims())));
    }

    /** The kernel ignores a shape that is not a vector. */
    private static Outcome toComputedShape(Match m) {
        Value shape = Indices.int32(m, m.operand(1));
        return m.replaceWith(
                m.call(TflArray.RESHAPE, m.operand(0), shape.rank() == 0 ? Dims.flatten(m, shape) : shape));
    }
}
