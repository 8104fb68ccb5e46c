package dev.tenon.keras.operation;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Graph;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Operations that reshape, reorder, join, split and repeat. */
final class Rearranging {
    static final List<Row> ROWS = List.of(
            Row.of(
                    "Reshape reshape",
                    op -> op.graph()
                            .call(
                                    TfArray.RESHAPE,
                                    op.x(),
                                    op.get("newshape", "shape").vector())),
            Row.of("Ravel", op -> op.graph().reshape(op.x(), -1)),
            Row.of("ensure_shape", Rearranging::ensureShape),
            Row.of("ExpandDims expand_dims", Rearranging::expand),
            Row.of("Squeeze squeeze", Rearranging::squeeze),
            Row.of("Transpose transpose", Rearranging::transpose),
            Row.of(
                    "Swapaxes",
                    op -> swap(
                            op.graph(),
                            op.x(),
                            op.get("axis1").integer(),
                            op.get("axis2").integer())),
            Row.of("linalg.matrix_transpose", op -> swap(op.graph(), conjugated(op), -2, -1)),
            Row.of("Moveaxis", Rearranging::move),
            Row.of(
                    "Flip reverse",
                    op -> reverse(op.graph(), op.x(), op.get("axis").axes(op.x()))),
            Row.of("Roll roll", Rearranging::roll),
            Row.of(
                    "Concatenate concat",
                    op -> op.graph().concat(parts(op), op.get("axis").integer(0))),
            Row.of(
                    "Hstack",
                    op -> op.graph().concat(parts(op), parts(op).getFirst().rank() == 1 ? 0 : 1)),
            Row.of("Append", Rearranging::append),
            Row.of(
                    "Stack stack",
                    op -> op.graph().stack(parts(op), (int) op.get("axis").integer(0))),
            Row.ofSeveral("Split split", Rearranging::split),
            Row.ofSeveral("Unstack unstack", Rearranging::unstack),
            Row.of("Tile tile", Rearranging::tile),
            Row.of("Repeat repeat", Rearranging::repeat),
            Row.of(
                    "BroadcastTo broadcast_to",
                    op -> op.graph()
                            .call(TfArray.BROADCAST_TO, op.x(), op.get("shape").vector())),
            Row.of("Pad pad", Rearranging::pad));

    /** Bounds the memory that a number in the file can ask for. */
    private static final int MAX_PARTS = 1 << 16;

    private Rearranging() {}

    private static List<Value> parts(Invocation op) {
        return op.promoted(op.first().items());
    }

    /** No tensor here is complex. */
    private static Value conjugated(Invocation op) {
        op.ignore("conjugate");
        return op.x();
    }

    /** Later layers may need the sizes that this states. */
    private static Value ensureShape(Invocation op) {
        Value x = op.x();
        Shape shape = x.shape().merge(op.get("shape").json().shape());
        if (shape.equals(x.shape())) return x;
        List<Input> sizes = sizes(op.graph(), x);
        for (int i = 0; i < x.rank(); i++) if (shape.dim(i) != Shape.UNKNOWN) sizes.set(i, Graph.index(shape.dim(i)));
        return op.graph().reshape(x, sizes);
    }

    static List<Input> sizes(Graph g, Value x) {
        List<Input> sizes = new ArrayList<>();
        for (int i = 0; i < x.rank(); i++) sizes.add(g.size(x, i));
        return sizes;
    }

    private static Value expand(Invocation op) {
        Value x = op.x();
        long[] axes = op.get("axis", "dim").integers();
        Shape result = Shape.ofRank(x.rank() + axes.length);
        for (long axis : Arrays.stream(axes).map(result::axis).sorted().toArray())
            x = op.graph().expand(x, axis);
        return x;
    }

