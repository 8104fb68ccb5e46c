package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.ALL;
import static dev.tenon.tensorflow.ops.TfMath.ANY;
import static dev.tenon.tensorflow.ops.TfMath.ARG_MAX;
import static dev.tenon.tensorflow.ops.TfMath.ARG_MIN;
import static dev.tenon.tensorflow.ops.TfMath.CUMPROD;
import static dev.tenon.tensorflow.ops.TfMath.CUMSUM;
import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.EUCLIDEAN_NORM;
import static dev.tenon.tensorflow.ops.TfMath.EXP;
import static dev.tenon.tensorflow.ops.TfMath.FLOOR_MOD;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.KEEP_DIMS;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LOG;
import static dev.tenon.tensorflow.ops.TfMath.MAX;
import static dev.tenon.tensorflow.ops.TfMath.MEAN;
import static dev.tenon.tensorflow.ops.TfMath.MIN;
import static dev.tenon.tensorflow.ops.TfMath.MUL;
import static dev.tenon.tensorflow.ops.TfMath.ONES_LIKE;
import static dev.tenon.tensorflow.ops.TfMath.PROD;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_MAX;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_MEAN;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_MIN;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_PROD;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_SUM;
import static dev.tenon.tensorflow.ops.TfMath.SQRT;
import static dev.tenon.tensorflow.ops.TfMath.SQUARE;
import static dev.tenon.tensorflow.ops.TfMath.SUM;
import static dev.tenon.tensorflow.ops.TfMath.UNSORTED_SEGMENT_MAX;
import static dev.tenon.tensorflow.ops.TfMath.UNSORTED_SEGMENT_MIN;
import static dev.tenon.tensorflow.ops.TfMath.UNSORTED_SEGMENT_PROD;
import static dev.tenon.tensorflow.ops.TfMath.UNSORTED_SEGMENT_SUM;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Scan;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lowering.array.HighRanks;
import dev.tenon.lowering.array.Selections;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.Arrays;
import java.util.List;

/** Lowers reductions, scans and segment ops. */
final class Reductions {
    /** The ops whose first operand alone is data. */
    private static final List<OpDef> WIDENED = List.of(
            SUM,
            MEAN,
            PROD,
            MAX,
            MIN,
            EUCLIDEAN_NORM,
            ARG_MAX,
            ARG_MIN,
            CUMSUM,
            CUMPROD,
            SEGMENT_SUM,
            SEGMENT_MEAN,
            SEGMENT_PROD,
            SEGMENT_MAX,
            SEGMENT_MIN,
            UNSORTED_SEGMENT_SUM,
            UNSORTED_SEGMENT_PROD);

    static final List<Rule> RULES = List.of(
            reduce(SUM, TflMath.SUM),
            reduce(MEAN, TflMath.MEAN),
            reduce(PROD, TflMath.REDUCE_PROD),
            reduce(MAX, TflMath.REDUCE_MAX),
            reduce(MIN, TflMath.REDUCE_MIN),
            reduce(ANY, TflMath.REDUCE_ANY),
            reduce(ALL, TflMath.REDUCE_ALL),
            Row.lower(ARG_MAX, TflMath.ARG_MAX).int32(1),
            Row.lower(ARG_MIN, TflMath.ARG_MIN).int32(1),
            Row.lower(CUMSUM, TflMath.CUMSUM).int32(1).copy(Scan.EXCLUSIVE, Scan.REVERSE),
            Row.lower(SEGMENT_SUM, TflMath.SEGMENT_SUM).int32(1),
            Row.lower(UNSORTED_SEGMENT_SUM, TflMath.UNSORTED_SEGMENT_SUM).int32(1, 2),
            Row.lower(UNSORTED_SEGMENT_PROD, TflMath.UNSORTED_SEGMENT_PROD).int32(1, 2),
            Row.lower(UNSORTED_SEGMENT_MAX, TflMath.UNSORTED_SEGMENT_MAX).int32(1, 2),
            Row.lower(UNSORTED_SEGMENT_MIN, TflMath.UNSORTED_SEGMENT_MIN).int32(1, 2),
            WiderTypes.forFirstOperand(WIDENED),
            Rule.of("expand-arg-extremum", List.of(ARG_MAX, ARG_MIN), Reductions::argExtremum),
            Row.expand(EUCLIDEAN_NORM, Reductions::norm),
            Row.expand(CUMPROD, Reductions::cumprod));

    /** From the ops on sorted ids to those on any. */
    static final List<Rule> SORTED_SEGMENTS = List.of(
            Row.expand(
                    SEGMENT_SUM,
                    m -> m.replaceWith(
                            bySegment(m, UNSORTED_SEGMENT_SUM, m.operand(0)).value())),
            Row.expand(
                    SEGMENT_PROD,
                    m -> m.replaceWith(
                            bySegment(m, UNSORTED_SEGMENT_PROD, m.operand(0)).value())),
            Row.expand(
                    SEGMENT_MEAN,
                    m -> m.replaceWith(bySegment(m, UNSORTED_SEGMENT_SUM, m.operand(0))
                            .over(segmentSizes(m).atLeast(1))
                            .value())),
            Row.expand(SEGMENT_MAX, m -> zeroWhereEmpty(m, UNSORTED_SEGMENT_MAX)),
            Row.expand(SEGMENT_MIN, m -> zeroWhereEmpty(m, UNSORTED_SEGMENT_MIN)));

    private Reductions() {}

    private static Rule reduce(OpDef source, OpDef target) {
        return Row.expand(source, m -> reduce(m, target));
    }

