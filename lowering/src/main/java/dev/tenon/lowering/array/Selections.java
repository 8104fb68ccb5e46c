package dev.tenon.lowering.array;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Searching;
import dev.tenon.kernels.Slicing;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.tensorflow.ops.TfControl;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Finds the tensors that may well be empty, so that only they pay for the ways round kernels that mishandle that. */
public final class Selections {
    /** Bounds the search for what decides a tensor's size. */
    private static final int MAX_VALUES = 64;

    private Selections() {}

    /** Whether the data decide a size, as with the boxes that a detector keeps. */
    public static boolean isSelection(Value x) {
        if (x.shape().isStatic()) return false;
        Deque<Value> open = new ArrayDeque<>(List.of(x));
        for (int seen = 0; seen < MAX_VALUES && !open.isEmpty(); seen++) {
            Value value = open.remove();
            Operation op = value.producer();
            if (op != null && !value.shape().isStatic() && selects(op)) return true;
            for (Value source : op == null ? initial(value) : op.operands()) if (carriesSize(source)) open.add(source);
        }
        return false;
    }

    /** Whether an axis is of a selection, or of a slice such as all steps but the first. */
    public static boolean mayBeEmpty(Value x, int axis) {
        Operation op = x.producer();
        return x.shape().dim(axis) == Shape.UNKNOWN && ((op != null && isSlice(op)) || isSelection(x));
    }

    private static boolean selects(Operation op) {
        return op.def().semantics() == Searching.WHERE
                || (isSlice(op) && op.operand(0).shape().isStatic());
    }

    private static boolean isSlice(Operation op) {
        return op.def().semantics() instanceof Slicing;
    }

    /** What an argument starts as, if it is a loop's. */
    private static List<Value> initial(Value argument) {
        Operation parent = argument.block().parent();
        if (parent == null || !(parent.is(TfControl.WHILE_REGION) || parent.is(TflControl.WHILE))) return List.of();
        return List.of(parent.operand(argument.index()));
    }

    /** A tensor of unknown size, or integers that may be the measure of one. */
    private static boolean carriesSize(Value value) {
        if (!(value.type() instanceof TensorType type)) return false;
        return !type.shape().isStatic()
                || (value.element() == DType.I32 && value.rank() <= 1 && value.constant() == null);
    }
}
