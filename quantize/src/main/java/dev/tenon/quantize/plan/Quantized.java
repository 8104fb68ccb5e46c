package dev.tenon.quantize.plan;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.lite.target.Operators;
import org.jspecify.annotations.Nullable;

/** Tells how a module is quantized already. */
public final class Quantized {
    private Quantized() {}

    /** In words, or null for a float module. A float op may well round its input or result to mimic integers. */
    public static @Nullable String how(IrModule module) {
        String weights = null;
        for (Operation op : module.walk()) {
            if (!Operators.isOperator(op) || op.is(TflQuantization.QUANTIZE)) continue;
            for (Value result : op.results()) {
                if (isQuantized(result) && !op.is(TflQuantization.DENSIFY))
                    return "it computes in " + Settings.spell(result.dtype());
            }
            for (Value operand : op.operands()) {
                if (operand.constant() == null && operand.producer(TflQuantization.DENSIFY) == null) continue;
                if (isQuantized(operand)) weights = "its weights are integers";
                else if (weights == null && op.is(TflQuantization.DEQUANTIZE) && operand.element() == DType.F16)
                    weights = "its weights are float16";
            }
        }
        return weights;
    }

    private static boolean isQuantized(Value value) {
        return value.type() instanceof TensorType && value.element() instanceof QuantizedType;
    }
}
