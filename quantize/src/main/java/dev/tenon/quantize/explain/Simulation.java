package dev.tenon.quantize.explain;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflQuantization;
import java.util.ArrayList;
import java.util.List;

/**
 * Has the float kernels, which are faster and already compiled, do the sums of integer convolutions and dense layers. A
 * result then differs by a step at most, as it does between the interpreter's own kernels. All other ops stay integer.
 */
final class Simulation {
    private Simulation() {}

    /** The module is left as it is. */
    static IrModule of(IrModule quantized) {
        IrModule module = quantized.copy();
        for (Operation op : module.walk()) {
            if (Linear.OPS.contains(op.def()) && op.result().element() instanceof QuantizedType) computeInFloat(op);
        }
        return module;
    }

    private static void computeInFloat(Operation op) {
        Value bias = Linear.biasOf(op);
        if (bias != null && bias.constant() == null) return;
        Builder builder = new Builder(Tfl.CONST, op);
        List<Input> operands = new ArrayList<>();
        for (Value operand : op.operands()) {
            Tensor constant = operand.constant();
            if (operand.isNone() || !(operand.element() instanceof QuantizedType type)) operands.add(operand);
            else if (operand.equals(bias) && constant != null) operands.add(realBias(constant, type));
            else
                operands.add(
                        builder.op(TflQuantization.DEQUANTIZE, operand).build().result());
        }
        Value reals = builder.op(op.def(), operands)
                .attributes(op.attributes())
                .element(DType.F32)
                .build()
                .result();
        op.replaceWith(builder.op(TflQuantization.QUANTIZE, reals)
                .type(op.result().type())
                .build()
                .results());
    }

    /** No {@code dequantize} takes integers this wide. */
    private static Tensor realBias(Tensor bias, QuantizedType type) {
        double[] values = bias.doubles();
        for (int i = 0; i < values.length; i++)
            values[i] *= type.scales().get(i % type.scales().size());
        return Tensor.ofDoubles(DType.F32, bias.shape(), values);
    }
}
