package dev.tenon.lowering.hlo.array;

import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Splitting;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lowers the ops that move elements in a way that their shapes and constants fix. */
final class Layouts {
    static final List<Rule> RULES = List.of(
            Rule.of(
                    "hlo-reshape",
                    List.of(TfArray.RESHAPE, TfArray.SQUEEZE, TfArray.EXPAND_DIMS),
                    m -> m.replaceWith(new Emit(m).reshape(m.operand(0), shapeOf(m.result())))),
            Rule.of("hlo-bitcast", TfArray.BITCAST, Layouts::bitcast),
            Rule.of(
                    "hlo-transpose",
                    TfArray.TRANSPOSE,
                    m -> m.replaceWith(m.op(HloArray.TRANSPOSE, m.operand(0))
                            .set(HloAttrs.PERMUTATION, axes(m, 1, "the permutation")))),
            Rule.of("hlo-conjugate-transpose", TfCompositeArray.CONJUGATE_TRANSPOSE, Layouts::conjugateTranspose),
            Rule.of(
                    "hlo-reverse",
                    TfArray.REVERSE_V2,
                    m -> m.replaceWith(new Emit(m).reverse(m.operand(0), axes(m, 1, "the axes")))),
            Rule.of("hlo-concat", TfArray.CONCAT_V2, Layouts::concat),
            Rule.of("hlo-pack", TfArray.PACK, Layouts::pack),
            Rule.of("hlo-split", List.of(TfArray.SPLIT, TfArray.SPLIT_V, TfArray.UNPACK), Layouts::split),
            Rule.of("hlo-pad", List.of(TfArray.PAD, TfArray.PAD_V2), Layouts::pad),
            Rule.of("hlo-mirror-pad", TfArray.MIRROR_PAD, Layouts::mirrorPad),
            Rule.of("hlo-tile", TfArray.TILE, Layouts::tile),
            Rule.of(
                    "hlo-broadcast-to",
                    TfArray.BROADCAST_TO,
                    m -> m.replaceWith(new Emit(m).broadcast(m.operand(0), shapeOf(m.result())))),
            Rule.of("hlo-fill", TfArray.FILL, m -> m.replaceWith(new Emit(m).fill(m.operand(1), shapeOf(m.result())))));

    private Layouts() {}

    /** An operand that lists axes of the first, counted from the start. */
    static List<Integer> axes(Match m, int operand, String what) {
        return Arrays.stream(m.requireConstant(m.operand(operand), what).longs())
                .mapToObj(m.operand(0).shape()::axis)
                .toList();
    }

    /** XLA casts no bits to or from complex numbers, so their parts lie along an axis of two. */
    private static Outcome bitcast(Match m) {
        Emit emit = new Emit(m);
        Value x = m.operand(0);
        Shape shape = shapeOf(m.result());
        DType to = m.result().dtype();
        if (x.dtype().isComplex()) {
            Shape column = shapeOf(x).insert(-1, 1);
            Value real = emit.reshape(m.call(HloMath.REAL, x), column);
            x = emit.concat(x.rank(), List.of(real, emit.reshape(m.call(HloMath.IMAG, x), column)));
        }
        if (!to.isComplex()) return m.replaceWith(bits(m, x, new TensorType(to, shape)));
        Value parts = bits(m, x, new TensorType(to == DType.C64 ? DType.F32 : DType.F64, shape.insert(-1, 2)));
        return m.replaceWith(m.call(
                HloMath.COMPLEX,
                emit.reshape(emit.slice(parts, shape.rank(), 0, 1), shape),
                emit.reshape(emit.slice(parts, shape.rank(), 1, 1), shape)));
    }

    private static Value bits(Match m, Value x, TensorType type) {
        int from = x.dtype().bytes();
        int to = type.dtype().bytes();
        Shape before = from < to ? type.shape().insert(-1, to / from) : from == to ? type.shape() : shapeOf(x);
        Shape after = from > to ? before.insert(-1, from / to) : type.shape();
        Emit emit = new Emit(m);
        Value cast = m.op(HloMath.BITCAST_CONVERT, emit.reshape(x, before))
                .type(type.with(after))
                .value();
        return emit.reshape(cast, type.shape());
    }

