package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.ELLIPSIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.END_MASK;
import static dev.tenon.kernels.ArrayAttrs.NEW_AXIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.SHRINK_AXIS_MASK;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;

/** Gives an operand of unknown rank a known one, for the lowerings that must count its axes. */
final class UnknownRanks {
    static final List<Rule> RULES = List.of(
            Rule.of("rank-by-permutation", TfArray.TRANSPOSE, UnknownRanks::transpose),
            Rule.of("rank-by-subscripts", TfArray.STRIDED_SLICE, UnknownRanks::stridedSlice));

    private UnknownRanks() {}

    private static Outcome transpose(Match m) {
        Value x = m.operand(0);
        long rank = m.operand(1).shape().size();
        if (x.shape().isRanked() || rank < 0) return m.decline("");
        Value ranked = Dims.reshape(m, x, elements(m, shapeOf(m, x), 0, (int) rank));
        return m.replaceWith(m.edit(m.root()).setOperand(0, ranked));
    }

    /** The axes that no subscript names are merged into one for the slice, and taken apart after it. */
    private static Outcome stridedSlice(Match m) {
        Value x = m.operand(0);
        long items = m.operand(1).shape().size();
        if (x.shape().isRanked() || items < 0 || items >= Integer.SIZE - 1) return m.decline("");
        int all = (1 << items) - 1, ellipsis = m.get(ELLIPSIS_MASK) & all;
        int before = (ellipsis - 1) & all, after = all & ~before & ~ellipsis;
        int added = m.get(NEW_AXIS_MASK), removed = m.get(SHRINK_AXIS_MASK) & ~added;
        int leading = Integer.bitCount(before & ~added), trailing = Integer.bitCount(after & ~added);

        Value shape = shapeOf(m, x);
        Value unnamed = m.op(TfArray.STRIDED_SLICE, shape, Tensor.ints(leading), Tensor.ints(-trailing), Tensor.ints(1))
                .set(END_MASK, trailing == 0 ? 1 : 0)
                .value();
        List<Input> sizes = elements(m, shape, 0, leading);
        sizes.add(m.call(TfMath.PROD, unnamed, Tensor.ints(0)));
        sizes.addAll(elements(m, shape, -trailing, 0));
        Value cut = m.edit(m.root()).setOperand(0, Dims.reshape(m, x, sizes)).value();

        int merged = Integer.bitCount(before & ~removed);
        List<Input> parts = new ArrayList<>(List.of(unnamed));
        if (merged > 0) parts.addFirst(Dims.vector(m, Dims.sizes(m, cut, 0, merged)));
        if (merged + 1 < cut.rank()) parts.add(Dims.vector(m, Dims.sizes(m, cut, merged + 1, cut.rank())));
        return m.replaceWith(m.call(TfArray.RESHAPE, cut, Dims.concat(m, 0, parts)));
    }

    private static Value shapeOf(Builder b, Value x) {
        return b.op(TfArray.SHAPE, x).element(DType.I32).value();
    }

    /** Negative indices count from the end. */
    private static List<Input> elements(Builder b, Value vector, int from, int to) {
        List<Input> elements = new ArrayList<>();
        for (int index = from; index < to; index++) elements.add(Dims.element(b, vector, index));
        return elements;
    }
}
