package dev.tenon.lowering.nn;

import static dev.tenon.tensorflow.ops.TfMath.MUL;
import static dev.tenon.tensorflow.ops.TfMath.REAL_DIV;
import static dev.tenon.tensorflow.ops.TfMath.SELECT_V2;
import static dev.tenon.tensorflow.ops.TfMath.SUB;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.tensorflow.ops.TfLinear;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Expands small linear algebra, with a few ops for each column. A singular matrix gives NaN, not an error. */
final class LinearSystems {
    private static final int LARGEST_ORDER = 64;
    private static final Tensor ZERO = Tensor.scalar(DType.F32, 0);

    private LinearSystems() {}

    static Outcome inverse(Match m) {
        return m.replaceWith(
                solve(m, m.operand(0), m.constant(mask(order(m), order(m), (row, column) -> row == column))));
    }

    static Outcome general(Match m) {
        return m.replaceWith(solve(m, m.operand(0), m.operand(1)));
    }

    /** Substitution: each unknown in turn is final, and is taken out of the equations that remain. */
    static Outcome triangular(Match m) {
        int order = order(m);
        Value a = adjointIfAsked(m, m.operand(0));
        boolean forward = m.get(TfLinear.LOWER) ^ m.get(TfLinear.ADJOINT);
        Value rest = m.operand(1);
        List<Value> unknowns = new ArrayList<>();
        for (int step = 0; step < order; step++) {
            int k = forward ? step : order - 1 - step;
            Value column = line(m, a, -1, k);
            unknowns.add(m.call(REAL_DIV, line(m, rest, -2, k), line(m, column, -2, k)));
            rest = m.call(SUB, rest, m.call(MUL, column, unknowns.getLast()));
        }
        return m.replaceWith(Moves.concat(m, forward ? unknowns : unknowns.reversed(), -2));
    }

    static Outcome cholesky(Match m) {
        int order = order(m);
        Value rest = m.operand(0);
        List<Value> columns = new ArrayList<>();
        for (int k = 0; k < order; k++) {
            int first = k;
            Value column = m.call(MUL, line(m, rest, -1, k), mask(order, 1, (row, _) -> row >= first));
            column = m.call(REAL_DIV, column, m.call(TfMath.SQRT, line(m, column, -2, k)));
            columns.add(column);
            rest = m.call(SUB, rest, Products.multiply(m, column, false, column, true));
        }
        return m.replaceWith(Moves.concat(m, columns, -1));
    }

    /** Gauss-Jordan elimination with partial pivoting. Rows stay in place, and are put in order at the end. */
    private static Value solve(Match m, Value matrix, Value rightSide) {
        int order = order(m);
        Value a = adjointIfAsked(m, matrix);
        Value b = rightSide;
        Tensor rows = Tensor.ints(LongStream.range(0, order).toArray()).reshape(order, 1);
        Value free = m.constant(mask(order, 1, (_, _) -> true));
        List<Value> pivots = new ArrayList<>();
        for (int k = 0; k < order; k++) {
            Value column = line(m, a, -1, k);
            Value candidates = m.call(MUL, m.call(TfMath.ABS, column), free);
            Value best = m.op(TfMath.ARG_MAX, candidates, Tensor.scalar(DType.I32, -2))
                    .element(DType.I32)
                    .value();
            Value isPivot = m.call(TfMath.EQUAL, Moves.expandDims(m, best, -1), rows);
            pivots.add(Moves.cast(m, isPivot, DType.F32));
            free = m.call(SUB, free, pivots.getLast());
            a = eliminate(m, a, column, isPivot);
            b = eliminate(m, b, column, isPivot);
        }
        return Products.multiply(m, Moves.concat(m, pivots, -1), true, b, false);
    }

    private static Value eliminate(Match m, Value x, Value column, Value isPivot) {
        Value row = m.call(REAL_DIV, pivotRow(m, x, isPivot), pivotRow(m, column, isPivot));
        return m.call(SELECT_V2, isPivot, row, m.call(SUB, x, m.call(MUL, column, row)));
    }

    private static Value pivotRow(Match m, Value x, Value isPivot) {
        return m.op(TfMath.SUM, m.call(SELECT_V2, isPivot, x, ZERO), Tensor.ints(-2))
                .set(TfMath.KEEP_DIMS, true)
                .value();
    }

    private static int order(Match m) {
        long order = m.result().shape().dim(-2);
        m.require(m.result().element() == DType.F32, "the matrices must be float32");
        m.require(
                order > 0 && order <= LARGEST_ORDER, "the matrices must have a known size of at most " + LARGEST_ORDER);
        return (int) order;
    }

    private static Value adjointIfAsked(Match m, Value a) {
        return m.get(TfLinear.ADJOINT) ? Moves.flip(m, a) : a;
    }

    /** One row or column, which keeps its axis. */
    private static Value line(Match m, Value x, int axis, int index) {
        return Moves.slice(m, x, x.shape().axis(axis), index, index + 1, 1);
    }

    private interface Condition {
        boolean holds(int row, int column);
    }

    private static Tensor mask(int rows, int columns, Condition condition) {
        float[] mask = new float[rows * columns];
        for (int i = 0; i < mask.length; i++) mask[i] = condition.holds(i / columns, i % columns) ? 1 : 0;
        return Tensor.ofFloats(Shape.of(rows, columns), mask);
    }
}
