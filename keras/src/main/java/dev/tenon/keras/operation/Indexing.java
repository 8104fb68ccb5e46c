package dev.tenon.keras.operation;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Graph;
import dev.tenon.keras.layer.Nest;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Subscripts, slices and gathers. */
final class Indexing {
    static final List<Row> ROWS = List.of(
            Row.of("GetItem __operators__.getitem", Indexing::subscript),
            Row.of("strided_slice", Indexing::stridedSlice),
            Row.of(
                    "Slice slice",
                    op -> op.graph()
                            .call(
                                    TfArray.SLICE,
                                    op.x(),
                                    op.get(1, "start_indices", "begin").vector(),
                                    op.get(2, "shape", "size").vector())),
            Row.of("Take", Indexing::take),
            Row.of("TakeAlongAxis", Indexing::takeAlongAxis),
            Row.of("gather nn.embedding_lookup", Indexing::gather),
            Row.of("gather_nd", Indexing::gatherNd),
            Row.of(
                    "boolean_mask",
                    op -> select(
                            op.graph(),
                            op.x(),
                            op.get("mask").tensor(DType.BOOL),
                            op.get("axis").axis(op.x(), 0))),
            Row.of("Tril", op -> triangle(op, TfMath.LESS_EQUAL)),
            Row.of("Triu", op -> triangle(op, TfMath.GREATER_EQUAL)),
            Row.of(
                    "linalg.band_part",
                    op -> op.graph()
                            .call(
                                    TfCompositeArray.MATRIX_BAND_PART,
                                    op.x(),
                                    op.get("num_lower").indices(),
                                    op.get("num_upper").indices())),
            Row.of("Diff", Indexing::differences));

    private static final List<Attr<Integer>> MASKS = List.of(
            ArrayAttrs.BEGIN_MASK,
            ArrayAttrs.END_MASK,
            ArrayAttrs.ELLIPSIS_MASK,
            ArrayAttrs.NEW_AXIS_MASK,
            ArrayAttrs.SHRINK_AXIS_MASK);

    private Indexing() {}

    private static Value subscript(Invocation op) {
        Graph g = op.graph();
        Argument key = op.get(1, "key", "slice_spec");
        if (key.nest() instanceof Nest.Masked && key.dtype() == DType.BOOL) return select(g, op.x(), key.tensor(), 0);
        List<Argument> items = key.items();
        if (items.isEmpty()) return op.x();
        if (items.size() >= Integer.SIZE) throw key.unsupported();
        List<Input> begin = new ArrayList<>(Collections.nCopies(items.size(), Graph.index(0)));
        List<Input> end = new ArrayList<>(begin);
        List<Input> strides = new ArrayList<>(Collections.nCopies(items.size(), Graph.index(1)));
        Map<Attr<Integer>, Integer> masks = new HashMap<>();
        for (int i = 0; i < items.size(); i++) {
            Argument item = items.get(i);
            Argument range = item.isOfClass("__slice__") ? item.field("config") : item;
            if (item.isNone()) masks.merge(ArrayAttrs.NEW_AXIS_MASK, 1 << i, Integer::sum);
            else if (item.isOfClass("__ellipsis__")) masks.merge(ArrayAttrs.ELLIPSIS_MASK, 1 << i, Integer::sum);
            else if (range.has("start")) {
                if (range.field("start").isNone()) masks.merge(ArrayAttrs.BEGIN_MASK, 1 << i, Integer::sum);
                else begin.set(i, position(range.field("start")));
                if (range.field("stop").isNone()) masks.merge(ArrayAttrs.END_MASK, 1 << i, Integer::sum);
                else end.set(i, position(range.field("stop")));
                if (!range.field("step").isNone()) strides.set(i, position(range.field("step")));
            } else {
                masks.merge(ArrayAttrs.SHRINK_AXIS_MASK, 1 << i, Integer::sum);
                begin.set(i, position(item));
                end.set(i, g.add(begin.get(i), Graph.index(1)));
            }
        }
        Draft slice = g.op(TfArray.STRIDED_SLICE, op.x(), g.stack(begin, 0), g.stack(end, 0), g.stack(strides, 0));
        for (Attr<Integer> mask : MASKS) slice.set(mask, masks.getOrDefault(mask, 0));
        return slice.value();
    }

    /** Exporters write the largest 64-bit integer for "to the end". */
    private static Input position(Argument index) {
        if (index.json().isInteger())
            return Graph.index(Math.clamp(index.integer(), -Integer.MAX_VALUE, Integer.MAX_VALUE));
        if (!index.dtype().isInteger() || index.indices().rank() != 0)
            throw Refusal.unsupported("a subscript must be one integer, a slice, None or an ellipsis");
        return index.indices();
    }

    private static Value stridedSlice(Invocation op) {
        Graph g = op.graph();
        Value begin = op.get("begin").indices();
        Value strides = op.get("strides").isNone()
                ? g.call(TfMath.ONES_LIKE, begin)
                : op.get("strides").indices();
        Draft slice = g.op(TfArray.STRIDED_SLICE, op.x(), begin, op.get("end").indices(), strides);
        for (Attr<Integer> mask : MASKS)
            slice.set(mask, (int) op.get(mask.name()).integer(0));
        return slice.value();
    }

