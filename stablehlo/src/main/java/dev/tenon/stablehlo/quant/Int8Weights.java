package dev.tenon.stablehlo.quant;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Use;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores the f32 weights of products and the tables of gathers as int8. The ops still compute on floats. */
public final class Int8Weights implements Pass {
    private final long leastSize;

    public Int8Weights(long leastSize) {
        this.leastSize = leastSize;
    }

    @Override
    public String name() {
        return "stablehlo-quantize-weight-int8";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        for (Operation op : module.walk()) {
            Tensor weights = op.has(Trait.CONSTANT) ? op.get(OpDef.VALUE) : null;
            if (weights == null || weights.type().element() != DType.F32 || weights.size() < Math.max(leastSize, 1))
                continue;
            List<Integer> axes = op.result().uses().stream()
                    .flatMap(use -> Stream.ofNullable(axisFor(use)))
                    .distinct()
                    .toList();
            if (axes.isEmpty()) continue;
            Tensor steps = SymmetricWeights.of(weights, axes.size() == 1 ? axes.getFirst() : QuantizedType.PER_TENSOR);
            if (steps == null) continue;
            QuantMath b = new QuantMath(op);
            op.replaceWith(List.of(b.emit(HloMath.UNIFORM_DEQUANTIZE, DType.F32, b.constant(steps))));
        }
    }

    /** The axis along which the scales should vary, or null if the operand is no weights. */
    private static @Nullable Integer axisFor(Use use) {
        Operation op = use.user();
        if (use.value().rank() < 2) return null;
        if (op.is(HloArray.GATHER)) {
            List<Integer> indexed = op.get(HloAttrs.GATHER_AXES).indexed();
            return indexed.size() == 1 ? indexed.getFirst() : QuantizedType.PER_TENSOR;
        }
        if (!QuantizedOps.PRODUCTS.contains(op.def())) return null;
        if (use.index() == 0) return op.has(HloAttrs.CONV_AXES) ? null : QuantizedType.PER_TENSOR;
        List<Integer> channels = QuantizedOps.channelAxes(op);
        return channels.isEmpty() ? QuantizedType.PER_TENSOR : channels.getLast();
    }
}
