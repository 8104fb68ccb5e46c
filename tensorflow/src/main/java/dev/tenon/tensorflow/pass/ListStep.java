package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.ListOp;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The replacement of one list op, where the list is a tensor with a row for each element.
 *
 * @param dynamic whether the list is a TensorArray that grows when it is written past its end
 */
record ListStep(Operation op, ListOp def, Builder b, TensorType element, boolean dynamic) implements Rows {
    /** A value for each result. A TensorArray's handle is unused by now, and gets the list too. */
    List<Value> emit() {
        return switch (def.role()) {
            case RESERVE -> all(unset(argument(0)));
            case EMPTY -> all(unset(int32(0)));
            case UNSTACK -> all(argument(0));
            case PLACE -> all(place());
            case SPLIT -> all(split());
            case GET -> all(gather(described(list()), scalar(argument(0))));
            case SET -> all(set());
            case GATHER ->
                all(picksAll(argument(0), list()) ? described(list()) : gather(described(list()), argument(0)));
            case SCATTER -> all(scatter());
            case STACK -> all(described(list()));
            case LENGTH -> all(length(list()));
            case PUSH -> all(push());
            case POP -> pop();
            case RESIZE -> all(resize());
            case CONCAT -> concat();
            case ELEMENT_SHAPE -> throw new IllegalStateException("the element shape is answered beforehand");
        };
    }

    private List<Value> all(Value result) {
        return Collections.nCopies(op.resultCount(), result);
    }

    private Value unset(Input length) {
        Value told = toldDims();
        Input dims = told != null
                ? b.call(TfMath.ABS, told)
                : Tensor.ints(
                        Arrays.stream(element.shape().dims()).map(Math::abs).toArray());
        return zeros(length, dims);
    }

    /** The element shape that the op is given at run time, if that can add to what is known. */
    private @Nullable Value toldDims() {
        Value dims = def.elementShape(op);
        if (dims == null
                || dims.rank() != 1
                || dims.constant() != null
                || element.shape().isStatic()) return null;
        return b.op(TfMath.CAST, dims).element(DType.I32).value();
    }

    /** A list that nothing was written to yet takes its unknown sizes from the op that reads it. */
    private Value described(Value list) {
        Value told = toldDims();
        return told == null
                ? list
                : sized(list, b.call(TfMath.SELECT_V2, b.call(TfMath.LESS, told, int32(0)), rowDims(list), told));
    }

    private Value sized(Value list, Value dims) {
        return element.shape().isStatic() ? list : b.call(TfArray.BROADCAST_TO, list, prepend(length(list), dims));
    }

    /** Whether the indices are {@code range(length)} of the list, which is how a TensorArray is stacked. */
    static boolean picksAll(Value indices, Value list) {
        Value limit = limitOf(indices);
        Operation length = limit == null ? null : limit.producer();
        return length != null
                && length.def() instanceof ListOp other
                && other.role() == ListOp.Role.LENGTH
                && length.operand(other.listOperand()) == list;
    }

    private Value set() {
        Value index = argument(0);
        Value item = argument(1);
        Value list = sized(list(), shape(item));
        if (dynamic || op.get(ListOp.RESIZES)) list = grown(list, b.call(TfMath.ADD_V2, scalar(index), int32(1)));
        // Strings differ in length, so none can be replaced where it lies.
        if (element.element() == DType.STRING) return overwritten(list, vector(index), asRow(item), false);
        Value start = prepend(index, Tensor.ints(new long[element.shape().rank()]));
        return b.call(TfControl.DYNAMIC_UPDATE_SLICE, list, asRow(item), start);
    }

    private Value push() {
        return join(sized(list(), shape(argument(0))), asRow(argument(0)));
    }

    private List<Value> pop() {
        Value list = described(list());
        Value last = b.call(TfMath.SUB, length(list), int32(1));
        return List.of(first(list, last), gather(list, last));
    }

    private Value resize() {
        return first(grown(list(), argument(0)), argument(0));
    }

