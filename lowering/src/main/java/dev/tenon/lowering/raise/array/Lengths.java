package dev.tenon.lowering.raise.array;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.stablehlo.array.Windowing;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Proves that a size which an op is given at run time is just that of its operand. With an unknown batch, JAX spells the
 * batch out for every broadcast, slice and gather; knowing it for what it is keeps those as cheap as static ones.
 */
final class Lengths {
    static final Rule RULE = Rule.of(
            "hlo-find-whole-axes",
            List.of(HloArray.DYNAMIC_BROADCAST_IN_DIM, HloArray.REAL_DYNAMIC_SLICE, HloArray.DYNAMIC_GATHER),
            Lengths::mark);

    /** The first operand's axes of unknown size for which the op is given that size. It lasts only until raising. */
    static final Attr<List<Integer>> WHOLE_AXES = Attr.axes("tenon.whole_axes").orElse(List.of());

    /** Bounds the work of one question. */
    private static final int MAX_STEPS = 48;

    /** The size of an axis of a tensor, or else an element of a tensor of sizes. */
    private record Length(Value value, int index, boolean isElement) {}

    private Lengths() {}

    private static Outcome mark(Match m) {
        Operation op = m.root();
        Value x = m.operand(0);
        if (op.has(WHOLE_AXES)) return m.decline("");
        boolean broadcasts = op.is(HloArray.DYNAMIC_BROADCAST_IN_DIM);
        List<Integer> whole = new ArrayList<>();
        for (int axis = 0; axis < x.rank(); axis++) {
            if (x.shape().dim(axis) != Shape.UNKNOWN) continue;
            Length given = broadcasts
                    ? new Length(
                            m.operand(1), m.get(HloAttrs.BROADCAST_DIMENSIONS).get(axis), true)
                    : new Length(m.operand(2), axis, true);
            if (!Collections.disjoint(equalTo(given), equalTo(new Length(x, axis, false)))) whole.add(axis);
        }
        if (whole.isEmpty()) return m.decline("");
        return m.replaceWith(m.edit(op).set(WHOLE_AXES, whole).type(m.result().type()));
    }

    private static Set<Length> equalTo(Length first) {
        List<Length> found = new ArrayList<>(List.of(first));
        Set<Length> all = new HashSet<>(found);
        for (int i = 0; i < Math.min(found.size(), MAX_STEPS); i++) {
            Length length = found.get(i);
            Operation op = length.value.producer();
            if (op == null) continue;
            for (Length earlier : length.isElement ? ofElement(op, length.index) : ofAxis(op, length.index)) {
                if (all.add(earlier)) found.add(earlier);
            }
        }
        return all;
    }

    private static List<Length> ofElement(Operation op, int index) {
        if (op.is(HloArray.GET_DIMENSION_SIZE))
            return axis(op.operand(0), op.get(HloAttrs.DIMENSION).intValue());
        boolean retypes = op.is(HloMath.CONVERT) && isWide(op.result()) && isWide(op.operand(0));
        if (retypes || op.is(HloArray.RESHAPE)) return element(op.operand(0), index);
        if (!op.is(HloArray.CONCATENATE)
                || op.result().rank() != 1
                || !op.result().shape().isStatic()) return List.of();
        long rest = index;
        for (Value part : op.operands()) {
            if (!part.shape().isStatic()) break;
            if (rest < part.shape().size()) return element(part, (int) rest);
            rest -= part.shape().size();
        }
        return List.of();
    }

    private static boolean isWide(Value ints) {
        return ints.element() == DType.I32 || ints.element() == DType.I64;
    }

    private static List<Length> ofAxis(Operation op, int axis) {
        return switch (op.name()) {
            case "stablehlo.dynamic_iota" -> element(op.operand(0), axis);
            case "stablehlo.dynamic_reshape", "stablehlo.dynamic_broadcast_in_dim" -> element(op.operand(1), axis);
            case "stablehlo.real_dynamic_slice" -> startsAtZero(op, axis) ? element(op.operand(2), axis) : List.of();
            case "stablehlo.dynamic_gather", "stablehlo.gather" -> ofGather(op, axis);
            case "stablehlo.transpose" ->
                axis(op.operand(0), op.get(HloAttrs.PERMUTATION).get(axis));
            case "stablehlo.reverse", "stablehlo.dynamic_update_slice", "stablehlo.scatter", "stablehlo.sort" ->
                axis(op.operand(0), axis);
            case "stablehlo.concatenate" -> op.get(HloAttrs.DIMENSION) == axis ? List.of() : ofOperands(op, axis);
            case "stablehlo.pad" ->
                op.get(HloAttrs.EDGE_PADDING_LOW)[axis] == -op.get(HloAttrs.EDGE_PADDING_HIGH)[axis]
                                && op.get(HloAttrs.INTERIOR_PADDING)[axis] == 0
                        ? axis(op.operand(0), axis)
                        : List.of();
            case "stablehlo.reduce" ->
                axis(
                        op.operand(0),
                        remaining(op.operand(0), op.get(HloAttrs.DIMENSIONS)).get(axis));
            case "stablehlo.convolution" -> {
                ConvAxes axes = op.get(HloAttrs.CONV_AXES);
                boolean isBatch = axis == axes.output().batch() && op.get(HloAttrs.BATCH_GROUP_COUNT) == 1;
                yield isBatch ? axis(op.operand(0), axes.input().batch()) : List.of();
            }
            case "tf.ResizeNearestNeighbor" -> axis == 0 ? axis(op.operand(0), 0) : List.of();
            case "tf.MirrorPad" -> {
                long[] widths = op.operand(1).constantInts();
                yield widths != null && widths[2 * axis] + widths[2 * axis + 1] == 0
                        ? axis(op.operand(0), axis)
                        : List.of();
            }
            // Unlike those of tf and chlo, StableHLO's element-wise ops do not broadcast.
            default ->
                op.name().startsWith("stablehlo.") && op.def().semantics().flow() == Semantics.Flow.ELEMENTWISE
                        ? ofOperands(op, axis)
                        : List.of();
        };
    }

    /** Whether a slice with computed bounds takes every element of an axis, up to its limit. */
    private static boolean startsAtZero(Operation slice, int axis) {
        Inference known = Inference.of(slice);
        long[] starts = known.partialInts(1);
        long[] strides = known.partialInts(3);
        return starts != null && strides != null && starts[axis] == 0 && strides[axis] == 1;
    }

    private static List<Length> ofGather(Operation op, int axis) {
        Windowing axes = Windowing.of(op.get(HloAttrs.GATHER_AXES));
        int within = axes.window().indexOf(axis);
        if (within >= 0)
            return op.operandCount() > 2
                    ? element(op.operand(2), axes.windowAxes().get(within))
                    : List.of();
        int point = remaining(op.result(), axes.window()).indexOf(axis);
        return axis(op.operand(1), axes.pointAxes(op.operand(1).rank()).get(point));
    }

    private static List<Integer> remaining(Value x, List<Integer> removed) {
        return Laid.of(x).labels().stream()
                .filter(axis -> !removed.contains(axis))
                .toList();
    }

    private static List<Length> ofOperands(Operation op, int axis) {
        return op.operands().stream()
                .filter(operand -> operand.rank() == op.result().rank())
                .limit(MAX_STEPS)
                .map(operand -> new Length(operand, axis, false))
                .toList();
    }

    private static List<Length> axis(Value x, int axis) {
        return List.of(new Length(x, axis, false));
    }

    private static List<Length> element(Value sizes, int index) {
        return List.of(new Length(sizes, index, true));
    }
}
