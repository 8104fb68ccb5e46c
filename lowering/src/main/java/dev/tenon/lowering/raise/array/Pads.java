package dev.tenon.lowering.raise.array;

import static dev.tenon.kernels.ArrayAttrs.MODE;
import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;
import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.EDGE_PADDING_HIGH;
import static dev.tenon.stablehlo.attr.HloAttrs.EDGE_PADDING_LOW;
import static dev.tenon.stablehlo.attr.HloAttrs.INTERIOR_PADDING;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs.Mirror;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Raises pads, and finds mirrored borders. */
final class Pads {
    static final Rule MIRROR = Rule.of("join-mirrored-border", HloArray.CONCATENATE, Pads::mirror);
    static final Rule RULE = Rule.of("raise-pad", List.of(HloArray.PAD, HloArray.DYNAMIC_PAD), Pads::pad);

    private Pads() {}

    private static List<Input> amounts(Match m, Attr<long[]> attribute, int operand) {
        return m.root().is(HloArray.PAD) ? Extents.of(m.get(attribute)) : Extents.elements(m, operand);
    }

    /** Spreads the elements, adds the edges that are positive, and last cuts those that are negative. */
    private static Outcome pad(Match m) {
        Value x = m.operand(0);
        if (Dims.rank(x) == 0) return m.replaceWith(x);
        if (x.shape().size() == 0 && m.result().shape().isStatic()) {
            return m.replaceWith(
                    m.call(TfArray.FILL, Tensor.ints(m.result().shape().dims()), m.operand(1)));
        }
        List<Input> low = amounts(m, EDGE_PADDING_LOW, 2);
        List<Input> high = new ArrayList<>(amounts(m, EDGE_PADDING_HIGH, 3));
        List<Input> interior = new ArrayList<>(amounts(m, INTERIOR_PADDING, 4));
        for (int axis = 0; axis < x.rank(); axis++) {
            if (Extents.known(interior.get(axis)) == 0 || x.shape().dim(axis) == 1) continue;
            x = spread(m, x, axis, interior.get(axis));
            high.set(axis, m.call(TfMath.SUB, high.get(axis), interior.get(axis)));
        }
        List<Input> widths = new ArrayList<>();
        List<Input> begin = new ArrayList<>();
        List<Input> sizes = new ArrayList<>();
        for (int axis = 0; axis < x.rank(); axis++) {
            Value before = m.call(TfMath.MAXIMUM, low.get(axis), Dims.of(0));
            Value after = m.call(TfMath.MAXIMUM, high.get(axis), Dims.of(0));
            Collections.addAll(widths, before, after);
            begin.add(m.call(TfMath.SUB, before, low.get(axis)));
            Value gain = m.call(TfMath.ADD_V2, low.get(axis), high.get(axis));
            boolean toEnd = Extents.known(high.get(axis)) >= 0;
            sizes.add(toEnd ? Dims.of(-1) : m.call(TfMath.ADD_V2, Dims.size(m, x, axis), gain));
        }
        Value padded = border(m, x, widths);
        return m.replaceWith(m.call(TfArray.SLICE, padded, Dims.vector(m, begin), Dims.vector(m, sizes)));
    }

    private static Value border(Match m, Value x, List<Input> widths) {
        Value rows = m.call(TfArray.RESHAPE, Dims.vector(m, widths), Tensor.ints(x.rank(), 2));
        return m.call(TfArray.PAD_V2, x, rows, m.operand(1));
    }

    /** Puts a gap after each element, the last one too. */
    private static Value spread(Match m, Value x, int axis, Input gap) {
        List<Input> sizes = Dims.sizes(m, x);
        Input inner = Dims.product(m, sizes.subList(axis + 1, sizes.size()));
        Value rows = Dims.reshape(m, x, List.of(Dims.product(m, sizes.subList(0, axis + 1)), inner));
        Input zero = Dims.of(0);
        Value padded = border(m, rows, List.of(zero, zero, zero, Dims.product(m, List.of(gap, inner))));
        sizes.set(axis, Dims.product(m, List.of(sizes.get(axis), m.call(TfMath.ADD_V2, gap, Dims.of(1)))));
        return Dims.reshape(m, padded, sizes);
    }

    /** A tensor between reversed slices of its own ends, as {@code jnp.pad} writes it for one side or for both. */
    private static Outcome mirror(Match m) {
        List<Value> parts = m.root().operands();
        int axis = m.get(DIMENSION).intValue();
        if (parts.size() < 2 || parts.size() > 3 || m.result().shape().dim(axis) == Shape.UNKNOWN) return m.decline("");
        for (int middle = parts.size() - 2; middle <= 1; middle++) {
            Value x = parts.get(middle);
            for (Mirror mode : Mirror.values()) {
                long before = middle == 0 ? 0 : mirrored(parts.getFirst(), x, axis, mode, true);
                long after = middle == parts.size() - 1 ? 0 : mirrored(parts.getLast(), x, axis, mode, false);
                if (before < 0 || after < 0) continue;
                long[] widths = new long[2 * x.rank()];
                widths[2 * axis] = before;
                widths[2 * axis + 1] = after;
                return m.replaceWith(mirrorPad(m, x, widths, mode));
            }
        }
        return m.decline("");
    }

    /** The width of a part that mirrors one end of {@code x}, or -1. */
    private static long mirrored(Value part, Value x, int axis, Mirror mode, boolean atStart) {
        long width = part.shape().dim(axis);
        Operation reverse = part.producer(HloArray.REVERSE);
        if (reverse == null ? width != 1 : !reverse.get(DIMENSIONS).equals(List.of(axis))) return -1;
        Cut cut = Cut.of((reverse == null ? part : reverse.operand(0)).producer());
        if (cut == null || cut.whole() != x || cut.axis() != axis) return -1;
        long start = cut.start();
        return (atStart ? start : x.shape().dim(axis) - start - width) == edge(mode) ? width : -1;
    }

    private static int edge(Mirror mode) {
        return mode == Mirror.REFLECT ? 1 : 0;
    }

    /** Joins an earlier pad of other sides, if this one mirrors none of what that added along the same axis. */
    private static Value mirrorPad(Builder b, Value x, long[] widths, Mirror mode) {
        Operation earlier = x.producer(TfArray.MIRROR_PAD);
        long[] first = earlier == null || earlier.get(MODE) != mode
                ? null
                : earlier.operand(1).constantInts();
        Value source = x;
        if (earlier != null && first != null) {
            Shape shape = earlier.operand(0).shape();
            boolean apart = IntStream.range(0, widths.length)
                    .allMatch(i -> widths[i] == 0 || (first[i] == 0 && widths[i] <= shape.dim(i / 2) - edge(mode)));
            if (apart) {
                source = earlier.operand(0);
                for (int i = 0; i < widths.length; i++) widths[i] += first[i];
            }
        }
        return b.op(TfArray.MIRROR_PAD, source, Tensor.ints(widths).reshape(x.rank(), 2))
                .set(MODE, mode)
                .value();
    }
}
