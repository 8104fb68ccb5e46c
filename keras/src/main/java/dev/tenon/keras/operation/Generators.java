package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.layer.Graph;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfState;
import java.util.List;

/** Operations that measure tensors, and those that make them from sizes. */
final class Generators {
    static final List<Row> ROWS = List.of(
            measure("shape", TfArray.SHAPE),
            measure("Size size", TfArray.SIZE),
            measure("rank", TfArray.RANK),
            Row.of("zeros", op -> filled(op, 0)),
            Row.of("ones", op -> filled(op, 1)),
            Row.of(
                    "fill",
                    op -> op.graph()
                            .call(
                                    TfArray.FILL,
                                    op.first().vector(),
                                    op.get("value").tensor())),
            Row.of("ZerosLike zeros_like", op -> like(op, Tensor.scalar(typeOfLike(op, 1), 0))),
            Row.of("OnesLike ones_like", op -> like(op, Tensor.scalar(typeOfLike(op, 1), 1))),
            Row.of("FullLike", op -> like(op, op.get(1, "fill_value").tensor(typeOfLike(op, 2)))),
            Row.of("range", Generators::range),
            Row.of("OneHot one_hot", Generators::oneHot),
            Row.of("sequence_mask", Generators::sequenceMask),
            Row.of("random.normal", Generators::normal),
            Row.of("random.uniform", Generators::uniform));

    private Generators() {}

    private static Row measure(String names, OpDef def) {
        return Row.of(
                names,
                op -> op.graph()
                        .op(def, op.x())
                        .element(op.get("out_type").type(DType.I32))
                        .value());
    }

    private static Value filled(Invocation op, double value) {
        return op.graph()
                .call(
                        TfArray.FILL,
                        op.first().vector(),
                        Tensor.scalar(op.get("dtype").type(DType.F32), value));
    }

    private static DType typeOfLike(Invocation op, int position) {
        return op.get(position, "dtype").type(op.first().dtype());
    }

    private static Value like(Invocation op, Input value) {
        op.ignore("optimize");
        return op.graph().call(TfArray.FILL, op.graph().call(TfArray.SHAPE, op.x()), value);
    }

    /** 0, 1, 2 and so on, below a limit. */
    static Value count(Graph g, Value limit) {
        return g.call(TfArray.RANGE, Graph.scalar(0, limit), limit, Graph.scalar(1, limit));
    }

    /** Without a type, it takes the highest of its operands'. */
    private static Value range(Invocation op) {
        Argument limit = op.get("limit");
        Argument delta = op.get("delta");
        DType highest = DType.I32;
        for (DType candidate : List.of(DType.I64, DType.F32, DType.F64)) {
            for (Argument each : List.of(op.first(), limit, delta))
                if (!each.isNone() && each.dtype() == candidate) highest = candidate;
        }
        DType dtype = op.get("dtype").type(highest);
        Input start = limit.isNone() ? Tensor.scalar(dtype, 0) : op.first().tensor(dtype);
        return op.graph()
                .call(
                        TfArray.RANGE,
                        start,
                        (limit.isNone() ? op.first() : limit).tensor(dtype),
                        delta.tensor(dtype, 1));
    }

    private static Value oneHot(Invocation op) {
        op.requireOff("sparse");
        Argument on = op.get("on_value");
        Argument off = op.get("off_value");
        Argument typed = on.isNone() ? off : on;
        DType dtype = op.get("dtype").type(typed.isNone() ? DType.F32 : typed.dtype());
        Value indices = op.first().dtype() == DType.I64 ? op.x() : op.first().indices();
        return op.graph()
                .op(
                        TfArray.ONE_HOT,
                        indices,
                        op.get("num_classes", "depth").indices(),
                        on.tensor(dtype, 1),
                        off.tensor(dtype, 0))
                .set(ArrayAttrs.ONE_HOT_AXIS, (int) op.get("axis").integer(-1))
                .value();
    }

    private static Value sequenceMask(Invocation op) {
        Graph g = op.graph();
        Value lengths = op.first().indices();
        Value longest = op.get("maxlen").isNone()
                ? g.call(TfMath.MAXIMUM, g.reduce(TfMath.MAX, g.reshape(lengths, -1), false, 0), Graph.index(0))
                : op.get("maxlen").indices();
        return g.cast(
                g.call(TfMath.LESS, count(g, longest), g.expand(lengths, -1)),
                op.get("dtype").type(DType.BOOL));
    }

    private static Value normal(Invocation op) {
        Value draws = draw(op, TfState.RANDOM_STANDARD_NORMAL);
        Graph g = op.graph();
        return g.add(
                g.mul(draws, op.get("stddev").tensor(draws.dtype(), 1)),
                op.get("mean").tensor(draws.dtype(), 0));
    }

    private static Value uniform(Invocation op) {
        Value draws = draw(op, TfState.RANDOM_UNIFORM);
        Graph g = op.graph();
        Value least = op.get("minval").tensor(draws.dtype(), 0);
        return g.add(g.mul(draws, g.sub(op.get("maxval").tensor(draws.dtype(), 1), least)), least);
    }

    /** A seed fixes the numbers only together with a global one, which the file does not hold. */
    private static Value draw(Invocation op, OpDef distribution) {
        op.ignore("seed");
        DType dtype = op.get("dtype").type(DType.F32);
        if (!dtype.isFloat()) throw op.get("dtype").unsupported();
        return op.graph().op(distribution, op.first().vector()).element(dtype).value();
    }
}
