package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.ListOp;
import dev.tenon.tensorflow.ops.ListOp.Role;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a list whose elements differ in their first size by two tensors: all rows in the order of their writing,
 * and for each element a span, which is its first row and its number of rows.
 */
final class RaggedLists {
    private static final TensorType SPANS = TensorType.unranked(DType.I32);
    private static final Tensor SPAN_DIMS = Tensor.ints(2);

    /** The spans that go with each value of the list, which itself comes to stand for the rows. */
    private final Map<Value, Value> spans = new HashMap<>();

    private final ListFamily family;
    private final TensorType row;

    private RaggedLists(ListFamily family, TensorType row) {
        this.family = family;
        this.row = row;
    }

    /** Says whether the list was of this kind. */
    static boolean replace(ListFamily family) {
        TensorType row = rowType(family);
        if (row != null) new RaggedLists(family, row).replace();
        return row != null;
    }

    private static @Nullable TensorType rowType(ListFamily family) {
        TensorType row = null;
        for (Operation op : family.ops) {
            ListOp def = (ListOp) op.def();
            if (!isFollowed(op, def)) return null;
            if (def.role() != Role.SET && def.role() != Role.PUSH && def.role() != Role.SPLIT) continue;
            Value written = def.argument(op, def.role() == Role.SET ? 1 : 0);
            if (written.rank() < 1 || !(written.element() instanceof DType dtype) || dtype == DType.STRING) return null;
            TensorType seen = written.tensorType().with(written.shape().remove(0));
            // TensorFlow fails to join elements whose rows differ, but it reads them one by one.
            if (!seen.shape().isStatic() && (family.has(Role.GET, Role.POP) || !family.has(Role.CONCAT))) return null;
            row = row == null ? seen : row.merge(seen);
            if (row == null) return null;
        }
        return row;
    }

    /** An unset element has no rows here, so TensorFlow must have no way to give it any. */
    private static boolean isFollowed(Operation op, ListOp def) {
        Value dims = def.elementShape(op);
        Shape declared = ListFamily.declared(op);
        if ((dims != null && dims.constant() == null) || (declared.rank() > 0 && declared.dim(0) != Shape.UNKNOWN))
            return false;
        return switch (def.role()) {
            case RESERVE, EMPTY, SET, PUSH, POP, GET, LENGTH -> true;
            case CONCAT -> op.operandCount() < 3 || op.operand(2).shape().size() == 0;
            case SPLIT -> !def.isArray() || ListStep.isFresh(op.operand(def.listOperand()));
            default -> false;
        };
    }

    private void replace() {
        Map<Operation, List<Integer>> carriers = new LinkedHashMap<>();
        for (Value value : family.values) {
            value.setType(TensorType.unranked(row.element()));
            Operation producer = value.producer();
            if (producer != null && Regions.isControlFlow(producer))
                carriers.computeIfAbsent(producer, _ -> new ArrayList<>()).add(value.index());
        }
        List<Runnable> links = new ArrayList<>();
        carriers.forEach((op, indices) -> carrySpans(op, indices, links));
        boolean dynamic = family.isDynamicArray();
        List<List<Value>> replacements = new ArrayList<>();
        for (Operation op : family.ops)
            replacements.add(new Step(op, (ListOp) op.def(), new Builder(Tf.CONST, op), row, dynamic, spans).emit());
        links.forEach(Runnable::run);
        for (int i = family.ops.size() - 1; i >= 0; i--) family.ops.get(i).replaceWith(replacements.get(i));
    }

    /** Makes a branch or loop carry spans too. The links fill in the new operands, once all spans exist. */
    private void carrySpans(Operation op, List<Integer> indices, List<Runnable> links) {
        boolean loop = op.is(TfControl.WHILE_REGION);
        List<Type> types = new ArrayList<>(Operation.typesOf(op.results()));
        types.addAll(Collections.nCopies(indices.size(), SPANS));
        List<Block> blocks = List.of(op.body(0), op.body(1));
        List<Value> results = Regions.insert(new Builder(Tf.CONST, op), op.def(), op.operands(), types, blocks);
        int next = op.resultCount();
        op.replaceWith(results.subList(0, next));
        Operation before = loop
                ? Objects.requireNonNull(results.getFirst().producer())
                : blocks.getFirst().terminator();
        for (int index : indices) {
            spans.put(results.get(index), results.get(next++));
            if (loop) for (Block block : blocks) spans.put(block.argument(index), block.addArgument(SPANS));
            for (Operation giver : List.of(before, blocks.getLast().terminator()))
                links.add(() -> appendSpans(giver, index));
        }
    }

