package dev.tenon.lowering.hlo.control;

import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Scan;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.ScatterAxes;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.ops.HloWindow;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.Arrays;
import java.util.List;

/** Lowers reductions, scans, segment reductions and softmax. */
final class Reducing {
    static final List<Rule> RULES = List.of(
            reduction("hlo-sum", TfMath.SUM, Combiner.ADD),
            reduction("hlo-prod", TfMath.PROD, Combiner.MULTIPLY),
            reduction("hlo-max", TfMath.MAX, Combiner.MAXIMUM),
            reduction("hlo-min", TfMath.MIN, Combiner.MINIMUM),
            reduction("hlo-any", TfMath.ANY, Combiner.OR),
            reduction("hlo-all", TfMath.ALL, Combiner.AND),
            Rule.of("hlo-mean", TfMath.MEAN, Reducing::mean),
            Rule.of("hlo-euclidean-norm", TfMath.EUCLIDEAN_NORM, Reducing::norm),
            Rule.of("hlo-cumsum", TfMath.CUMSUM, m -> scan(m, Combiner.ADD)),
            Rule.of("hlo-cumprod", TfMath.CUMPROD, m -> scan(m, Combiner.MULTIPLY)),
            Rule.of("hlo-segment-sum", TfMath.UNSORTED_SEGMENT_SUM, m -> segments(m, Combiner.ADD)),
            Rule.of("hlo-segment-prod", TfMath.UNSORTED_SEGMENT_PROD, m -> segments(m, Combiner.MULTIPLY)),
            Rule.of("hlo-segment-max", TfMath.UNSORTED_SEGMENT_MAX, m -> segments(m, Combiner.MAXIMUM)),
            Rule.of("hlo-segment-min", TfMath.UNSORTED_SEGMENT_MIN, m -> segments(m, Combiner.MINIMUM)),
            Rule.of("hlo-softmax", List.of(TfNn.SOFTMAX, TfNn.LOG_SOFTMAX), Reducing::softmax));

    private Reducing() {}

    private static Outcome narrowed(Match m, Value result) {
        return m.replaceWith(Dims.cast(m, result, m.result().element()));
    }

    private static Rule reduction(String name, OpDef source, Combiner combiner) {
        return Rule.of(name, source, m -> narrowed(m, reduce(m, new Emit(m).widened(m.operand(0)), combiner)));
    }

    private static List<Integer> axes(Match m) {
        Shape shape = shapeOf(m.operand(0));
        long[] listed = m.requireConstant(m.operand(1), "the axes").longs();
        return shape.rank() == 0
                ? List.of()
                : Arrays.stream(listed)
                        .mapToObj(shape::axis)
                        .sorted()
                        .distinct()
                        .toList();
    }

    /** Reduces along the root's axes, to the shape of its result. */
    private static Value reduce(Match m, Value x, Combiner combiner) {
        List<Integer> axes = axes(m);
        if (axes.isEmpty()) return x;
        Value reduced = m.op(HloReduce.REDUCE, x, combiner.identity(x.dtype()))
                .set(HloAttrs.DIMENSIONS, axes)
                .element(x.dtype())
                .region(new Emit(m).combining(HloMath.of(combiner), x.dtype()))
                .value();
        return m.get(TfMath.KEEP_DIMS)
                ? m.call(
                        TfArray.RESHAPE, reduced, Tensor.ints(m.result().shape().dims()))
                : reduced;
    }

    private static Outcome mean(Match m) {
        Value x = m.operand(0);
        long count = 1;
        for (int axis : axes(m)) count *= x.shape().dim(axis);
        boolean exact = x.dtype().isInteger();
        Value sum = reduce(
                m,
                exact ? Dims.cast(m, x, x.dtype().isSigned() ? DType.I64 : DType.U64) : new Emit(m).widened(x),
                Combiner.ADD);
        Tensor divisor = Tensor.ofLongs(sum.dtype(), Shape.SCALAR, exact ? Math.max(count, 1) : count);
        return narrowed(m, m.call(HloMath.DIVIDE, sum, Tensor.splat(sum.shape(), divisor)));
    }

