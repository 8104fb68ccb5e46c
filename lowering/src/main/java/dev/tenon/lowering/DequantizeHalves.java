package dev.tenon.lowering;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflQuantization;

/**
 * Widens float16 values with DEQUANTIZE in a model whose inputs can be resized. To resize, the interpreter undoes its
 * delegates, and then takes a float16 operand away from any other operator.
 */
final class DequantizeHalves implements Pass {
    @Override
    public String name() {
        return "tfl-dequantize-halves";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        if (module.entryPoints().stream()
                .flatMap(function -> function.arguments().stream())
                .allMatch(input -> input.shape().isStatic())) return;
        for (Operation op : module.walk()) {
            if (!isWidening(op) || !op.operand(0).uses().stream().map(Use::user).allMatch(DequantizeHalves::isWidening))
                continue;
            Value wide = op.result();
            Builder builder = new Builder(Tfl.CONST, op);
            wide.replaceAllUsesWith(builder.op(TflQuantization.DEQUANTIZE, op.operand(0))
                    .type(wide.type())
                    .value());
            op.erase();
        }
    }

    private static boolean isWidening(Operation op) {
        return op.is(TflMath.CAST)
                && op.operand(0).element() == DType.F16
                && op.result().element() == DType.F32;
    }
}
