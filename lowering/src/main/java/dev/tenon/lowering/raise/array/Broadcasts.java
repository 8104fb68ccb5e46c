package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.BROADCAST_DIMENSIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.IOTA_DIMENSION;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.array.HighRanks;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Raises the ops that repeat a tensor, or a range of numbers. */
final class Broadcasts {
    static final List<OpDef> IN_DIM = List.of(HloArray.BROADCAST_IN_DIM, HloArray.DYNAMIC_BROADCAST_IN_DIM);

    static final List<Rule> RULES = List.of(
            Rule.of("raise-broadcast-in-dim", IN_DIM, Broadcasts::inDim),
            Rule.of("raise-broadcast", HloArray.BROADCAST, Broadcasts::leading),
            Rule.of("raise-iota", List.of(HloArray.IOTA, HloArray.DYNAMIC_IOTA), Broadcasts::iota));

    private Broadcasts() {}

    /** Whether a broadcast is certain to leave an axis of its operand as long as it is. */
    static boolean keeps(Operation broadcast, int axis) {
        long size = broadcast.operand(0).shape().dim(axis);
        if (size == Shape.UNKNOWN) return broadcast.get(Lengths.WHOLE_AXES).contains(axis);
        return size
                == broadcast
                        .result()
                        .shape()
                        .dim(broadcast.get(BROADCAST_DIMENSIONS).get(axis));
    }

    private static Outcome inDim(Match m) {
        List<Integer> places = m.get(BROADCAST_DIMENSIONS);
        List<Integer> all = Laid.of(m.result()).labels();
        boolean given = m.root().is(HloArray.DYNAMIC_BROADCAST_IN_DIM);
        m.require(given || m.result().shape().isStatic(), "a size of its result has only a bound");
        boolean repeatsNothing = all.stream()
                .allMatch(place -> places.contains(place)
                        ? keeps(m.root(), places.indexOf(place))
                        : m.result().shape().dim(place) == 1);
        if (repeatsNothing) return m.replaceWith(new Laid(m.operand(0), places).as(m, all));
        Input shape = given
                ? Indices.int32(m, m.operand(1))
                : Tensor.ints(m.result().shape().dims());
        return m.replaceWith(spread(m, new Laid(m.operand(0), places), shape));
    }

    private static Value spread(Match m, Laid x, Input sizes) {
        Shape shape = m.result().shape();
        List<Integer> all = Laid.of(m.result()).labels();
        if (shape.isStatic() && shape.size() == x.value().shape().size()) return x.as(m, all);
        int first = x.labels().stream().min(Comparator.naturalOrder()).orElse(all.size());
        if (!shape.isStatic()) return m.call(TfArray.BROADCAST_TO, x.as(m, all.subList(first, all.size())), sizes);
        if (shape.rank() > HighRanks.XNNPACK_MAX_RANK && x.value().shape().isStatic())
            return merged(m, x.as(m, all), shape);
        return m.call(TfArray.BROADCAST_TO, x.as(m, all.subList(first, all.size())), Tensor.ints(shape.dims()));
    }

    /** One axis at a time, with those on either side of it merged, which fits a kernel of any rank. */
    private static Value merged(Builder b, Value x, Shape shape) {
        Shape current = x.shape();
        Value result = x;
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            if (current.dim(axis) == shape.dim(axis)) continue;
            long outer = current.slice(0, axis).size();
            long inner = current.slice(axis + 1, shape.rank()).size();
            Value rows = b.call(TfArray.RESHAPE, result, Tensor.ints(outer, 1, inner));
            result = b.call(TfArray.BROADCAST_TO, rows, Tensor.ints(outer, shape.dim(axis), inner));
            current = current.withDim(axis, shape.dim(axis));
        }
        return b.call(TfArray.RESHAPE, result, Tensor.ints(shape.dims()));
    }

    private static Outcome leading(Match m) {
        List<Input> sizes = new ArrayList<>(Extents.of(m.get(HloAttrs.BROADCAST_SIZES)));
        sizes.addAll(Dims.sizes(m, m.operand(0)));
        return m.replaceWith(m.call(TfArray.BROADCAST_TO, m.operand(0), Dims.vector(m, sizes)));
    }

    private static Outcome iota(Match m) {
        List<Input> sizes =
                m.root().is(HloArray.IOTA) ? Extents.of(m.result().shape().dims()) : Extents.elements(m, 0);
        int axis = m.get(IOTA_DIMENSION).intValue();
        Value line = Dims.cast(m, Dims.iota(m, sizes.get(axis)), m.result().element());
        return m.replaceWith(
                sizes.size() == 1 ? line : spread(m, new Laid(line, List.of(axis)), Dims.vector(m, sizes)));
    }
}