    private static Value squeeze(Invocation op) {
        Value x = op.x();
        Argument given = op.get("axis", "squeeze_dims");
        long[] axes = given.isNone() || given.integers().length == 0
                ? LongStream.range(0, x.rank())
                        .filter(axis -> x.shape().dim((int) axis) == 1)
                        .toArray()
                : given.axes(x);
        if (given.isNone() && !x.shape().isStatic())
            throw Refusal.unsupported("it names no axis, so its rank depends on the sizes of " + x.shape());
        return axes.length == 0 ? x : squeeze(op.graph(), x, axes);
    }

    static Value squeeze(Graph g, Value x, long[] axes) {
        return g.op(TfArray.SQUEEZE, x)
                .set(ArrayAttrs.SQUEEZE_DIMS, Arrays.stream(axes).boxed().toList())
                .value();
    }

    private static Value transpose(Invocation op) {
        Value x = conjugated(op);
        Argument order = op.get("axes", "perm");
        long[] axes = order.axes(x);
        return op.graph()
                .transpose(
                        x,
                        order.isNone()
                                ? Arrays.stream(axes)
                                        .map(axis -> x.rank() - 1 - axis)
                                        .toArray()
                                : axes);
    }

    static Value swap(Graph g, Value x, long one, long other) {
        int a = x.shape().axis(one);
        int b = x.shape().axis(other);
        long[] order = LongStream.range(0, x.rank()).toArray();
        order[a] = b;
        order[b] = a;
        return a == b ? x : g.transpose(x, order);
    }

    private static Value move(Invocation op) {
        Value x = op.x();
        long[] from = op.get("source").axes(x);
        long[] to = op.get("destination").axes(x);
        if (from.length != to.length) throw Refusal.invalid("its source and destination differ in length");
        long[] order = new long[x.rank()];
        Arrays.fill(order, -1);
        for (int i = 0; i < from.length; i++) order[(int) to[i]] = from[i];
        long[] rest = LongStream.range(0, x.rank())
                .filter(axis -> Arrays.stream(from).noneMatch(moved -> moved == axis))
                .toArray();
        for (int i = 0, next = 0; i < order.length && next < rest.length; i++)
            if (order[i] < 0) order[i] = rest[next++];
        return op.graph().transpose(x, order);
    }

    static Value reverse(Graph g, Value x, long... axes) {
        return g.call(TfArray.REVERSE_V2, x, Tensor.ints(axes));
    }

    private static Value roll(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        Value shift = op.get("shift").vector();
        if (!op.get("axis").isNone())
            return g.call(
                    TfCompositeArray.ROLL, x, shift, Tensor.ints(op.get("axis").axes(x)));
        return g.reshape(g.call(TfCompositeArray.ROLL, g.reshape(x, -1), shift, Tensor.ints(0)), sizes(g, x));
    }

    private static Value append(Invocation op) {
        Graph g = op.graph();
        List<Value> parts = op.promoted(List.of(op.first(), op.get(1, "x2")));
        if (op.get("axis").isNone())
            parts = parts.stream().map(part -> g.reshape(part, -1)).toList();
        return g.concat(parts, op.get("axis").integer(0));
    }

    /** A list holds the places of the cuts for Keras, and the sizes of the parts for TensorFlow. */
    private static List<Value> split(Invocation op) {
        op.ignore("num");
        Graph g = op.graph();
        Value x = op.x();
        int axis = op.get("axis").axis(x, 0);
        Argument parts = op.get("indices_or_sections", "num_or_size_splits");
        if (parts.indices().rank() == 0)
            return g.op(TfArray.SPLIT, Graph.index(axis), x)
                    .types(several(parts.integer(), x))
                    .values();
        if (!op.isKerasOp())
            return g.op(TfArray.SPLIT_V, x, parts.indices(), Graph.index(axis)).values();
        long[] cuts = parts.integers();
        long[] sizes = new long[cuts.length + 1];
        for (int i = 0; i < cuts.length; i++) {
            sizes[i] = cuts[i] - (i == 0 ? 0 : cuts[i - 1]);
            if (sizes[i] < 0) throw parts.unsupported();
        }
        sizes[cuts.length] = -1;
        return g.op(TfArray.SPLIT_V, x, Tensor.ints(sizes), Graph.index(axis)).values();
    }

