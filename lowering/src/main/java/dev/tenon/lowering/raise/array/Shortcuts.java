package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.BROADCAST_DIMENSIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;
import static dev.tenon.stablehlo.attr.HloAttrs.DIRECTION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.List;

/** Removes the moves that move nothing, and the guards on indices that cannot be out of range. */
final class Shortcuts {
    static final List<Rule> RULES = List.of(
            Rule.of(
                    "hlo-fold-empty-result",
                    List.of(
                            HloArray.BROADCAST_IN_DIM,
                            HloArray.CONCATENATE,
                            HloArray.DYNAMIC_SLICE,
                            HloArray.GATHER,
                            HloArray.PAD,
                            HloArray.RESHAPE,
                            HloArray.SLICE),
                    m -> m.result().shape().size() == 0 && m.result().element() instanceof DType dtype
                            ? m.replaceWith(Tensor.splat(m.result().shape(), Dims.zero(dtype)))
                            : m.decline("")),
            Rule.of(
                    "hlo-drop-idle-move",
                    List.of(HloArray.RESHAPE, HloArray.SLICE, HloArray.BROADCAST_IN_DIM),
                    m -> keepsOrder(m.root())
                                    && m.operand(0).type().equals(m.result().type())
                            ? m.replaceWith(m.operand(0))
                            : m.decline("")),
            Rule.of("hlo-merge-reshapes", HloArray.RESHAPE, Shortcuts::mergeReshapes),
            Rule.of("hlo-drop-empty-parts", HloArray.CONCATENATE, Shortcuts::dropEmptyParts),
            Rule.of("hlo-decide-comparison", HloMath.COMPARE, Shortcuts::decideComparison));

    private Shortcuts() {}

    /** Whether an op gives all of its operand's elements once, and in their order. */
    static boolean keepsOrder(Operation op) {
        boolean spreads = op.is(HloArray.BROADCAST_IN_DIM);
        if (!spreads && !op.is(HloArray.RESHAPE) && !op.is(HloArray.SLICE)) return false;
        Value x = op.operand(0);
        if (!x.shape().isStatic()) return false;
        if (x.shape().size() != op.result().shape().size()
                || !x.element().equals(op.result().element())) return false;
        return !spreads
                || op.get(BROADCAST_DIMENSIONS)
                        .equals(op.get(BROADCAST_DIMENSIONS).stream().sorted().toList());
    }

    private static Outcome mergeReshapes(Match m) {
        Operation earlier = m.operand(0).producer();
        if (earlier == null || !keepsOrder(earlier)) return m.decline("");
        return m.replaceWith(
                m.op(HloArray.RESHAPE, earlier.operand(0)).type(m.result().type()));
    }

    private static Outcome dropEmptyParts(Match m) {
        List<Value> parts = m.root().operands();
        boolean drops = parts.removeIf(part -> part.shape().dim(m.get(DIMENSION).intValue()) == 0);
        if (parts.size() == 1) return m.replaceWith(parts);
        if (!drops || parts.isEmpty()) return m.decline("");
        return m.replaceWith(m.op(HloArray.CONCATENATE, parts)
                .attributes(m.root().attributes())
                .type(m.result().type()));
    }

    /** JAX wraps every index that might be negative, also the result of an argmax or a loop's counter. */
    private static Outcome decideComparison(Match m) {
        Boolean holds = Bounds.decide(m.get(DIRECTION), m.operand(0), m.operand(1));
        if (holds == null) return m.decline("");
        Tensor answer = Tensor.scalar(DType.BOOL, holds ? 1 : 0);
        if (m.result().shape().isStatic())
            return m.replaceWith(Tensor.splat(m.result().shape(), answer));
        return m.replaceWith(m.op(
                        HloArray.DYNAMIC_BROADCAST_IN_DIM, answer, Dims.vector(m, Dims.sizes(m, m.operand(0))))
                .set(BROADCAST_DIMENSIONS, List.of()));
    }
}
