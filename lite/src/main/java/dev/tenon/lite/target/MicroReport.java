package dev.tenon.lite.target;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What an app must set up to run a model under tflite-micro.
 *
 * @param resolverCalls the methods of {@code MicroMutableOpResolver} to call, sorted; an op with no kernel has none
 * @param tensorBytes the planned size of the computed tensors
 * @param overheadBytes an allowance for state and for the runtime's records, which depend on the port
 */
public record MicroReport(List<String> resolverCalls, long tensorBytes, long overheadBytes) {
    private static final int PER_MODEL = 1024;
    private static final int PER_OPERATOR = 160;
    private static final int PER_TENSOR = 16;

    /** A multiplier and a shift. */
    private static final int PER_CHANNEL = 8;

    public static MicroReport of(IrModule module) {
        Set<String> calls = new TreeSet<>();
        long overhead = PER_MODEL;
        for (Operation op : module.walk()) {
            overhead += (long) PER_TENSOR * op.resultCount() + persistentBytes(op);
            if (Operators.isOperator(op) && MicroKernels.has(op.def()))
                calls.add(MicroKernels.resolverMethod(op.def()));
            if (Tfl.isDetection(op)) calls.add("AddDetectionPostprocess");
        }
        long tensors = 0;
        for (Func function : module.functions()) {
            if (function.hasBody()) tensors = Math.max(tensors, ArenaPlan.bytes(function.body()));
        }
        return new MicroReport(List.copyOf(calls), tensors, overhead);
    }

    private static long persistentBytes(Operation op) {
        return switch (op.def().shortName()) {
            case "pseudo_state" -> ArenaPlan.sizeOf(op.result());
            case "assign_variable" -> PER_OPERATOR + ArenaPlan.sizeOf(op.operand(1));
            case "batch_matmul" -> PER_OPERATOR + ArenaPlan.sizeOf(op.operand(0)) + ArenaPlan.sizeOf(op.operand(1));
            case "conv_2d", "depthwise_conv_2d", "transpose_conv", "fully_connected" ->
                PER_OPERATOR + PER_CHANNEL * scaleCount(op.operand(1));
            default -> Operators.isOperator(op) ? PER_OPERATOR : 0;
        };
    }

    private static long scaleCount(Value weights) {
        return weights.element() instanceof QuantizedType type ? type.scales().size() : 0;
    }

    /** An estimate of the arena's size, in whole kibibytes. */
    public long arenaBytes() {
        return Math.ceilDiv(tensorBytes + overheadBytes, 1024) * 1024;
    }

    /** The C++ to paste into the app. */
    @Override
    public String toString() {
        StringBuilder text =
                new StringBuilder("tflite::MicroMutableOpResolver<" + resolverCalls.size() + "> resolver;\n");
        for (String call : resolverCalls) text.append("resolver.").append(call).append("();\n");
        return text + "// An estimate, with " + tensorBytes + " bytes of tensors. Check it with arena_used_bytes().\n"
                + "alignas(16) static uint8_t arena[" + arenaBytes() / 1024 + " * 1024];\n";
    }
}
