package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflNn.BATCH_MATMUL;
import static dev.tenon.lite.ops.TflNn.FULLY_CONNECTED;
import static dev.tenon.lite.ops.TflNn.KEEP_NUM_DIMS;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import java.util.List;

/** Rules that let matrix products do the reshapes and transposes around them. */
final class MatMuls {
    static final Rule RESHAPE_BEFORE = Rule.of("fuse-reshape-before-dense", FULLY_CONNECTED, MatMuls::reshapeBefore);
    static final Rule RESHAPE_AFTER = Rule.of("fuse-reshape-after-dense", RESHAPE, MatMuls::reshapeAfter);
    static final Rule TRANSPOSE_BEFORE =
            Rule.of("fuse-transpose-before-matmul", BATCH_MATMUL, MatMuls::transposeBefore);
    static final Rule TRANSPOSE_AFTER =
            Rule.of("fuse-transpose-after-matmul", TflArray.TRANSPOSE, MatMuls::transposeAfter);

    private MatMuls() {}

    /** Without keep_num_dims the kernel flattens all but the last axis by itself. */
    private static Outcome reshapeBefore(Match m) {
        Operation reshape = m.operand(0).producer(RESHAPE);
        if (reshape == null || m.result().rank() != 2) return m.decline("the input is not flattened to rows");
        m.require(keepsRows(reshape.operand(0).shape(), m.operand(1)), "the reshape changes the rows");
        return m.replaceWith(m.edit(m.root()).setOperand(0, reshape.operand(0)).set(KEEP_NUM_DIMS, false));
    }

    /** Undoing that flattening is what keep_num_dims does, and the reverse. */
    private static Outcome reshapeAfter(Match m) {
        Operation dense = m.operand(0).producer(FULLY_CONNECTED);
        if (dense == null || !dense.result().hasOneUse()) return m.decline("no dense layer serves only this op");
        Operation user = m.result().onlyUser();
        if (user != null
                && user.is(FULLY_CONNECTED)
                && user.result().rank() == 2
                && keepsRows(m.operand(0).shape(), user.operand(1))) {
            return m.decline("the next dense layer takes the reshape on");
        }
        Shape wanted = m.result().shape();
        Value x = dense.operand(0);
        Operation reshape = x.producer(RESHAPE);
        for (Value input : reshape == null ? List.of(x) : List.of(reshape.operand(0), x)) {
            if (!keepsRows(input.shape(), dense.operand(1))) continue;
            long units = dense.operand(1).shape().dim(0);
            if (units == Shape.UNKNOWN) continue;
            boolean kept = Layouts.areProvablyEqual(input.shape().withDim(input.rank() - 1, units), wanted);
            if (kept || (wanted.rank() == 2 && wanted.dim(1) == units)) {
                return m.replaceWith(m.edit(dense).setOperand(0, input).set(KEEP_NUM_DIMS, kept));
            }
        }
        return hoistReshape(m, dense);
    }

    /** The input can take the axes that the result is to have, where the op that gives it does so at no cost. */
    private static Outcome hoistReshape(Match m, Operation dense) {
        Value x = dense.operand(0);
        Shape wanted = m.result().shape();
        Operation source = x.producer();
        if (source == null
                || !x.hasOneUse()
                || !(source.is(RESHAPE) || Reductions.OPS.contains(source.def()))
                || !keepsRows(x.shape(), dense.operand(1))
                || wanted.rank() < 1
                || wanted.dim(-1) < 1
                || wanted.dim(-1) != dense.operand(1).shape().dim(0)) {
            return m.decline("the reshape changes the rows");
        }
        m.require(wanted.rank() <= SinkLayouts.FAST_RANK, "the layer would have a higher rank");
        Shape rows = wanted.withDim(wanted.rank() - 1, x.shape().dim(-1));
        Value input =
                source.is(RESHAPE) ? Layouts.reshape(m, source.operand(0), rows) : Reductions.reshaped(m, source, rows);
        return m.replaceWith(m.edit(dense).setOperand(0, input).set(KEEP_NUM_DIMS, true));
    }

    private static boolean keepsRows(Shape input, Value weights) {
        return input.rank() >= 1
                && input.dim(-1) > 0
                && input.dim(-1) == weights.shape().dim(1);
    }

    private static Outcome transposeBefore(Match m) {
        for (int side = 0; side < 2; side++) {
            Operation transpose = m.operand(side).producer();
            if (transpose == null || !swapsLastAxes(transpose)) continue;
            if (side == 1 && m.get(TflNn.ADJ_Y)) requireSafeUnflipped(m, transpose.operand(0));
            Attr<Boolean> adjoint = side == 0 ? TflNn.ADJ_X : TflNn.ADJ_Y;
            return m.replaceWith(
                    m.edit(m.root()).setOperand(side, transpose.operand(0)).set(adjoint, !m.get(adjoint)));
        }
        return m.decline("no operand has its last two axes swapped");
    }

    /** (A B)' = B' A'. */
    private static Outcome transposeAfter(Match m) {
        Operation product = m.operand(0).producer(BATCH_MATMUL);
        if (product == null || !product.result().hasOneUse() || !swapsLastAxes(m.root())) {
            return m.decline("it does not swap the last two axes of a product");
        }
        if (product.get(TflNn.ADJ_X)) requireSafeUnflipped(m, product.operand(0));
        return m.replaceWith(m.edit(product)
                .setOperand(0, product.operand(1))
                .setOperand(1, product.operand(0))
                .set(TflNn.ADJ_X, !product.get(TflNn.ADJ_Y))
                .set(TflNn.ADJ_Y, !product.get(TflNn.ADJ_X)));
    }

    private static void requireSafeUnflipped(Match m, Value right) {
        long depth = right.rank() >= 2 ? right.shape().dim(-2) : Shape.UNKNOWN;
        m.require(!TflNn.mustFlipRight(right, depth), "XNNPACK may get that depth wrong without adj_y");
    }

    private static boolean swapsLastAxes(Operation op) {
        long[] order = Layouts.permutation(op);
        if (order == null || order.length < 2) return false;
        for (int axis = 0; axis < order.length - 2; axis++) if (order[axis] != axis) return false;
        return order[order.length - 1] == order.length - 2;
    }
}
