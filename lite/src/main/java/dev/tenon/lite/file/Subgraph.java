package dev.tenon.lite.file;

import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function or region as the file has it: numbered tensors, and operators over those numbers. */
record Subgraph(
        String name,
        TfliteFile.@Nullable Entry signature,
        List<Entry> tensors,
        List<Integer> inputs,
        List<Integer> outputs,
        List<Operator> operators) {

    /** The number that stands for an optional operand that is left out. */
    static final int NO_TENSOR = -1;

    /** One tensor. */
    record Entry(FileTensor tensor, int buffer) {}

    /** {@code subgraphs} are the indices that the op's regions got. One with an {@code origin} is written like it. */
    record Operator(
            Operation op,
            @Nullable FileOperator origin,
            List<Integer> inputs,
            List<Integer> outputs,
            List<Integer> intermediates,
            List<Integer> subgraphs) {
        TflOp def() {
            return (TflOp) op.def();
        }

        FileOperator.Code code() {
            if (origin != null) return origin.code();
            String custom = op.is(Tfl.CUSTOM) ? op.get(Tfl.CUSTOM_CODE) : "";
            return new FileOperator.Code(def().code(), Math.max(def().version(op), op.get(Tfl.VERSION)), custom);
        }
    }
}
