package dev.tenon.lowering.array;

import static dev.tenon.lowering.emit.Row.expand;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Collections;
import java.util.List;

/** Expands older forms of ops, and ops that a few others can stand in for. */
final class Composites {
    static final List<Rule> RULES = List.of(
            expand(TfCompositeArray.CONCAT, Composites::concat),
            expand(TfCompositeArray.GATHER, m -> m.replaceWith(Dims.gather(m, m.operand(0), m.operand(1), 0))),
            expand(
                    TfCompositeArray.TOP_K,
                    m -> m.replaceWith(m.op(TfArray.TOP_K_V2, m.operand(0), Dims.of(m.get(TfCompositeArray.K))))),
            expand(
                    TfCompositeArray.EMPTY,
                    m -> m.replaceWith(m.call(
                            TfArray.FILL, m.operand(0), Dims.zero(m.result().dtype())))),
            expand(
                    TfCompositeArray.CONJUGATE_TRANSPOSE,
                    m -> m.result().dtype().isComplex()
                            ? m.decline("no builtin conjugates complex numbers")
                            : m.replaceWith(m.op(TfArray.TRANSPOSE, m.root().operands()))),
            expand(TfCompositeArray.ROLL, Composites::roll),
            expand(TfCompositeArray.LOWER_BOUND, m -> countBefore(m, TfMath.LESS)),
            expand(TfCompositeArray.UPPER_BOUND, m -> countBefore(m, TfMath.LESS_EQUAL)));

    private Composites() {}

    private static Outcome concat(Match m) {
        List<Value> operands = m.root().operands();
        Collections.rotate(operands, -1);
        return m.replaceWith(m.op(TfArray.CONCAT_V2, operands));
    }

    private static Outcome roll(Match m) {
        Value x = m.operand(0);
        Value shifts = Dims.flatten(m, m.operand(1));
        long[] axes = m.requireConstant(m.operand(2), "the axis").longs();
        for (int i = 0; i < axes.length; i++) {
            Value size = Dims.size(m, x, (int) axes[i]);
            Value shifted = m.call(TfMath.SUB, Dims.iota(m, size), Dims.cast(m, Dims.element(m, shifts, i), DType.I32));
            if (Selections.mayBeEmpty(x, (int) axes[i])) size = m.call(TfMath.MAXIMUM, size, Dims.of(1));
            x = Dims.gather(m, x, m.call(TfMath.FLOOR_MOD, shifted, size), (int) axes[i]);
        }
        return m.replaceWith(x);
    }

    /** A value's place in a sorted row is the number of elements that come before it. */
    private static Outcome countBefore(Match m, OpDef comesBefore) {
        Value sorted = m.call(TfArray.EXPAND_DIMS, m.operand(0), Dims.of(1));
        Value values = m.call(TfArray.EXPAND_DIMS, m.operand(1), Dims.of(2));
        Value flags =
                Dims.cast(m, m.call(comesBefore, sorted, values), m.result().element());
        return m.replaceWith(m.call(TfMath.SUM, flags, Dims.of(2)));
    }
}
