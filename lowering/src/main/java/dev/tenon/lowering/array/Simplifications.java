package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.kernels.ArrayAttrs.SQUEEZE_DIMS;

import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Splitting;
import dev.tenon.lowering.array.Origins.Origin;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;

/** Removes ops that move nothing, and puts a simpler op in the place of one that moves little. */
final class Simplifications {
    private static final List<OpDef> SIZE_CHANGING = List.of(
            TfArray.RESHAPE,
            TfArray.SQUEEZE,
            TfArray.SLICE,
            TfArray.PAD,
            TfArray.PAD_V2,
            TfArray.MIRROR_PAD,
            TfArray.TILE,
            TfArray.BROADCAST_TO);

    static final List<Rule> RULES = List.of(
            Rule.of(
                    "fold-empty-result",
                    List.of(
                            TfArray.RESHAPE,
                            TfArray.TRANSPOSE,
                            TfArray.REVERSE_V2,
                            TfArray.CONCAT_V2,
                            TfArray.PACK,
                            TfArray.UNPACK,
                            TfArray.SPLIT,
                            TfArray.SPLIT_V,
                            TfArray.SLICE,
                            TfArray.STRIDED_SLICE,
                            TfArray.GATHER_V2,
                            TfArray.GATHER_ND,
                            TfArray.PAD,
                            TfArray.PAD_V2,
                            TfArray.TILE,
                            TfArray.BROADCAST_TO,
                            TfArray.ONE_HOT,
                            TfArray.TOP_K_V2),
                    Simplifications::foldEmpty),
            Rule.of(
                    "drop-idle-resizing",
                    SIZE_CHANGING,
                    m -> keepsShape(m) ? m.replaceWith(m.operand(0)) : m.decline("")),
            Rule.of("drop-idle-transpose", TfArray.TRANSPOSE, Simplifications::dropTranspose),
            Rule.of("drop-whole-slice", TfArray.STRIDED_SLICE, StridedSlices::dropWhole),
            Rule.of("drop-empty-concat-parts", TfArray.CONCAT_V2, Simplifications::dropEmptyParts),
            Rule.of("rejoin-parts", List.of(TfArray.PACK, TfArray.CONCAT_V2), Simplifications::rejoin),
            Rule.of(
                    "drop-single-split",
                    List.of(TfArray.SPLIT, TfArray.SPLIT_V),
                    m -> m.root().resultCount() == 1
                            ? m.replaceWith(m.operand(m.root().is(TfArray.SPLIT) ? 1 : 0))
                            : m.decline("")),
            Rule.of(
                    "pack-one-as-reshape",
                    TfArray.PACK,
                    m -> m.root().operandCount() == 1
                            ? m.replaceWith(m.call(TfArray.EXPAND_DIMS, m.operand(0), Dims.of(m.get(AXIS))))
                            : m.decline("")),
            Rule.of(
                    "unpack-one-as-reshape",
                    TfArray.UNPACK,
                    m -> m.root().resultCount() == 1
                            ? m.replaceWith(
                                    m.op(TfArray.SQUEEZE, m.operand(0)).set(SQUEEZE_DIMS, List.of((long) m.get(AXIS))))
                            : m.decline("")),
            Rule.of(
                    "pad-with-zero",
                    TfArray.PAD_V2,
                    m -> Dims.zero(m.result().dtype()).equals(m.operand(2).constant())
                            ? m.replaceWith(m.call(TfArray.PAD, m.operand(0), m.operand(1)))
                            : m.decline("")));

    private Simplifications() {}

    /** Kernels are least reliable on tensors without elements. */
    private static Outcome foldEmpty(Match m) {
        List<Tensor> empties = new ArrayList<>();
        for (Value result : m.root().results()) {
            if (result.shape().size() != 0) return m.decline("");
            empties.add(Tensor.splat(result.shape(), Dims.zero(result.dtype())));
        }
        return m.replaceWith(empties);
    }

    private static boolean keepsShape(Match m) {
        Operation op = m.root();
        Shape shape = m.operand(0).shape();
        if (!shape.isRanked() || !shape.equals(m.result().shape())) return false;
        if (shape.isStatic() || op.is(TfArray.SQUEEZE)) return true;
        if (op.is(TfArray.RESHAPE)) return Reshapes.isDetermined(shape) || isOwnShape(m);
        if (op.is(TfArray.BROADCAST_TO)) return isOwnShape(m);
        if (op.is(TfArray.SLICE)) return isAll(m.operand(1), 0) && m.operand(2).constant() != null;
        return isAll(m.operand(1), op.is(TfArray.TILE) ? 1 : 0);
    }

    private static boolean isAll(Value value, int expected) {
        Tensor constant = value.constant();
        return constant != null && constant.isAll(expected);
    }

    /** Whether the second operand has the first's own size for each axis of which the size is unknown. */
    private static boolean isOwnShape(Match m) {
        Value x = m.operand(0);
        List<Origin> origins = Origins.of(m.operand(1));
        if (origins == null || origins.size() != x.rank()) return false;
        for (int axis = 0; axis < x.rank(); axis++) {
            Origin origin = origins.get(axis);
            if (x.shape().dim(axis) == Shape.UNKNOWN && !(origin.measures(x) && origin.index() == axis)) return false;
        }
        return true;
    }

    private static Outcome dropTranspose(Match m) {
        long[] permutation = m.operand(1).constantInts();
        if (permutation == null) return m.decline("");
        for (int axis = 0; axis < permutation.length; axis++) if (permutation[axis] != axis) return m.decline("");
        return m.replaceWith(m.operand(0));
    }

    /** All the parts of a tensor, in order and along the axis that it was cut along, are its elements again. */
    private static Outcome rejoin(Match m) {
        boolean packs = m.root().is(TfArray.PACK);
        Operation cut = m.operand(0).producer();
        if (cut == null || !(cut.def().semantics() instanceof Splitting splitting)) return m.decline("");
        List<Value> parts = m.root().operands();
        Tensor joinAxis = packs ? Dims.of(m.get(AXIS)) : parts.removeLast().constant();
        if (parts.size() != cut.resultCount() || !parts.equals(cut.results())) return m.decline("");
        Value whole = cut.operand(splitting.input());
        long cutAxis = splitting.axis(Inference.of(cut));
        if (joinAxis == null
                || cutAxis == Inference.UNKNOWN_INT
                || whole.rank() < 0
                || m.result().rank() < 0) return m.decline("");
        if (whole.shape().axis(cutAxis) != m.result().shape().axis(joinAxis.asLong())) return m.decline("");
        if (packs == (splitting == Splitting.UNPACK)) return m.replaceWith(whole);
        Shape shape = m.result().shape();
        return Reshapes.isDetermined(shape)
                ? m.replaceWith(m.call(TfArray.RESHAPE, whole, Tensor.ints(shape.dims())))
                : m.decline("");
    }

    private static Outcome dropEmptyParts(Match m) {
        List<Value> parts = m.root().operands();
        Tensor axis = parts.removeLast().constant();
        if (parts.size() == 1) return m.replaceWith(parts);
        if (axis == null || !parts.removeIf(part -> part.shape().dim((int) axis.asLong()) == 0)) return m.decline("");
        return m.replaceWith(parts.isEmpty() ? m.operand(0) : Dims.concat(m, (int) axis.asLong(), parts));
    }
}
