package dev.tenon.lowering.hlo.array;

import static dev.tenon.lowering.hlo.Emit.axes;
import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.HloEnum.Direction;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;

/** Lowers the ops whose elements follow from their own places, or from comparisons. */
final class Counts {
    static final List<Rule> RULES = List.of(
            Rule.of("hlo-range", TfArray.RANGE, Counts::range),
            Rule.of("hlo-one-hot", TfArray.ONE_HOT, Counts::oneHot),
            Rule.of("hlo-set-diagonal", List.of(TfArray.MATRIX_DIAG, TfArray.MATRIX_SET_DIAG), Counts::diagonal),
            Rule.of("hlo-bucketize", TfArray.BUCKETIZE, Counts::bucketize),
            Rule.of(
                    "explain-shape-from-data",
                    List.of(TfArray.WHERE, TfArray.UNIQUE, TfArray.LIST_DIFF),
                    m -> m.decline("the shape of its result depends on the data")));

    private Counts() {}

    private static Outcome range(Match m) {
        Emit emit = new Emit(m);
        Shape shape = shapeOf(m.result());
        Value steps = m.call(HloMath.MULTIPLY, emit.iota(m.result().dtype(), shape, 0), emit.fill(m.operand(2), shape));
        return m.replaceWith(m.call(HloMath.ADD, steps, emit.fill(m.operand(0), shape)));
    }

    private static Outcome oneHot(Match m) {
        Emit emit = new Emit(m);
        Shape shape = shapeOf(m.result());
        int axis = shape.axis(m.get(ArrayAttrs.ONE_HOT_AXIS));
        DType dtype = m.operand(0).dtype() == DType.I64 ? DType.I64 : DType.I32;
        List<Integer> others =
                axes(0, shape.rank()).stream().filter(each -> each != axis).toList();
        Value indices = emit.spread(emit.convert(m.operand(0), dtype), shape, others);
        Value isHot = emit.compare(Direction.EQ, indices, emit.iota(dtype, shape, axis));
        return m.replaceWith(
                m.call(HloMath.SELECT, isHot, emit.fill(m.operand(2), shape), emit.fill(m.operand(3), shape)));
    }

    /** The diagonal is as long as the shorter side, so it is repeated along the longer. */
    private static Outcome diagonal(Match m) {
        Emit emit = new Emit(m);
        Shape shape = shapeOf(m.result());
        int rows = shape.rank() - 2;
        List<Integer> places = new ArrayList<>(axes(0, rows));
        places.add(shape.dim(rows) <= shape.dim(-1) ? rows : rows + 1);
        Value diagonal = emit.spread(m.root().operands().getLast(), shape, places);
        Value rest = m.root().is(TfArray.MATRIX_DIAG) ? emit.fill(Dims.zero(diagonal.dtype()), shape) : m.operand(0);
        Value isOn =
                emit.compare(Direction.EQ, emit.iota(DType.I32, shape, rows), emit.iota(DType.I32, shape, rows + 1));
        return m.replaceWith(m.call(HloMath.SELECT, isOn, diagonal, rest));
    }

    /** Counts the boundaries that an element is not below, so that NaN is in the last bucket. */
    private static Outcome bucketize(Match m) {
        Emit emit = new Emit(m);
        Value x = m.operand(0);
        double[] given =
                m.get(ArrayAttrs.BOUNDARIES).stream().mapToDouble(each -> each).toArray();
        DType dtype = x.dtype() == DType.F64 ? DType.F64 : DType.F32;
        Shape pairs = shapeOf(x).insert(-1, given.length);
        Value boundaries = emit.broadcast(Tensor.ofDoubles(dtype, Shape.of(given.length), given), pairs);
        Value isBelow =
                emit.compare(Direction.LT, emit.spread(emit.convert(x, dtype), pairs, axes(0, x.rank())), boundaries);
        return m.replaceWith(m.call(TfMath.SUM, emit.convert(m.call(HloMath.NOT, isBelow), DType.I32), Dims.of(-1)));
    }
}
