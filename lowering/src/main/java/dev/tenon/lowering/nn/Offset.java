package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One element of an integer tensor, as a known amount plus an element that is known only at run time, if any. */
record Offset(@Nullable Value source, int index, long amount) {
    /** Padding arithmetic is a handful of ops on a handful of elements; anything larger is left unknown. */
    private static final int MOST_STEPS = 32;

    private static final int MOST_ELEMENTS = 64;

    /** How much larger an element of {@code a} is than the same one of {@code b} in every run, if that can be shown. */
    static OptionalLong difference(Value a, Value b, int index) {
        Offset first = new Offset(a, index, 0).traced();
        Offset second = new Offset(b, index, 0).traced();
        boolean related = first.source == second.source && first.index == second.index;
        return related ? OptionalLong.of(first.amount - second.amount) : OptionalLong.empty();
    }

    private Offset traced() {
        Offset known = this;
        for (int step = 0; step < MOST_STEPS; step++) {
            Offset earlier = known.stepBack();
            if (earlier == null) break;
            known = earlier;
        }
        return known;
    }

    private @Nullable Offset stepBack() {
        if (source == null || !isSmall(source)) return null;
        long[] constant = source.constantInts();
        if (constant != null) return new Offset(null, 0, amount + constant[index]);
        Operation op = source.producer();
        if (op == null) return null;
        if (op.is(TfMath.ADD_V2) || op.is(TfMath.ADD)) {
            for (int side = 0; side < 2; side++) {
                long[] added = op.operand(side).constantInts();
                Value other = op.operand(1 - side);
                if (added != null
                        && other.shape().equals(source.shape())
                        && (added.length == 1 || added.length == other.shape().size())) {
                    return new Offset(other, index, amount + added[index % added.length]);
                }
            }
        }
        return switch (op.def().semantics().flow()) {
            case MOVES_FIRST -> throughMove(op, source, 1);
            case MOVES_ALL_BUT_LAST -> throughMove(op, source, op.operandCount() - 1);
            case MOVES_ALL -> throughMove(op, source, op.operandCount());
            default -> null;
        };
    }

    /** Runs the op on numbered elements, to see which one ends up here. */
    private @Nullable Offset throughMove(Operation op, Value result, int moved) {
        List<Input> operands = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) {
            Value operand = op.operand(i);
            Tensor constant = operand.constant();
            if (i < moved && isSmall(operand)) {
                long first = (i + 1L) * MOST_ELEMENTS;
                operands.add(Tensor.ofLongs(
                        operand.dtype(),
                        operand.shape(),
                        LongStream.range(first, first + operand.shape().size()).toArray()));
            } else if (i >= moved && constant != null) {
                operands.add(constant);
            } else {
                return null;
            }
        }
        Inference numbered = Inference.of(op.def(), op.attributes(), operands, Operation.typesOf(op.results()));
        if (!op.def().semantics().canEvaluate(numbered)) return null;
        int number = (int) Folding.evaluate(numbered).get(result.index()).longs()[index];
        return number < MOST_ELEMENTS
                ? null
                : new Offset(op.operand(number / MOST_ELEMENTS - 1), number % MOST_ELEMENTS, amount);
    }

    private static boolean isSmall(Value x) {
        return (x.element() == DType.I32 || x.element() == DType.I64)
                && x.shape().isStatic()
                && x.shape().size() <= MOST_ELEMENTS;
    }
}
