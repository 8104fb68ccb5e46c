package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;

import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;

/** The rules that raise the ops that make or move elements from StableHLO to {@code tf}. */
public final class RaiseArray {
    /** Simplifications and idioms, which run before any raising. */
    public static final List<Rule> PREPARE =
            Rule.all(List.of(Lengths.RULE, Upsampling.RULE), Shortcuts.RULES, List.of(Pads.MIRROR));

    /** For each op, the best form comes first. */
    public static final List<Rule> RULES = Rule.all(
            List.of(
                    Rule.of("raise-reshape", List.of(HloArray.RESHAPE, HloArray.DYNAMIC_RESHAPE), RaiseArray::reshape),
                    Rule.of(
                            "raise-transpose",
                            HloArray.TRANSPOSE,
                            m -> m.replaceWith(Laid.transpose(m, m.operand(0), m.get(HloAttrs.PERMUTATION)))),
                    Rule.of("raise-reverse", HloArray.REVERSE, RaiseArray::reverse),
                    Rule.of("raise-concatenate-as-pack", HloArray.CONCATENATE, RaiseArray::pack),
                    Rule.of(
                            "raise-concatenate",
                            HloArray.CONCATENATE,
                            m -> m.replaceWith(Dims.concat(m, axis(m), m.root().operands()))),
                    Rule.of(
                            "raise-get-dimension-size",
                            HloArray.GET_DIMENSION_SIZE,
                            m -> m.replaceWith(Dims.size(m, m.operand(0), axis(m)))),
                    Pads.RULE),
            Broadcasts.RULES,
            Slices.RULES,
            Lookups.RULES,
            Scatters.RULES);

    private RaiseArray() {}

    private static int axis(Match m) {
        return m.get(DIMENSION).intValue();
    }

    private static Outcome reshape(Match m) {
        Shape shape = m.result().shape();
        boolean spelled = shape.isStatic() || (m.root().is(HloArray.RESHAPE) && shape.unknownDims() == 1);
        m.require(spelled || m.root().is(HloArray.DYNAMIC_RESHAPE), "more than one of its sizes is unknown");
        Input sizes = spelled ? Tensor.ints(shape.dims()) : Indices.int32(m, m.operand(1));
        return m.replaceWith(m.call(TfArray.RESHAPE, m.operand(0), sizes));
    }

    private static Outcome reverse(Match m) {
        long[] axes =
                m.get(HloAttrs.DIMENSIONS).stream().mapToLong(axis -> axis).toArray();
        return m.replaceWith(m.call(TfArray.REVERSE_V2, m.operand(0), Tensor.ints(axes)));
    }

    /** A stack gives each part an axis of size 1, and joins them along it. */
    private static Outcome pack(Match m) {
        Shape shape = m.result().shape();
        if (!shape.isRanked() || shape.remove(axis(m)).unknownDims() > 1) return m.decline("");
        Shape each = shape.remove(axis(m));
        List<Input> parts = new ArrayList<>();
        for (Value part : m.root().operands()) {
            Tensor constant = part.constant();
            Operation reshape = part.producer(TfArray.RESHAPE);
            if (part.shape().dim(axis(m)) != 1) return m.decline("");
            if (constant != null && each.isStatic()) parts.add(constant.reshape(each));
            else if (reshape != null && reshape.operand(0).shape().equals(each)) parts.add(reshape.operand(0));
            else return m.decline("");
        }
        return m.replaceWith(m.op(TfArray.PACK, parts).set(ArrayAttrs.AXIS, axis(m)));
    }
}