    /** The slices of {@code x} that a mask of its axes from {@code axis} on marks. */
    private static Value select(Graph g, Value x, Value mask, int axis) {
        if (mask.rank() < 1 || axis + mask.rank() > x.rank()) throw Refusal.invalid("its mask does not fit its tensor");
        if (mask.rank() > 1) {
            List<Input> sizes = Rearranging.sizes(g, x);
            sizes.subList(axis, axis + mask.rank()).clear();
            sizes.add(axis, Graph.index(-1));
            x = g.reshape(x, sizes);
        }
        Value marked = g.squeeze(g.call(TfArray.WHERE, g.reshape(mask, -1)), 1);
        return g.call(TfArray.GATHER_V2, x, marked, Graph.index(axis));
    }

    /** NumPy counts negative indices from the end. */
    private static Value fromStart(Invocation op, Value x, int axis) {
        Graph g = op.graph();
        Value indices = op.get(1, "indices").indices();
        Tensor known = indices.constant();
        if (known != null && Arrays.stream(known.longs()).allMatch(index -> index >= 0)) return indices;
        return g.where(g.call(TfMath.LESS, indices, Graph.index(0)), g.add(indices, g.size(x, axis)), indices);
    }

    private static Value take(Invocation op) {
        Value x = op.get("axis").isNone() ? op.graph().reshape(op.x(), -1) : op.x();
        int axis = op.get("axis").axis(x, 0);
        return op.graph().call(TfArray.GATHER_V2, x, fromStart(op, x, axis), Graph.index(axis));
    }

    /** The other axes broadcast, and are then the batch of a gather. */
    private static Value takeAlongAxis(Invocation op) {
        if (op.get("axis").isNone()) return take(op);
        Graph g = op.graph();
        int axis = op.get("axis").axis(op.x(), 0);
        Value x = Rearranging.swap(g, op.x(), axis, -1);
        Value indices = Rearranging.swap(g, fromStart(op, x, -1), axis, -1);
        if (indices.rank() != x.rank()) throw Refusal.invalid("its indices must have the rank of its tensor");
        Value rows = g.op(TfArray.GATHER_V2, spread(g, x, indices), spread(g, indices, x), Graph.index(x.rank() - 1))
                .set(ArrayAttrs.BATCH_DIMS, x.rank() - 1)
                .value();
        return Rearranging.swap(g, rows, axis, -1);
    }

    /** Repeats the leading axes of size 1 to their sizes in {@code other}. */
    private static Value spread(Graph g, Value x, Value other) {
        List<Input> counts = new ArrayList<>(Collections.nCopies(x.rank(), Graph.index(1)));
        for (int i = 0; i < x.rank() - 1; i++) if (x.shape().dim(i) == 1) counts.set(i, g.size(other, i));
        Value all = g.stack(counts, 0);
        Tensor known = all.constant();
        return known != null && known.isAll(1) ? x : g.call(TfArray.TILE, x, all);
    }

    private static Value gather(Invocation op) {
        op.ignore("validate_indices", "partition_strategy");
        Value x = op.x();
        Value indices = op.get("indices", "ids").tensor();
        int batch = (int) op.get("batch_dims").integer(0);
        if (batch < 0) batch += indices.rank();
        return op.graph()
                .op(TfArray.GATHER_V2, x, indices, Graph.index(op.get("axis").axis(x, batch)))
                .set(ArrayAttrs.BATCH_DIMS, batch)
                .value();
    }

    private static Value gatherNd(Invocation op) {
        op.requireOff("batch_dims");
        Argument policy = op.get("bad_indices_policy");
        if (policy.string("").equals("IGNORE")) throw policy.unsupported();
        return op.graph().call(TfArray.GATHER_ND, op.x(), op.get("indices").tensor());
    }

    /** Keeps the elements whose diagonal compares so with the k-th. */
    private static Value triangle(Invocation op, OpDef comparison) {
        Graph g = op.graph();
        Value x = op.x();
        Value diagonals = g.sub(Generators.count(g, g.size(x, -1)), g.expand(Generators.count(g, g.size(x, -2)), 1));
        return g.where(g.call(comparison, diagonals, op.get("k").tensor(DType.I32, 0)), x, Graph.scalar(0, x));
    }

    private static Value differences(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        if (op.get("n").integer(1) != 1) throw op.get("n").unsupported();
        int axis = op.get("axis").axis(x, -1);
        return g.call(
                x.dtype() == DType.BOOL ? TfMath.NOT_EQUAL : TfMath.SUB,
                trim(g, x, axis, 1, 0),
                trim(g, x, axis, 0, 1));
    }

    /** Drops some elements from both ends of an axis. */
    private static Value trim(Graph g, Value x, int axis, long first, long last) {
        long[] begin = new long[axis + 1];
        long[] end = new long[axis + 1];
        long[] strides = new long[axis + 1];
        begin[axis] = first;
        end[axis] = -last;
        Arrays.fill(strides, 1);
        return g.op(TfArray.STRIDED_SLICE, x, Tensor.ints(begin), Tensor.ints(end), Tensor.ints(strides))
                .set(ArrayAttrs.END_MASK, (1 << (last == 0 ? axis + 1 : axis)) - 1)
                .value();
    }
}
