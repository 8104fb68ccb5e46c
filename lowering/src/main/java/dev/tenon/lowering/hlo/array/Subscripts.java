package dev.tenon.lowering.hlo.array;

import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Subscript;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.HloEnum.Direction;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Lowers the ops that read or write a block. Where it starts may be computed, but not how large it is. */
final class Subscripts {
    static final List<Rule> RULES = List.of(
            Rule.of("hlo-slice", TfArray.SLICE, Subscripts::slice),
            Rule.of("hlo-strided-slice", TfArray.STRIDED_SLICE, Subscripts::strided),
            Rule.of("hlo-dynamic-update-slice", TfControl.DYNAMIC_UPDATE_SLICE, Subscripts::update));

    private Subscripts() {}

    private static Outcome slice(Match m) {
        Emit emit = new Emit(m);
        Shape block = shapeOf(m.result());
        long[] begin = m.operand(1).constantInts();
        if (begin == null) return m.replaceWith(emit.dynamicSlice(m.operand(0), emit.scalars(m.operand(1)), block));
        long[] limits = IntStream.range(0, begin.length)
                .mapToLong(i -> begin[i] + block.dim(i))
                .toArray();
        return m.replaceWith(emit.slice(m.operand(0), begin, limits, Emit.ones(begin.length)));
    }

    /** Cuts what is constant, turns round what runs backwards, and then cuts at the computed starts. */
    private static Outcome strided(Match m) {
        Emit emit = new Emit(m);
        Shape input = shapeOf(m.operand(0));
        Shape result = shapeOf(m.result());
        if (result.size() == 0)
            return m.replaceWith(Tensor.splat(result, Dims.zero(m.result().dtype())));
        long[] starts = new long[input.rank()];
        long[] limits = input.dims();
        long[] strides = Emit.ones(input.rank());
        long[] block = new long[input.rank()];
        List<Integer> backwards = new ArrayList<>();
        Map<Integer, Value> computed = new TreeMap<>();
        int axis = 0;
        int place = 0;
        for (Subscript item : Objects.requireNonNull(Subscript.of(Inference.of(m.root())))) {
            long count = item.kind() == Subscript.Kind.INDEX ? 1 : result.dim(place++);
            if (item.kind() == Subscript.Kind.NEW_AXIS) continue;
            block[axis] = count;
            if (item.begin() == Inference.UNKNOWN_INT) {
                m.require(item.stride() == 1, "a slice with a computed start must have the stride 1");
                computed.put(axis, start(m, item));
            } else {
                m.require(item.stride() != Inference.UNKNOWN_INT, "the strides must be constant");
                long last = item.first() + (count - 1) * item.stride();
                starts[axis] = Math.min(item.first(), last);
                limits[axis] = Math.max(item.first(), last) + 1;
                if (count > 1) strides[axis] = Math.abs(item.stride());
                if (item.stride() < 0) backwards.add(axis);
            }
            axis++;
        }
        Value cut = emit.reverse(emit.slice(m.operand(0), starts, limits, strides), backwards);
        if (!computed.isEmpty()) {
            Value zero = m.constant(Dims.zero(m.operand(1).dtype()));
            List<Value> corner = Emit.axes(0, axis).stream()
                    .map(each -> computed.getOrDefault(each, zero))
                    .toList();
            cut = emit.dynamicSlice(cut, corner, Shape.of(block));
        }
        return m.replaceWith(emit.reshape(cut, result));
    }

    /** A negative start counts from the end. */
    private static Value start(Match m, Subscript item) {
        Emit emit = new Emit(m);
        Value given = emit.reshape(emit.slice(m.operand(1), 0, item.position(), 1), Shape.SCALAR);
        Value isNegative = emit.compare(Direction.LT, given, m.constant(Dims.zero(given.dtype())));
        Value fromEnd = m.call(HloMath.ADD, given, Tensor.ofLongs(given.dtype(), Shape.SCALAR, item.size()));
        return m.call(HloMath.SELECT, isNegative, fromEnd, given);
    }

    private static Outcome update(Match m) {
        List<Value> operands = m.root().operands();
        operands.addAll(new Emit(m).scalars(operands.removeLast()));
        return m.replaceWith(m.op(HloArray.DYNAMIC_UPDATE_SLICE, operands));
    }
}