    private static Outcome conjugateTranspose(Match m) {
        Value x = m.operand(0);
        if (!x.dtype().isComplex()) return m.decline("");
        return m.replaceWith(m.call(TfArray.TRANSPOSE, new Emit(m).conjugate(x), m.operand(1)));
    }

    private static Outcome concat(Match m) {
        List<Value> parts = m.root().operands();
        int axis = shapeOf(m.result())
                .axis(m.requireConstant(parts.removeLast(), "the axis").asLong());
        return m.replaceWith(new Emit(m).concat(axis, parts));
    }

    private static Outcome pack(Match m) {
        Emit emit = new Emit(m);
        int axis = shapeOf(m.result()).axis(m.get(ArrayAttrs.AXIS));
        Shape each = m.result().shape().withDim(axis, 1);
        return m.replaceWith(emit.concat(
                axis,
                m.root().operands().stream()
                        .map(part -> emit.reshape(part, each))
                        .toList()));
    }

    private static Outcome split(Match m) {
        Emit emit = new Emit(m);
        Splitting splitting = (Splitting) m.root().def().semantics();
        Value x = m.operand(splitting.input());
        long given = splitting.axis(Inference.of(m.root()));
        m.require(given != Inference.UNKNOWN_INT, "the axis must be constant");
        int axis = shapeOf(x).axis(given);
        List<Value> parts = new ArrayList<>();
        long start = 0;
        for (Value result : m.root().results()) {
            long count = splitting == Splitting.UNPACK ? 1 : shapeOf(result).dim(axis);
            parts.add(emit.reshape(emit.slice(x, axis, start, count), result.shape()));
            start += count;
        }
        return m.replaceWith(parts);
    }

    private static Outcome pad(Match m) {
        long[] widths = m.requireConstant(m.operand(1), "the paddings").longs();
        int rank = widths.length / 2;
        Value value = m.root().is(TfArray.PAD) ? m.constant(Dims.zero(m.result().dtype())) : m.operand(2);
        long[] before = new long[rank], after = new long[rank];
        Arrays.setAll(before, i -> widths[2 * i]);
        Arrays.setAll(after, i -> widths[2 * i + 1]);
        return m.replaceWith(new Emit(m).pad(m.operand(0), value, before, after));
    }

    private static Outcome mirrorPad(Match m) {
        Emit emit = new Emit(m);
        long[] widths = m.requireConstant(m.operand(1), "the paddings").longs();
        int edge = m.get(ArrayAttrs.MODE) == ArrayAttrs.Mirror.REFLECT ? 1 : 0;
        Value x = m.operand(0);
        for (int axis = 0; axis < widths.length / 2; axis++) {
            long before = widths[2 * axis];
            long after = widths[2 * axis + 1];
            long end = shapeOf(x).dim(axis) - edge;
            List<Value> parts = new ArrayList<>(List.of(x));
            if (before > 0) parts.addFirst(emit.reverse(emit.slice(x, axis, edge, before), List.of(axis)));
            if (after > 0) parts.add(emit.reverse(emit.slice(x, axis, end - after, after), List.of(axis)));
            x = emit.concat(axis, parts);
        }
        return m.replaceWith(x);
    }

    /** An axis of copies goes in front of each axis that is repeated. */
    private static Outcome tile(Match m) {
        Emit emit = new Emit(m);
        Shape input = shapeOf(m.operand(0));
        Shape result = shapeOf(m.result());
        Shape spread = Shape.SCALAR;
        List<Integer> places = new ArrayList<>();
        for (int axis = 0; axis < input.rank(); axis++) {
            boolean copied = input.dim(axis) > 1 && result.dim(axis) != input.dim(axis);
            if (copied) spread = spread.insert(-1, result.dim(axis) / input.dim(axis));
            places.add(spread.rank());
            spread = spread.insert(-1, copied ? input.dim(axis) : result.dim(axis));
        }
        return m.replaceWith(emit.reshape(emit.spread(m.operand(0), spread, places), result));
    }
}
