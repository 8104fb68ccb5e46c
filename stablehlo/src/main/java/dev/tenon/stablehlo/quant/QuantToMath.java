package dev.tenon.stablehlo.quant;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.TupleType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadOps;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.List;

/**
 * Replaces each quantized type by the integers that store it. Products of 8-bit operands and sums of equal steps are
 * computed in integers, moves and comparisons stay as they are, and the rest goes through floats.
 */
public final class QuantToMath implements Pass {
    /** Leaves plain ops that compute as the specification defines quantized ones, for the reference evaluator. */
    public static Pipeline asSpecified() {
        return Pipeline.of(new QuantizedOpsToQdq(), new QuantToMath());
    }

    @Override
    public String name() {
        return "stablehlo-legalize-quant-to-math";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        if (QuantTypes.values(module).stream()
                .allMatch(value -> stored(value.type()).equals(value.type()))) return;
        for (Operation op : module.walk()) {
            QuantizedOps.promoteOperands(op);
            if (!QuantizedOps.computes(op)) continue;
            QuantizedType sum = QuantTypes.of(op.result()) == null ? null : QuantizedOps.sumType(op);
            if (sum != null) multiply(op, sum);
            else if (QuantizedOps.addsWholeSteps(op)) add(op);
            else QuantizedOps.computeOnFloats(op);
        }
        for (Operation op : module.walk()) if (QuantizedOps.recodes(op)) recode(op);
        for (Operation op : module.walk()) if (QuantTypes.areOn(op)) forgetScales(op);
        for (Value value : QuantTypes.values(module)) value.setType(stored(value.type()));
        for (Operation op : module.walk()) {
            if (op.is(HloMath.BITCAST_CONVERT)
                    && op.operand(0).type().equals(op.result().type())) op.replaceWith(op.operands());
        }
        new RemoveDeadOps().run(module, context);
    }

    /** The zero points go first, so that a convolution pads with what stands for zero. */
    private static void multiply(Operation op, QuantizedType sum) {
        QuantMath b = new QuantMath(op);
        List<Value> operands = op.operands();
        for (int i = 0; i < 2; i++) operands.set(i, steps(b, op.operand(i), DType.I32));
        Type type = op.result().tensorType().with(DType.I32);
        Value steps = b.insert(new Operation(op.def(), op.location(), operands, List.of(type), op.attributes()))
                .result();
        QuantizedType result = QuantTypes.get(op.result());
        replace(b, op, QuantTypes.haveSameSteps(sum, result) ? b.store(steps, result) : rescale(b, steps, sum, result));
    }

    private static Value rescale(QuantMath b, Value steps, QuantizedType from, QuantizedType to) {
        Value reals =
                b.perScale(HloMath.MULTIPLY, b.convert(steps, QuantTypes.computedIn(to)), from.scales(), from.axis());
        return b.quantize(reals, to);
    }

    private static void add(Operation op) {
        QuantMath b = new QuantMath(op);
        DType wide = op.result().dtype().bytes() < Integer.BYTES ? DType.I32 : DType.I64;
        Value sum = b.emit(op.def(), steps(b, op.operand(0), wide), steps(b, op.operand(1), wide));
        replace(b, op, b.store(sum, QuantTypes.get(op.result())));
    }

    private static void recode(Operation op) {
        QuantMath b = new QuantMath(op);
        QuantizedType from = QuantTypes.of(op.operand(0)), to = QuantTypes.of(op.result());
        Value reals = from == null ? op.operand(0) : b.dequantize(stored(b, op.operand(0)), from);
        if (to == null) op.replaceWith(List.of(reals));
        else replace(b, op, b.quantize(reals, to));
    }

    private static void forgetScales(Operation op) {
        if (op.has(Trait.CONSTANT))
            op.set(OpDef.VALUE, QuantTypes.as(op.result().dtype(), op.get(OpDef.VALUE)));
        // It said that the numbers are floats.
        if (op.is(HloMath.COMPARE)) op.setAttributes(op.attributes().without(HloAttrs.COMPARE_TYPE.name()));
    }

    private static Value steps(QuantMath b, Value quantized, DType wide) {
        return b.steps(stored(b, quantized), QuantTypes.get(quantized), wide);
    }

    /** The bitcasts keep the types right for the ops that are yet to be replaced, and go at the end. */
    private static Value stored(QuantMath b, Value quantized) {
        return b.emit(HloMath.BITCAST_CONVERT, quantized.dtype(), quantized);
    }

    private static void replace(QuantMath b, Operation op, Value stored) {
        op.replaceWith(List.of(b.emit(HloMath.BITCAST_CONVERT, op.result().element(), stored)));
    }

    private static Type stored(Type type) {
        if (type instanceof TupleType(List<Type> elements))
            return new TupleType(elements.stream().map(QuantToMath::stored).toList());
        return type instanceof TensorType tensor && tensor.element() instanceof QuantizedType quantized
                ? tensor.with(quantized.storage())
                : type;
    }
}
