package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.tensorflow.ops.ListOp;
import dev.tenon.tensorflow.ops.ListOp.Role;
import dev.tenon.tensorflow.ops.Tf;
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
 * Replaces each list of a fixed length, whose elements share a shape, by one tensor with a row for each element. Where a
 * size is unknown until an element is written, the tensor starts as zeros of size 1, which the first write broadcasts.
 */
final class ListsToTensors implements Pass {
    @Override
    public String name() {
        return "tf-lists-to-tensors";
    }

    /** What is written to one list is often read from another, so the shapes of some show only when others are gone. */
    @Override
    public void run(IrModule module, PassContext context) {
        Rewrite infer = new Rewrite(name(), Tf.CONST, BranchRules.RULES);
        if (ListFamily.closedIn(module).isEmpty()) return;
        do {
            infer.run(module, context);
            new MergeCommonOps().run(module, context); // so that two equal lengths are one value
        } while (replaceSome(ListFamily.closedIn(module)));
        RemoveDeadValues.in(module);
    }

    private static boolean replaceSome(List<ListFamily> families) {
        boolean replaced = false;
        for (ListFamily family : families) {
            TensorType element = family.elementType();
            if (element != null && (element.shape().isStatic() || !family.has(Role.SET)))
                replaced |= replace(family, element);
        }
        for (ListFamily family : families) {
            if (replaced) break;
            TensorType element = family.elementType();
            replaced = element != null && replace(family, element);
        }
        return replaced;
    }

    private static boolean replace(ListFamily family, TensorType element) {
        if (!fits(family, element)) return false;
        for (Value value : family.values) value.setType(TensorType.unranked(element.element()));
        // Last first, so that an op still sees which ops made its list and its indices.
        for (Operation op : family.ops.reversed()) {
            Value result = new Step(op, (ListOp) op.def(), new Builder(Tf.CONST, op), element).emit();
            op.replaceWith(Collections.nCopies(op.resultCount(), result));
        }
        return true;
    }

    private static boolean fits(ListFamily family, TensorType element) {
        if (!element.shape().isRanked() || (element.element() == DType.STRING && family.has(Role.RESERVE)))
            return false;
        for (Operation op : family.ops) {
            ListOp def = (ListOp) op.def();
            if (def.role() == Role.SCATTER && !isFresh(op.operand(def.listOperand()))) return false;
        }
        // Only the first write settles an unknown size, so an element that is read before it would lack that size.
        boolean startsUnsized = !element.shape().isStatic() && family.has(Role.RESERVE) && !family.has(Role.SCATTER);
        if (startsUnsized && (family.has(Role.GET) || !family.has(Role.SET))) return false;
        // Elements need share a shape only if they are joined.
        return family.has(Role.STACK)
                || family.has(Role.GATHER)
                || family.ops.stream().noneMatch(ListsToTensors::writesUnknownShape);
    }

    private static boolean writesUnknownShape(Operation op) {
        return op.def() instanceof ListOp def
                && def.role() == Role.SET
                && !def.argument(op, 1).shape().isStatic();
    }

    private static boolean isFresh(Value list) {
        return list.producer() != null && list.producer().def() instanceof ListOp def && def.role() == Role.RESERVE;
    }

    /** The replacement of one op. */
    private record Step(Operation op, ListOp def, Builder b, TensorType element) {
        Value emit() {
            return switch (def.role()) {
                case RESERVE -> zeros();
                case UNSTACK -> argument(0);
                case GET -> gather(scalar(argument(0)));
                case SET -> set();
                case GATHER -> picksAll(argument(0)) ? list() : gather(argument(0));
                case SCATTER -> scatter();
                case STACK -> list();
                case LENGTH -> b.call(TfArray.GATHER_V2, shape(list()), int32(0), int32(0));
            };
        }

        private Value zeros() {
            Input dims = Tensor.ints(
                    Arrays.stream(element.shape().dims()).map(Math::abs).toArray());
            Value described = def.elementShape(op);
            if (described != null
                    && described.rank() == 1
                    && described.constant() == null
                    && !element.shape().isStatic()) {
                dims = b.call(
                        TfMath.ABS,
                        b.op(TfMath.CAST, described).element(DType.I32).value());
            }
            return b.call(TfArray.FILL, prepend(argument(0), dims), Tensor.scalar(element.dtype(), 0));
        }

        private Value gather(Value indices) {
            return b.call(TfArray.GATHER_V2, list(), indices, int32(0));
        }

        /** Whether the indices are {@code range(length)} of this list, which is how a TensorArray is stacked. */
        private boolean picksAll(Value indices) {
            Value limit = limitOf(indices);
            Operation length = limit == null ? null : limit.producer();
            return length != null
                    && length.def() instanceof ListOp other
                    && other.role() == Role.LENGTH
                    && length.operand(other.listOperand()) == list();
        }

        private Value set() {
            Value item = argument(1);
            Value list = list();
            if (!element.shape().isStatic()) {
                Value length = b.call(TfArray.SLICE, shape(list), Tensor.ints(0), Tensor.ints(1));
                list = b.call(TfArray.BROADCAST_TO, list, prepend(length, shape(item)));
            }
            Value start =
                    prepend(argument(0), Tensor.ints(new long[element.shape().rank()]));
            return b.call(TfControl.DYNAMIC_UPDATE_SLICE, list, b.call(TfArray.EXPAND_DIMS, item, int32(0)), start);
        }

        /** Into a list that is still empty. */
        private Value scatter() {
            Operation reserve = Objects.requireNonNull(list().producer());
            Value length = ((ListOp) reserve.def()).argument(reserve, 0);
            Value rows = argument(1);
            if (isRange(argument(0), length)) return rows;
            Value dims = b.call(
                    TfArray.SLICE,
                    shape(rows),
                    Tensor.ints(1),
                    Tensor.ints(element.shape().rank()));
            return b.call(
                    TfArray.SCATTER_ND,
                    b.call(TfArray.EXPAND_DIMS, argument(0), int32(1)),
                    rows,
                    prepend(length, dims));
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

        private Value scalar(Value index) {
            return index.rank() == 0 ? index : b.call(TfArray.RESHAPE, index, Tensor.ints());
        }

        private Value shape(Value value) {
            return b.op(TfArray.SHAPE, value).element(DType.I32).value();
        }

        private Value prepend(Value first, Input rest) {
            return b.call(TfArray.CONCAT_V2, b.call(TfArray.RESHAPE, first, Tensor.ints(1)), rest, int32(0));
        }

        private static Tensor int32(int value) {
            return Tensor.scalar(DType.I32, value);
        }
    }
}