    private static Outcome norm(Match m) {
        Value x = new Emit(m).widened(m.operand(0));
        Value sum = reduce(m, m.call(TfMath.MUL, x, new Emit(m).conjugate(x)), Combiner.ADD);
        return narrowed(m, m.call(TfMath.SQRT, sum.dtype().isInteger() ? Dims.cast(m, sum, DType.F64) : sum));
    }

    /** A window as long as the axis, which XLA recognises as a scan. An exclusive one starts a step earlier. */
    private static Outcome scan(Match m, Combiner combiner) {
        Value x = new Emit(m).widened(m.operand(0));
        Shape shape = shapeOf(x);
        if (shape.size() == 0) return m.replaceWith(m.operand(0));
        int axis = shape.axis(m.requireConstant(m.operand(1), "the axis").asLong()), rank = shape.rank();
        boolean exclusive = m.get(Scan.EXCLUSIVE), reverse = m.get(Scan.REVERSE);
        long[] window = new long[rank], padding = new long[2 * rank], begin = new long[rank];
        Arrays.setAll(window, i -> i == axis ? shape.dim(i) : 1);
        padding[2 * axis + (reverse ? 1 : 0)] = shape.dim(axis) - (exclusive ? 0 : 1);
        begin[axis] = reverse ? 1 : 0;
        Value running = m.op(HloWindow.REDUCE_WINDOW, x, combiner.identity(x.dtype()))
                .set(HloAttrs.WINDOW_DIMENSIONS, window)
                .set(HloAttrs.PADDING, Tensor.ofLongs(DType.I64, Shape.of(rank, 2), padding))
                .type(x.tensorType().with(shape.withDim(axis, shape.dim(axis) + (exclusive ? 1 : 0))))
                .region(new Emit(m).combining(HloMath.of(combiner), x.dtype()))
                .value();
        return narrowed(
                m, exclusive ? m.call(TfArray.SLICE, running, Tensor.ints(begin), Tensor.ints(shape.dims())) : running);
    }

    /** A scatter drops negative ids, as TensorFlow does. */
    private static Outcome segments(Match m, Combiner combiner) {
        Value data = m.operand(0), ids = m.operand(1);
        int idRank = shapeOf(ids).rank();
        Tensor start = Tensor.splat(shapeOf(m.result()), emptySegment(combiner, data.dtype()));
        List<Integer> window = Emit.axes(idRank, shapeOf(data).rank());
        return m.replaceWith(m.op(HloArray.SCATTER, start, ids, data)
                .set(
                        HloAttrs.SCATTER_AXES,
                        new ScatterAxes(window, List.of(0), List.of(), List.of(), List.of(0), idRank))
                .type(start.type())
                .region(new Emit(m).combining(HloMath.of(combiner), data.dtype())));
    }

    /** TensorFlow gives the last finite float where a reduction gives infinity, and its bits are one less. */
    private static Tensor emptySegment(Combiner combiner, DType dtype) {
        Tensor identity = combiner.identity(dtype);
        if (!Double.isInfinite(identity.asDouble())) return identity;
        DType bits = dtype == DType.F64 ? DType.I64 : dtype == DType.F32 ? DType.I32 : DType.I16;
        return Tensor.ofLongs(
                        bits,
                        Shape.SCALAR,
                        identity.reinterpret(TensorType.of(bits)).asLong() - 1)
                .reinterpret(identity.type());
    }

    private static Outcome softmax(Match m) {
        Value x = new Emit(m).widened(m.operand(0));
        Value shifted = m.call(TfMath.SUB, x, alongLast(m, TfMath.MAX, x));
        Value exp = m.call(TfMath.EXP, shifted), sum = alongLast(m, TfMath.SUM, exp);
        return narrowed(
                m,
                m.root().is(TfNn.SOFTMAX)
                        ? m.call(TfMath.REAL_DIV, exp, sum)
                        : m.call(TfMath.SUB, shifted, m.call(TfMath.LOG, sum)));
    }

    private static Value alongLast(Match m, OpDef reduction, Value x) {
        return m.op(reduction, x, Tensor.ints(-1)).set(TfMath.KEEP_DIMS, true).value();
    }
}
