package dev.tenon.lowering;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflQuantization;
import java.util.ArrayList;
import java.util.List;

/**
 * Widens float16 values with DEQUANTIZE in a model whose inputs can be resized. To resize, the interpreter undoes its
 * delegates, and then takes a float16 operand away from any other operator.
 */
final class DequantizeHalves implements Pass {
    private static final List<OpDef> READERS = List.of(
            TflArray.RESHAPE, TflArray.SQUEEZE, TflArray.EXPAND_DIMS, TflArray.SHAPE, TflArray.GATHER, TflMath.CAST);

    @Override
    public String name() {
        return "tfl-dequantize-halves";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        if (module.entryPoints().stream()
                .flatMap(function -> function.arguments().stream())
                .allMatch(input -> input.shape().isStatic())) return;
        for (Operation op : module.walk()) if (canWiden(op)) widen(op);
        for (Operation op : module.walk()) {
            if (!isWidening(op)
                    || !op.operand(0).uses().stream()
                            .map(Use::user)
                            .allMatch(user -> isWidening(user) || user.has(Trait.TERMINATOR))) continue;
            Value wide = op.result();
            Builder builder = new Builder(Tfl.CONST, op);
            wide.replaceAllUsesWith(builder.op(TflQuantization.DEQUANTIZE, op.operand(0))
                    .type(wide.type())
                    .value());
            op.erase();
        }
    }

    /** These give the same result on float32, which holds each float16 exactly. */
    private static boolean canWiden(Operation op) {
        return READERS.contains(op.def()) && op.operand(0).element() == DType.F16 && !isWidening(op);
    }

    private static void widen(Operation op) {
        Builder builder = new Builder(Tfl.CONST, op);
        List<Value> operands = new ArrayList<>(op.operands());
        operands.set(0, cast(builder, op.operand(0), DType.F32));
        TensorType type = op.result().tensorType();
        boolean isHalf = type.element() == DType.F16;
        Value result = builder.op(op.def(), operands)
                .attributes(op.attributes())
                .type(isHalf ? type.with(DType.F32) : type)
                .value();
        op.result().replaceAllUsesWith(isHalf ? cast(builder, result, DType.F16) : result);
        op.erase();
    }

    private static Value cast(Builder builder, Value x, DType to) {
        return builder.op(TflMath.CAST, x).type(x.tensorType().with(to)).value();
    }

    private static boolean isWidening(Operation op) {
        return op.is(TflMath.CAST)
                && op.operand(0).element() == DType.F16
                && op.result().element() == DType.F32;
    }
}