    /** Constant axes become an ascending vector, the form in which delegates take them. */
    private static Outcome reduce(Match m, OpDef target) {
        Value x = m.operand(0);
        long[] axes = m.operand(1).constantInts();
        Shape shape = x.shape();
        boolean nothingToCombine = shape.rank() == 0 || m.operand(1).shape().size() == 0;
        if (nothingToCombine || (shape.isStatic() && shape.equals(m.result().shape()))) return m.replaceWith(x);
        Input listed = axes != null && shape.isRanked()
                ? Tensor.ints(
                        Arrays.stream(axes).map(shape::axis).sorted().distinct().toArray())
                : Indices.int32(m, m.operand(1));
        // The kernel reads a matrix of axes as it does a vector, but XNNPACK then leaves the op alone.
        if (listed instanceof Tensor vector && failsInXnnpack(target, x, vector))
            listed = vector.reshape(1, vector.size());
        return m.replaceWith(m.op(target, x, listed)
                .set(KEEP_DIMS, m.get(KEEP_DIMS))
                .type(m.result().type()));
    }

    /** It cannot prepare a high rank, and leaves the sum of no elements unwritten. */
    private static boolean failsInXnnpack(OpDef reduction, Value x, Tensor axes) {
        if (x.element() != DType.F32) return false;
        return x.rank() > HighRanks.XNNPACK_MAX_RANK
                || (reduction == TflMath.SUM
                        && Arrays.stream(axes.longs()).anyMatch(axis -> Selections.mayBeEmpty(x, (int) axis)));
    }

    private static Outcome argExtremum(Match m) {
        Value x = m.operand(0), axis = m.operand(1);
        DType index = m.result().dtype();
        if (index != DType.I32 && index != DType.I64) {
            return m.replaceWith(new Term(m, m.edit(m.root()).element(DType.I32).value())
                    .as(index)
                    .value());
        }
        if (x.dtype() != DType.I64) return m.decline("");
        Value extremum = m.op(m.root().is(ARG_MAX) ? MAX : MIN, x, axis)
                .set(KEEP_DIMS, true)
                .value();
        return m.replaceWith(m.op(ARG_MAX, m.call(EQUAL, x, extremum), axis).element(index));
    }

    private static Outcome norm(Match m) {
        m.require(m.result().element() == DType.F32, "its input must be float");
        Draft sum = m.op(SUM, m.call(SQUARE, m.operand(0)), m.operand(1)).set(KEEP_DIMS, m.get(KEEP_DIMS));
        return m.replaceWith(m.call(SQRT, sum.value()));
    }

    /** Each step doubles the window that is multiplied. It rounds less than logarithms do. */
    private static Outcome cumprod(Match m) {
        Value product = m.operand(0);
        m.require(product.shape().isRanked(), "the input's rank must be known");
        int axis =
                product.shape().axis(m.requireConstant(m.operand(1), "the axis").asLong());
        long length = product.shape().dim(axis);
        if (length == Shape.UNKNOWN && product.dtype() == DType.F32) return cumprodByLogarithms(m);
        m.require(length != Shape.UNKNOWN, "the size of its axis must be known");
        if (m.get(Scan.EXCLUSIVE) && length > 0) product = delayed(m, product, axis, 1);
        for (long window = 1; window < length; window *= 2)
            product = m.call(MUL, product, delayed(m, product, axis, window));
        return m.replaceWith(product);
    }

    /** Zeros and signs are counted apart from the logarithms of the sizes. */
    private static Outcome cumprodByLogarithms(Match m) {
        Term x = Term.of(m, 0), isZero = x.apply(EQUAL, 0);
        Term size = runningSum(m, isZero.select(x.number(1), x.apply(ABS)).apply(LOG))
                .apply(EXP);
        Term sign = runningSum(m, x.apply(LESS, 0).as(DType.F32))
                .apply(FLOOR_MOD, 2)
                .times(-2)
                .plus(1);
        Term vanished = runningSum(m, isZero.as(DType.F32)).apply(GREATER, 0);
        return m.replaceWith(vanished.select(x.number(0), size.times(sign)).value());
    }

    private static Term runningSum(Match m, Term x) {
        return x.with(m.op(CUMSUM, x.value(), m.operand(1))
                .attributes(m.root().attributes())
                .value());
    }

    /** Moves the elements along the direction of the scan, with ones coming in. */
    private static Value delayed(Match m, Value x, int axis, long steps) {
        boolean reverse = m.get(Scan.REVERSE);
        long[] padding = new long[2 * x.rank()], begin = new long[x.rank()];
        padding[2 * axis + (reverse ? 1 : 0)] = steps;
        begin[axis] = reverse ? steps : 0;
        Value padded =
                m.call(TfArray.PAD_V2, x, Tensor.ints(padding).reshape(x.rank(), 2), Tensor.scalar(x.dtype(), 1));
        return m.call(
                TfArray.SLICE, padded, Tensor.ints(begin), Tensor.ints(x.shape().dims()));
    }

    /** Sorted ids may skip a segment, which only the unsorted kernels allow. */
    private static Term bySegment(Match m, OpDef unsorted, Value data) {
        Term ids = new Term(m, Indices.int32(m, m.operand(1)));
        Term count = ids.apply(MAX, ids.with(Tensor.ints(0))).plus(1);
        if (ids.value().shape().size() <= 0) count = count.atLeast(0); // there may be no ids
        return ids.with(data).apply(unsorted, ids, count);
    }

    private static Term segmentSizes(Match m) {
        return bySegment(m, UNSORTED_SEGMENT_SUM, m.call(ONES_LIKE, m.operand(0)));
    }

    private static Outcome zeroWhereEmpty(Match m, OpDef unsorted) {
        Term extrema = bySegment(m, unsorted, m.operand(0));
        return m.replaceWith(segmentSizes(m)
                .apply(EQUAL, 0)
                .select(extrema.number(0), extrema)
                .value());
    }
}