    private List<Value> concat() {
        Value list = described(list());
        Value count = length(list);
        Value size = gather(shape(list), int32(1));
        Value joined = b.call(TfArray.RESHAPE, list, prepend(b.call(TfMath.MUL, count, size), dimsFrom(2, list)));
        Value sizes = b.call(
                TfArray.FILL,
                vector(count),
                b.op(TfMath.CAST, size).element(DType.I64).value());
        return List.of(joined, sizes);
    }

    private Value split() {
        Value whole = argument(0);
        Value rest = b.call(
                TfArray.SLICE,
                shape(whole),
                Tensor.ints(1),
                Tensor.ints(element.shape().rank() - 1));
        Tensor pieces = Tensor.ints(ListFamily.sizesOf(op).shape().size(), ListFamily.pieceSize(op));
        return b.call(TfArray.RESHAPE, whole, join(pieces, rest));
    }

    private Value place() {
        Value length = op.operandCount() > 3 ? b.call(TfMath.MAXIMUM, op.operand(3), int32(0)) : b.constant(int32(0));
        return overwritten(zeros(length, rowDims(argument(0))), argument(1), argument(0), true);
    }

    private Value scatter() {
        Value indices = argument(0);
        Value rows = argument(1);
        if (isFresh(list()) && coversReserved(indices, Objects.requireNonNull(list().producer()))) return rows;
        return overwritten(sized(list(), rowDims(rows)), indices, rows, dynamic || !def.isArray());
    }

    /** Each element is picked from the old ones followed by the rows. The highest position wins, as the last write does. */
    private Value overwritten(Value list, Value indices, Value rows, boolean grows) {
        if (grows) list = grown(list, b.call(TfMath.ADD_V2, b.call(TfMath.MAX, indices, int32(0)), int32(1)));
        Value length = length(list);
        Value positions = range(length, b.call(TfMath.ADD_V2, length, length(rows)));
        Value written = b.call(TfMath.UNSORTED_SEGMENT_MAX, positions, indices, length);
        return gather(join(list, rows), b.call(TfMath.MAXIMUM, written, range(int32(0), length)));
    }

    private Value grown(Value list, Value least) {
        return grown(list, least, rowDims(list));
    }

    private Value first(Value list, Value count) {
        return gather(list, range(int32(0), count));
    }

    static boolean isFresh(Value list) {
        return list.producer() != null
                && list.producer().def() instanceof ListOp def
                && def.role() == ListOp.Role.RESERVE;
    }

    /** Whether the op reserves a list, and the indices are all of its positions in order. */
    static boolean coversReserved(Value indices, Operation maker) {
        ListOp def = (ListOp) maker.def();
        return def.role() == ListOp.Role.RESERVE && isRange(indices, def.argument(maker, 0));
    }

    private static boolean isRange(Value indices, Value length) {
        long[] known = indices.constantInts();
        Tensor count = length.constant();
        if (known == null || count == null) return limitOf(indices) == length;
        return known.length == count.asLong()
                && Arrays.equals(known, LongStream.range(0, known.length).toArray());
    }

    /** The n of indices that are {@code range(0, n, 1)}. */
    private static @Nullable Value limitOf(Value indices) {
        Operation range = indices.producer(TfArray.RANGE);
        boolean plain = range != null
                && Arrays.equals(range.operand(0).constantInts(), new long[] {0})
                && Arrays.equals(range.operand(2).constantInts(), new long[] {1});
        return plain ? Objects.requireNonNull(range).operand(1) : null;
    }

    private Value list() {
        return op.operand(def.listOperand());
    }

    private Value argument(int index) {
        return def.argument(op, index);
    }

    private Value zeros(Input length, Input dims) {
        return zeros(length, dims, element.dtype());
    }

    private Value rowDims(Value list) {
        return element.shape().isStatic()
                ? b.constant(Tensor.ints(element.shape().dims()))
                : dimsFrom(1, list);
    }

    private Value dimsFrom(int axis, Value list) {
        return b.call(
                TfArray.SLICE,
                shape(list),
                Tensor.ints(axis),
                Tensor.ints(element.shape().rank() + 1 - axis));
    }
}
