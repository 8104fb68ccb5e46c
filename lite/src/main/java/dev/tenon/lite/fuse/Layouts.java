package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflArray.TRANSPOSE;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Rules that merge and cancel reshapes and transposes. */
final class Layouts {
    static final Rule MERGE_RESHAPES = Rule.of("merge-reshapes", RESHAPE, Layouts::mergeReshapes);
    static final Rule MERGE_TRANSPOSES = Rule.of("merge-transposes", TRANSPOSE, Layouts::mergeTransposes);
    static final Rule TRANSPOSE_TO_RESHAPE = Rule.of("transpose-to-reshape", TRANSPOSE, Layouts::transposeToReshape);
    static final Rule RESHAPE_INTO_TRANSPOSE =
            Rule.of("fuse-reshape-after-transpose", RESHAPE, Layouts::reshapeIntoTranspose);
    static final Rule RESHAPE_BEFORE_TRANSPOSE =
            Rule.of("fuse-reshape-before-transpose", TRANSPOSE, Layouts::reshapeBeforeTranspose);

    private Layouts() {}

    private static Outcome mergeReshapes(Match m) {
        if (areProvablyEqual(m.operand(0).shape(), m.result().shape())) return m.replaceWith(m.operand(0));
        Operation inner = m.operand(0).producer(RESHAPE);
        if (inner == null) return m.decline("the shape changes");
        return m.replaceWith(
                m.op(RESHAPE, inner.operand(0), m.operand(1)).type(m.result().type()));
    }

    private static Outcome mergeTransposes(Match m) {
        long[] order = permutation(m.root());
        if (order == null) return m.decline("the permutation is not constant");
        Value x = m.operand(0);
        Operation inner = x.producer(TRANSPOSE);
        long[] first = permutation(inner);
        if (inner != null && first != null) return m.replaceWith(transpose(m, inner.operand(0), permute(first, order)));
        return isAscending(order) ? m.replaceWith(x) : m.decline("the axes move");
    }

    private static Outcome transposeToReshape(Match m) {
        long[] order = permutation(m.root());
        Shape shape = m.operand(0).shape();
        if (order == null || !shape.isRanked()) return m.decline("the permutation is not constant");
        if (!onlyReshapes(shape, order)) return m.decline("elements move");
        return m.replaceWith(reshape(m, m.operand(0), m.result().shape()));
    }

    /** Whether a transpose moves only axes of size 1. */
    static boolean onlyReshapes(Shape shape, long[] order) {
        return isAscending(
                Arrays.stream(order).filter(axis -> shape.dim((int) axis) != 1).toArray());
    }

    private static Outcome reshapeIntoTranspose(Match m) {
        Operation inner = m.operand(0).producer(TRANSPOSE);
        long[] first = permutation(inner);
        if (inner == null || first == null || !inner.result().hasOneUse())
            return m.decline("no transpose serves only this op");
        return m.replaceWith(transpose(m, inner.operand(0), permute(first, asPermutation(m, m.root()))));
    }

    private static Outcome reshapeBeforeTranspose(Match m) {
        long[] order = permutation(m.root());
        Operation inner = m.operand(0).producer(RESHAPE);
        if (order == null || inner == null || !inner.result().hasOneUse())
            return m.decline("no reshape serves only this op");
        return m.replaceWith(transpose(m, inner.operand(0), permute(asPermutation(m, inner), order)));
    }

    /** A reshape that only moves axes of size 1 is itself a transpose. The rule declines for any other. */
    private static long[] asPermutation(Match m, Operation reshape) {
        Shape from = reshape.operand(0).shape();
        Shape to = reshape.result().shape();
        m.require(isDetermined(from) && from.rank() == to.rank(), "the axes are not the same");
        long[] sources = unitAxesLast(from);
        long[] targets = unitAxesLast(to);
        m.require(
                Arrays.equals(permute(from.dims(), sources), permute(to.dims(), targets)), "the axes are not the same");
        return permute(sources, inverse(targets));
    }

    private static long[] unitAxesLast(Shape shape) {
        long[] axes = new long[shape.rank()];
        int next = 0;
        for (int axis = 0; axis < axes.length; axis++) if (shape.dim(axis) != 1) axes[next++] = axis;
        for (int axis = 0; axis < axes.length; axis++) if (shape.dim(axis) == 1) axes[next++] = axis;
        return axes;
    }

    /** Whether two shapes of the same size must be the same at run time: then one unknown follows from the rest. */
    static boolean areProvablyEqual(Shape a, Shape b) {
        return a.equals(b) && isDetermined(a);
    }

    /** Whether the number of elements settles the shape. */
    static boolean isDetermined(Shape shape) {
        if (!shape.isRanked() || shape.unknownDims() > 1) return false;
        return shape.isStatic() || Arrays.stream(shape.dims()).noneMatch(size -> size == 0);
    }

    static Value reshape(Match m, Value x, Shape shape) {
        m.require(isDetermined(shape), "more than one size is unknown");
        return m.call(RESHAPE, x, Tensor.ints(shape.dims()));
    }

    static Value transpose(Match m, Value x, long[] order) {
        return isAscending(order) ? x : m.call(TRANSPOSE, x, Tensor.ints(order));
    }

    /** The axes that a transpose takes, counted from the front; null for any other op, or if they are not constant. */
    static long @Nullable [] permutation(@Nullable Operation op) {
        long[] order = op == null || !op.is(TRANSPOSE) ? null : op.operand(1).constantInts();
        return order == null
                ? null
                : Arrays.stream(order)
                        .map(axis -> Math.floorMod(axis, order.length))
                        .toArray();
    }

    static long[] permute(long[] values, long[] order) {
        return Arrays.stream(order).map(axis -> values[(int) axis]).toArray();
    }

    static long[] inverse(long[] order) {
        long[] inverse = new long[order.length];
        for (int i = 0; i < order.length; i++) inverse[(int) order[i]] = i;
        return inverse;
    }

    static boolean isAscending(long[] axes) {
        for (int i = 1; i < axes.length; i++) if (axes[i] < axes[i - 1]) return false;
        return true;
    }
}