    private void appendSpans(Operation giver, int index) {
        List<Value> operands = new ArrayList<>(giver.operands());
        operands.add(Objects.requireNonNull(spans.get(giver.operand(index))));
        giver.setOperands(operands);
    }

    /** The replacement of one op. It records the spans of the list that the op gives. */
    private record Step(Operation op, ListOp def, Builder b, TensorType row, boolean dynamic, Map<Value, Value> spans)
            implements Rows {
        List<Value> emit() {
            return switch (def.role()) {
                case RESERVE -> unset(def.argument(op, 0));
                case EMPTY -> unset(int32(0));
                case PUSH -> gives(appended(def.argument(op, 0)), join(oldSpans(), spanOf(def.argument(op, 0))));
                case SET -> set(def.argument(op, 0), def.argument(op, 1));
                case SPLIT -> split();
                case GET -> List.of(get(scalar(def.argument(op, 0))));
                case POP -> pop();
                case LENGTH -> List.of(length(oldSpans()));
                case CONCAT -> concat();
                default -> throw new IllegalStateException("a ragged list cannot follow " + op.name());
            };
        }

        private List<Value> gives(Value rows, Value newSpans) {
            spans.put(op.results().getLast(), newSpans);
            return Collections.nCopies(op.resultCount(), rows);
        }

        private List<Value> unset(Input length) {
            Tensor dims =
                    Tensor.ints(Arrays.stream(row.shape().dims()).map(Math::abs).toArray());
            return gives(zeros(int32(0), dims, row.dtype()), zeros(length, SPAN_DIMS, DType.I32));
        }

        private List<Value> set(Value index, Value item) {
            Value old = oldSpans();
            if (dynamic || op.get(ListOp.RESIZES))
                old = grown(old, b.call(TfMath.ADD_V2, scalar(index), int32(1)), SPAN_DIMS);
            return gives(
                    appended(item),
                    b.call(TfControl.DYNAMIC_UPDATE_SLICE, old, spanOf(item), prepend(index, Tensor.ints(0))));
        }

        private List<Value> split() {
            Value sizes =
                    b.op(TfMath.CAST, ListFamily.sizesOf(op)).element(DType.I32).value();
            Value starts = b.call(TfMath.SUB, b.call(TfMath.CUMSUM, sizes, int32(0)), sizes);
            return gives(def.argument(op, 0), b.call(TfArray.CONCAT_V2, asColumn(starts), asColumn(sizes), int32(1)));
        }

        private Value get(Value index) {
            Value span = gather(oldSpans(), index);
            return gather(
                    rows(), b.call(TfMath.ADD_V2, range(int32(0), gather(span, int32(1))), gather(span, int32(0))));
        }

        private List<Value> pop() {
            Value last = b.call(TfMath.SUB, length(oldSpans()), int32(1));
            spans.put(op.result(0), gather(oldSpans(), range(int32(0), last)));
            return List.of(rows(), get(last));
        }

        /** Lays the positions of each element's rows out as a line of a matrix, and keeps those within its span. */
        private List<Value> concat() {
            Value starts = b.call(TfArray.GATHER_V2, oldSpans(), int32(0), int32(1));
            Value sizes = b.call(TfArray.GATHER_V2, oldSpans(), int32(1), int32(1));
            Value steps = range(int32(0), b.call(TfMath.MAXIMUM, b.call(TfMath.MAX, sizes, int32(0)), int32(0)));
            Value positions = flat(b.call(TfMath.ADD_V2, asColumn(starts), steps));
            Value within = flat(b.call(TfMath.LESS, steps, asColumn(sizes)));
            Value kept = flat(b.op(TfArray.WHERE, within).element(DType.I64).value());
            return List.of(
                    gather(rows(), gather(positions, kept)),
                    b.op(TfMath.CAST, sizes).element(DType.I64).value());
        }

        private Value appended(Value item) {
            if (row.shape().isStatic()) return join(rows(), item);
            Value dims = b.call(
                    TfArray.SLICE,
                    shape(item),
                    Tensor.ints(1),
                    Tensor.ints(row.shape().rank()));
            return join(b.call(TfArray.RESHAPE, rows(), prepend(length(rows()), dims)), item);
        }

        private Value spanOf(Value item) {
            return asRow(prepend(length(rows()), vector(length(item))));
        }

        private Value asColumn(Value vector) {
            return b.call(TfArray.EXPAND_DIMS, vector, int32(1));
        }

        private Value flat(Value value) {
            return b.call(TfArray.RESHAPE, value, Tensor.ints(-1));
        }

        private Value rows() {
            return op.operand(def.listOperand());
        }

        private Value oldSpans() {
            return Objects.requireNonNull(spans.get(rows()));
        }
    }
}