    private static List<Value> unstack(Invocation op) {
        Value x = op.x();
        int axis = op.get("axis").axis(x, 0);
        return op.graph()
                .op(TfArray.UNPACK, x)
                .set(ArrayAttrs.AXIS, axis)
                .types(several(op.get("num").integer(x.shape().dim(axis)), x))
                .values();
    }

    private static List<TensorType> several(long count, Value like) {
        if (count < 1 || count > MAX_PARTS)
            throw Refusal.invalid("its number of parts must be known, and from 1 to " + MAX_PARTS);
        return Collections.nCopies((int) count, TensorType.unranked(like.dtype()));
    }

    /** NumPy lines the counts up with the last axes. */
    private static Value tile(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        Value counts = op.get("repeats", "multiples").vector();
        for (long n = counts.shape().dim(0); n >= 0 && n < x.rank(); n++)
            counts = g.concat(List.of(Tensor.ints(1), counts), 0);
        while (x.rank() < counts.shape().dim(0)) x = g.expand(x, 0);
        return g.call(TfArray.TILE, x, counts);
    }

    private static Value repeat(Invocation op) {
        Graph g = op.graph();
        Value x = op.get("axis").isNone() ? g.reshape(op.x(), -1) : op.x();
        int axis = op.get("axis").axis(x, 0);
        Argument repeats = op.get("repeats");
        if (repeats.indices().shape().size() != 1) return repeatEach(g, x, axis, repeats);
        Value count = g.reshape(repeats.indices());
        List<Input> counts = new ArrayList<>(Collections.nCopies(x.rank(), Graph.index(1)));
        if (x.shape().dim(axis) == 1) {
            counts.set(axis, count);
            return g.call(TfArray.TILE, x, g.stack(counts, 0));
        }
        counts.add(axis + 1, count);
        List<Input> sizes = sizes(g, x);
        sizes.set(axis, g.mul(sizes.get(axis), count));
        return g.reshape(g.call(TfArray.TILE, g.expand(x, axis + 1), g.stack(counts, 0)), sizes);
    }

    private static Value repeatEach(Graph g, Value x, int axis, Argument repeats) {
        long[] counts = repeats.integers();
        if (Arrays.stream(counts).anyMatch(count -> count < 0 || count > MAX_PARTS)
                || Arrays.stream(counts).sum() > MAX_PARTS) throw repeats.unsupported();
        long[] sources = LongStream.range(0, counts.length)
                .flatMap(i -> LongStream.range(0, counts[(int) i]).map(_ -> i))
                .toArray();
        return g.call(TfArray.GATHER_V2, x, Tensor.ints(sources), Graph.index(axis));
    }

    private static Value pad(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        Value widths =
                g.call(TfArray.BROADCAST_TO, op.get("pad_width", "paddings").indices(), Tensor.ints(x.rank(), 2));
        Argument value = op.get(1, "constant_values");
        Argument mode = op.get("mode");
        Draft mirror = g.op(TfArray.MIRROR_PAD, x, widths);
        return switch (mode.string("constant").toLowerCase(Locale.ROOT)) {
            case "constant" ->
                value.isNone() || (value.isNumber() && value.number(0) == 0)
                        ? g.call(TfArray.PAD, x, widths)
                        : g.call(TfArray.PAD_V2, x, widths, value.tensor(x.dtype()));
            case "reflect" ->
                mirror.set(ArrayAttrs.MODE, ArrayAttrs.Mirror.REFLECT).value();
            case "symmetric" ->
                mirror.set(ArrayAttrs.MODE, ArrayAttrs.Mirror.SYMMETRIC).value();
            default -> throw mode.unsupported();
        };
    }
}
