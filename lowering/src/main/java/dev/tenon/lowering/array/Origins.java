package dev.tenon.lowering.array;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Measure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Traces each element of a small integer tensor back through the ops that only moved it. */
final class Origins {
    private static final int MAX_ELEMENTS = 64;

    /** Bounds the work and the stack of one question. */
    private static final int MAX_OPS = 32;

    /** An element of {@code source}, and the earliest scalar that holds just this element, if there is one. */
    record Origin(Value source, int index, @Nullable Value scalar) {
        /** Whether the element is the size of axis {@link #index} of {@code x}. */
        boolean measures(Value x) {
            Operation op = source.producer();
            return op != null && op.def().semantics() == Measure.SHAPE && op.operand(0) == x;
        }
    }

    private int opsLeft = MAX_OPS;

    private Origins() {}

    /** One origin for each element; null for a value that cannot be a shape or a part of one. */
    static @Nullable List<Origin> of(Value value) {
        return isSmall(value) ? new Origins().trace(value) : null;
    }

    private static boolean isSmall(Value value) {
        return (value.element() == DType.I32 || value.element() == DType.I64)
                && value.shape().isStatic()
                && value.shape().size() <= MAX_ELEMENTS;
    }

    private List<Origin> trace(Value value) {
        Operation op = value.producer();
        List<Origin> moved = op == null || opsLeft-- <= 0 ? null : moved(op, value.index());
        List<Origin> origins = new ArrayList<>();
        for (int i = 0; i < value.shape().size(); i++) {
            Origin origin = moved == null ? new Origin(value, i, null) : moved.get(i);
            boolean firstScalar = value.rank() == 0 && origin.scalar == null;
            origins.add(firstScalar ? new Origin(origin.source, origin.index, value) : origin);
        }
        return origins;
    }

    /** Runs the op on the numbers of its operands' elements. */
    private @Nullable List<Origin> moved(Operation op, int result) {
        Semantics semantics = op.def().semantics();
        int dataOperands = switch (semantics.flow()) {
            case MOVES_FIRST -> 1;
            case MOVES_ALL_BUT_LAST -> op.operandCount() - 1;
            case MOVES_ALL -> op.operandCount();
            default -> 0;
        };
        if (dataOperands == 0) return null;
        List<Origin> all = new ArrayList<>();
        List<Tensor> operands = new ArrayList<>();
        for (Value operand : op.operands()) {
            Tensor standIn = operand.constant();
            if (operands.size() < dataOperands) {
                if (!isSmall(operand)) return null;
                long[] numbers = LongStream.range(
                                all.size(), all.size() + operand.shape().size())
                        .toArray();
                standIn = Tensor.ofLongs(operand.dtype(), operand.shape(), numbers);
                all.addAll(trace(operand));
            }
            if (standIn == null) return null;
            operands.add(standIn);
        }
        Inference call = Inference.of(op.def(), op.attributes(), operands, Operation.typesOf(op.results()));
        if (!semantics.canEvaluate(call)) return null;
        List<Origin> origins = new ArrayList<>();
        for (long number : semantics.evaluate(call).get(result).longs()) origins.add(all.get((int) number));
        return origins;
    }
}
