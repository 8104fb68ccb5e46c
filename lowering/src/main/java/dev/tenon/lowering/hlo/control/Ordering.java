package dev.tenon.lowering.hlo.control;

import static dev.tenon.lowering.hlo.Emit.shapeOf;
import static dev.tenon.stablehlo.attr.HloEnum.Direction.EQ;
import static dev.tenon.stablehlo.attr.HloEnum.Direction.GT;
import static dev.tenon.stablehlo.attr.HloEnum.Direction.LT;
import static dev.tenon.stablehlo.attr.HloEnum.Direction.NE;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;

/** Lowers the ops that find the greatest or least elements. Of equals, the first wins. */
final class Ordering {
    static final List<Rule> RULES = List.of(
            Rule.of("hlo-arg-extremum", List.of(TfMath.ARG_MAX, TfMath.ARG_MIN), Ordering::argExtremum),
            Rule.of("hlo-top-k", TfArray.TOP_K_V2, Ordering::topK));

    private Ordering() {}

    private static Outcome argExtremum(Match m) {
        Value x = m.operand(0);
        int axis = shapeOf(x).axis(m.requireConstant(m.operand(1), "the axis").asLong());
        boolean greatest = m.root().is(TfMath.ARG_MAX);
        Tensor worst = (greatest ? Combiner.MAXIMUM : Combiner.MINIMUM).identity(x.dtype());
        Type value = worst.type(), position = TensorType.of(DType.I32);
        List<Value> best = m.op(HloReduce.REDUCE, x, new Emit(m).iota(DType.I32, x.shape(), axis), worst, Dims.of(0))
                .set(HloAttrs.DIMENSIONS, List.of(axis))
                .types(List.of(TensorType.unranked(x.element()), TensorType.unranked(DType.I32)))
                .region(m.block(
                        List.of(value, position, value, position),
                        HloControl.RETURN,
                        pairs -> better(m, pairs, greatest ? GT : LT)))
                .values();
        return m.replaceWith(Dims.cast(m, best.getLast(), m.result().element()));
    }

    /** A NaN loses to any number, as in TensorFlow. */
    private static List<Value> better(Match m, List<Value> pairs, HloEnum.Direction beats) {
        Emit emit = new Emit(m);
        Value a = pairs.get(0), i = pairs.get(1), b = pairs.get(2), j = pairs.get(3);
        Value earlierTie = m.call(HloMath.AND, emit.compare(EQ, a, b), emit.compare(LT, i, j));
        Value keep = m.call(HloMath.OR, emit.compare(beats, a, b), earlierTie);
        if (a.dtype().isFloat()) keep = m.call(HloMath.OR, keep, emit.compare(NE, b, b));
        return List.of(m.call(HloMath.SELECT, keep, a, b), m.call(HloMath.SELECT, keep, i, j));
    }

    private static Outcome topK(Match m) {
        Value x = m.operand(0);
        int last = shapeOf(x).rank() - 1;
        Type value = TensorType.of(x.element()), position = TensorType.of(DType.I32);
        List<Value> sorted = m.op(HloReduce.SORT, x, new Emit(m).iota(DType.I32, x.shape(), last))
                .set(HloAttrs.DIMENSION, (long) last)
                .set(HloAttrs.IS_STABLE, true)
                .types(List.of(x.type(), x.tensorType().with(DType.I32)))
                .region(m.block(
                        List.of(value, value, position, position),
                        HloControl.RETURN,
                        pairs -> List.of(new Emit(m).compare(GT, pairs.get(0), pairs.get(1)))))
                .values();
        Tensor begin = Tensor.ints(new long[last + 1]),
                size = Tensor.ints(shapeOf(m.result()).dims());
        return m.replaceWith(
                m.call(TfArray.SLICE, sorted.getFirst(), begin, size),
                Dims.cast(
                        m,
                        m.call(TfArray.SLICE, sorted.getLast(), begin, size),
                        m.root().result(1).element()));
    }
}
