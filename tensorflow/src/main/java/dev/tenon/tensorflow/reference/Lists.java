package dev.tenon.tensorflow.reference;

import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.ListOp;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The ops on lists of tensors. A TensorList is a value and is copied when it changes; a TensorArray changes in place. */
final class Lists {
    /** Orders the ops on a TensorArray, and carries nothing. */
    private static final Tensor FLOW = Tensor.scalar(DType.F32, 0);

    private final List<@Nullable Tensor> items;
    private final boolean grows;
    private Shape elementShape;

    private Lists(List<@Nullable Tensor> items, boolean grows, Shape elementShape) {
        this.items = new ArrayList<>(items);
        this.grows = grows;
        this.elementShape = elementShape;
    }

    static List<?> apply(ListOp def, Call call) {
        Operation op = call.op();
        Lists list = subject(def, call);
        switch (def.role()) {
            case GET -> {
                return List.of(list.get(argument(def, call, 0).asLong(), def, call));
            }
            case GATHER -> {
                return List.of(list.stack(argument(def, call, 0).longs(), def, call));
            }
            case STACK -> {
                return List.of(list.stack(LongStream.range(0, list.items.size()).toArray(), def, call));
            }
            case CONCAT -> {
                return list.concat(def, call);
            }
            case LENGTH -> {
                return List.of(Tensor.scalar(DType.I32, list.items.size()));
            }
            case ELEMENT_SHAPE -> {
                Shape shape = list.elementShape;
                return List.of(Elements.cast(
                        shape.isRanked() ? Tensor.ints(shape.dims()) : Tensor.scalar(DType.I32, -1),
                        call.resultType(0)));
            }
            case POP -> {
                Tensor last = list.get(list.items.size() - 1, def, call);
                list.items.removeLast();
                return List.of(list, last);
            }
            case RESERVE, RESIZE -> list.resize(argument(def, call, 0).asLong());
            case PUSH -> list.items.add(argument(def, call, 0));
            case SET ->
                list.set(argument(def, call, 0).asLong(), argument(def, call, 1), list.grows || op.get(ListOp.RESIZES));
            case UNSTACK -> {
                Tensor rows = argument(def, call, 0);
                list.scatter(LongStream.range(0, rows.shape().dim(0)).toArray(), rows, true);
            }
            case SCATTER ->
                list.scatter(argument(def, call, 0).longs(), argument(def, call, 1), list.grows || !def.isArray());
            case PLACE -> {
                if (op.operandCount() > 3) list.resize(Math.max(call.tensor(3).asLong(), 0));
                list.scatter(argument(def, call, 1).longs(), argument(def, call, 0), true);
            }
            case SPLIT -> list.split(argument(def, call, 0), call.longs(2));
            case EMPTY -> {}
        }
        if (!def.isArray()) return List.of(list);
        return op.resultCount() == 2 ? List.of(list, FLOW) : List.of(FLOW);
    }

    /** The list that the op may change: a new one, a copy, or a TensorArray itself. */
    private static Lists subject(ListOp def, Call call) {
        if (def.listOperand() < 0) return new Lists(List.of(), call.get(ListOp.DYNAMIC_SIZE), statedShape(def, call));
        Lists list = call.handle(0, Lists.class);
        boolean inPlace = def.isArray() || def.listResult(call.op()) == null;
        return inPlace ? list : new Lists(list.items, false, list.elementShape);
    }

    private static Tensor argument(ListOp def, Call call, int index) {
        return call.tensor(call.op().operands().indexOf(def.argument(call.op(), index)));
    }

    private static Shape statedShape(ListOp def, Call call) {
        Value operand = def.elementShape(call.op());
        if (operand == null) return call.get(ListOp.ELEMENT_SHAPE);
        Tensor dims = call.tensor(call.op().operands().indexOf(operand));
        return dims.rank() == 0 ? Shape.UNRANKED : Shape.of(dims.longs());
    }

    private void resize(long length) {
        if (length < 0 || length > Integer.MAX_VALUE)
            throw new InvalidOpException("a list cannot have " + length + " elements");
        while (items.size() > length) items.removeLast();
        while (items.size() < length) items.add(null);
    }

    private void set(long index, Tensor item, boolean mayGrow) {
        if (mayGrow && index >= items.size()) resize(index + 1);
        items.set(Elements.checkIndex(index, items.size()), item);
    }

    private void scatter(long[] indices, Tensor rows, boolean mayGrow) {
        for (int i = 0; i < indices.length; i++) set(indices[i], Elements.row(rows, i), mayGrow);
        if (items.isEmpty()) elementShape = elementShape.merge(rows.shape().remove(0));
    }

    private void split(Tensor whole, long[] lengths) {
        long start = 0;
        for (int i = 0; i < lengths.length; start += lengths[i++]) {
            set(
                    i,
                    Elements.rows(
                            whole,
                            Tensor.ints(
                                    LongStream.range(start, start + lengths[i]).toArray())),
                    true);
        }
    }

    private Tensor get(long index, ListOp def, Call call) {
        Tensor item = items.get(Elements.checkIndex(index, items.size()));
        return item != null ? item : unset(def, call);
    }

    /** An element that was never set is zeros, of the shape that was stated or that the others have. */
    private Tensor unset(ListOp def, Call call) {
        Shape shape = elementShape.merge(statedShape(def, call));
        for (int i = 0; i < items.size() && !shape.isStatic(); i++) {
            Tensor other = items.get(i);
            if (other != null) shape = shape.merge(other.shape());
        }
        call.require(shape.isStatic(), "an element that was never set is read, and its shape is not known");
        return Elements.zeros(call.resultType(def.role() == ListOp.Role.POP ? 1 : 0), shape);
    }

    private Tensor stack(long[] indices, ListOp def, Call call) {
        if (indices.length == 0)
            return Elements.zeros(call.resultType(0), unset(def, call).shape().insert(0, 0));
        List<Tensor> rows = new ArrayList<>();
        for (long index : indices) {
            Tensor item = get(index, def, call);
            rows.add(item.reshape(item.shape().insert(0, 1)));
        }
        return Elements.concat(rows);
    }

    private List<Tensor> concat(ListOp def, Call call) {
        List<Tensor> parts = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) parts.add(get(i, def, call));
        long[] lengths = parts.stream().mapToLong(part -> part.shape().dim(0)).toArray();
        Tensor joined = parts.isEmpty()
                ? Elements.zeros(
                        call.resultType(0),
                        elementShape.merge(statedShape(def, call)).withDim(0, 0))
                : Elements.concat(parts);
        return List.of(joined, Tensor.ofLongs(DType.I64, Shape.of(lengths.length), lengths));
    }
}
