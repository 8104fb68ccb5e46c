package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.layer.Graph;
import dev.tenon.kernels.Scan;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;
import java.util.Set;

/** Sums, statistics, norms and orderings along axes. */
final class Reductions {
    /** What reduces some axes of a tensor. */
    private interface Reducer {
        Value apply(Graph g, Value x, boolean keepDims, long[] axes);
    }

    static final List<Row> ROWS = List.of(
            Row.of("Sum math.reduce_sum", op -> reduce(op, TfMath.SUM, widened(op))),
            Row.of("Prod math.reduce_prod", op -> reduce(op, TfMath.PROD, widened(op))),
            Row.of("Max Amax math.reduce_max", op -> extremum(op, TfMath.MAX, TfMath.ANY, TfMath.MAXIMUM)),
            Row.of("Min Amin math.reduce_min", op -> extremum(op, TfMath.MIN, TfMath.ALL, TfMath.MINIMUM)),
            Row.of(
                    "Any math.reduce_any",
                    op -> reduce(op, TfMath.ANY, op.first().tensor(DType.BOOL))),
            Row.of(
                    "All math.reduce_all",
                    op -> reduce(op, TfMath.ALL, op.first().tensor(DType.BOOL))),
            Row.of("math.reduce_mean", op -> reduce(op, TfMath.MEAN, op.x())),
            statistic("Mean", (g, x, keepDims, axes) -> g.reduce(TfMath.MEAN, x, keepDims, axes)),
            statistic("Var math.reduce_variance", Reductions::variance),
            statistic(
                    "Std math.reduce_std",
                    (g, x, keepDims, axes) -> g.call(TfMath.SQRT, variance(g, x, keepDims, axes))),
            statistic("Logsumexp math.reduce_logsumexp", Reductions::logSumExp),
            statistic("math.reduce_euclidean_norm", (g, x, keepDims, axes) -> norm(g, x, 2, keepDims, axes)),
            Row.ofSeveral("Moments nn.moments", Reductions::moments),
            Row.of("Norm norm", Reductions::norm),
            Row.of("CountNonzero math.count_nonzero", Reductions::countNonzero),
            Row.of("Argmax math.argmax", op -> position(op, TfMath.ARG_MAX)),
            Row.of("Argmin math.argmin", op -> position(op, TfMath.ARG_MIN)),
            Row.of("Cumsum math.cumsum", op -> scan(op, TfMath.CUMSUM)),
            Row.of("Cumprod math.cumprod", op -> scan(op, TfMath.CUMPROD)),
            Row.ofSeveral("TopK math.top_k", Reductions::topK),
            Row.of("Sort sort", op -> sort(op, false)),
            Row.of("Argsort argsort", op -> sort(op, true)));

    private Reductions() {}

    private static long[] axes(Invocation op, Value x) {
        return op.get("axis", "axes", "reduction_indices").axes(x);
    }

    private static Value reduce(Invocation op, OpDef def, Value x) {
        return op.graph().reduce(def, x, op.keepsDims(), axes(op, x));
    }

    /** Keras accumulates narrow integers in 32 bits. */
    private static Value widened(Invocation op) {
        DType own = op.first().dtype();
        if (!op.isKerasOp() || own.isFloat() || own.bytes() >= 4) return op.x();
        return op.first().tensor(own.isUnsigned() ? DType.U32 : DType.I32);
    }

    private static Value extremum(Invocation op, OpDef ofNumbers, OpDef ofBooleans, OpDef ofTwo) {
        Value x = op.x();
        Value y = reduce(op, x.dtype() == DType.BOOL ? ofBooleans : ofNumbers, x);
        Argument initial = op.get("initial");
        return initial.isNone() ? y : op.graph().call(ofTwo, y, initial.tensor(x.dtype()));
    }

    private static Row statistic(String names, Reducer reducer) {
        return Row.of(names, op -> {
            Value x = op.floats();
            return op.graph()
                    .cast(reducer.apply(op.graph(), precise(op.graph(), x), op.keepsDims(), axes(op, x)), x.dtype());
        });
    }

    /** Half floats are too coarse to accumulate in. */
    static Value precise(Graph g, Value x) {
        return x.dtype().bytes() < 4 ? g.cast(x, DType.F32) : x;
    }

    static Value variance(Graph g, Value x, boolean keepDims, long[] axes) {
        Value squares = g.call(TfMath.SQUARED_DIFFERENCE, x, g.reduce(TfMath.MEAN, x, true, axes));
        return g.reduce(TfMath.MEAN, squares, keepDims, axes);
    }

    private static List<Value> moments(Invocation op) {
        op.ignore("shift", "synchronized");
        Graph g = op.graph();
        Value x = op.floats();
        long[] axes = axes(op, x);
        return List.of(
                g.cast(g.reduce(TfMath.MEAN, precise(g, x), op.keepsDims(), axes), x.dtype()),
                g.cast(variance(g, precise(g, x), op.keepsDims(), axes), x.dtype()));
    }

