package dev.tenon.lite.file;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Signature;
import dev.tenon.ir.TensorType;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function or region as the file has it: numbered tensors, and operators over those numbers. */
record Subgraph(
        String name,
        @Nullable Signature signature,
        List<Entry> tensors,
        List<Integer> inputs,
        List<Integer> outputs,
        List<Operator> operators) {

    /** The number that stands for an optional operand that is left out. */
    static final int NO_TENSOR = -1;

    /** One tensor. */
    record Entry(String name, TensorType type, int buffer, boolean isVariable) {}

    /** {@code subgraphs} are the indices that the op's regions got. */
    record Operator(Operation op, List<Integer> inputs, List<Integer> outputs, List<Integer> subgraphs) {
        /** Empty for a builtin. */
        String customCode() {
            return op.is(Tfl.CUSTOM) ? op.get(Tfl.CUSTOM_CODE) : "";
        }

        TflOp def() {
            return (TflOp) op.def();
        }
    }
}