    static Value logSumExp(Graph g, Value x, boolean keepDims, long[] axes) {
        Value largest = g.reduce(TfMath.MAX, x, true, axes);
        Value shift = g.where(g.call(TfMath.IS_FINITE, largest), largest, Graph.scalar(0, x));
        Value sum = g.reduce(TfMath.SUM, g.call(TfMath.EXP, g.sub(x, shift)), true, axes);
        Value y = g.add(g.call(TfMath.LOG, sum), shift);
        return keepDims || axes.length == 0 ? y : Rearranging.squeeze(g, y, axes);
    }

    /** Of matrices, only the Frobenius norm is one of their elements. */
    private static Value norm(Invocation op) {
        Value x = op.floats();
        long[] axes = axes(op, x);
        Argument order = op.get("ord");
        if (order.isNone() || Set.of("euclidean", "fro").contains(order.json().isString() ? order.string("") : ""))
            return norm(op.graph(), x, 2, op.keepsDims(), axes);
        boolean isVector =
                axes.length == 1 || (!op.isKerasOp() && op.get("axis").isNone());
        if (!isVector || !order.isNumber() || order.number(2) <= 0) throw order.unsupported();
        return norm(op.graph(), x, order.number(2), op.keepsDims(), axes);
    }

    static Value norm(Graph g, Value x, double order, boolean keepDims, long[] axes) {
        if (order == 2) return g.call(TfMath.SQRT, g.reduce(TfMath.SUM, g.mul(x, x), keepDims, axes));
        Value magnitude = g.call(TfMath.ABS, x);
        if (order == 1) return g.reduce(TfMath.SUM, magnitude, keepDims, axes);
        if (Double.isInfinite(order)) return g.reduce(TfMath.MAX, magnitude, keepDims, axes);
        Value sum = g.reduce(TfMath.SUM, g.call(TfMath.POW, magnitude, Graph.scalar(order, x)), keepDims, axes);
        return g.call(TfMath.POW, sum, Graph.scalar(1 / order, x));
    }

    private static Value countNonzero(Invocation op) {
        Value counts = reduce(op, TfMath.SUM, op.graph().cast(op.first().tensor(DType.BOOL), DType.I32));
        return op.isKerasOp() ? counts : op.graph().cast(counts, op.get("dtype").type(DType.I64));
    }

    /** Without an axis, NumPy flattens where TensorFlow takes the first. */
    private static Value flatUnlessAxis(Invocation op, Value x) {
        return op.isKerasOp() && op.get("axis").isNone() ? op.graph().reshape(x, -1) : x;
    }

    private static Value position(Invocation op, OpDef def) {
        Graph g = op.graph();
        Value x = op.x();
        Value searched = flatUnlessAxis(op, x);
        Value y = g.op(def, searched, Graph.index(op.get("axis", "dimension").axis(searched, 0)))
                .element(op.get("output_type").type(op.isKerasOp() ? DType.I32 : DType.I64))
                .value();
        if (op.keepsDims()) for (long axis : axes(op, x)) y = g.expand(y, axis);
        return y;
    }

    private static Value scan(Invocation op, OpDef def) {
        DType dtype = op.get("dtype").type(op.first().dtype());
        Value x = flatUnlessAxis(op, op.first().tensor(dtype == DType.BOOL ? DType.I32 : dtype));
        return op.graph()
                .op(def, x, Graph.index(op.get("axis").axis(x, 0)))
                .set(Scan.EXCLUSIVE, op.get("exclusive").bool(false))
                .set(Scan.REVERSE, op.get("reverse").bool(false))
                .value();
    }

    /** Sorted results are one of the orders that {@code sorted=False} allows. */
    private static List<Value> topK(Invocation op) {
        op.ignore("sorted");
        List<Value> top = op.graph()
                .op(TfArray.TOP_K_V2, op.x(), op.get("k").tensor(DType.I32, 1))
                .values();
        return List.of(
                top.get(0), op.graph().cast(top.get(1), op.get("index_type").type(DType.I32)));
    }

    private static Value sort(Invocation op, boolean givesIndices) {
        op.ignore("stable");
        Graph g = op.graph();
        Value x = op.call().options().has("axis") ? flatUnlessAxis(op, op.x()) : op.x();
        int axis = op.get("axis").axis(x, -1);
        boolean ascends = !op.get("direction").string("").equals("DESCENDING");
        Value rows = Rearranging.swap(g, ascends ? reverseOrder(g, x) : x, axis, -1);
        List<Value> sorted = g.op(TfArray.TOP_K_V2, rows, g.size(rows, -1)).values();
        Value y = Rearranging.swap(g, sorted.get(givesIndices ? 1 : 0), axis, -1);
        return ascends && !givesIndices ? reverseOrder(g, y) : y;
    }

    /** Its own inverse. Negating the smallest integer would overflow. */
    private static Value reverseOrder(Graph g, Value x) {
        return x.dtype().isFloat() ? g.call(TfMath.NEG, x) : g.sub(Tensor.ofLongs(x.dtype(), Shape.SCALAR, -1), x);
    }
}
