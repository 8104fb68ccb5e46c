package dev.tenon.lowering.quant;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Builder;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfQuantized;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives {@code qint} values the plain integer type. Ops that need the former get it through casts. */
public final class ConvertTfQuantTypes implements Pass {
    @Override
    public String name() {
        return "convert-tf-quant-types";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Set<Value> kept = new HashSet<>();
        for (Operation op : module.walk()) {
            if (op.is(TfQuantized.CONST)) op.replaceWith(List.of(constant(op)));
            else if (needsQints(op)) surround(op, kept);
        }
        for (Value value : QuantTypes.values(module))
            if (TfQuantized.isQint(value) && !kept.contains(value)) value.setType(plain(value));
    }

    /** It has the old type for now, which says to its users what to cast to. */
    private static Value constant(Operation op) {
        Value constant = new Builder(Tf.CONST, op).constant(op.get(OpDef.VALUE));
        constant.setType(op.result().type());
        return constant;
    }

    /** Of an op without a declaration, it is not known whether it takes integers. */
    private static boolean needsQints(Operation op) {
        return TfQuantized.UNIFORM.contains(op.def())
                || op.is(TfQuantized.DEQUANTIZE_RANGE)
                || op.def().summary().isEmpty();
    }

    private static void surround(Operation op, Set<Value> kept) {
        for (int i = 0; i < op.operandCount(); i++) {
            if (!TfQuantized.isQint(op.operand(i))) continue;
            op.setOperand(i, cast(op.operand(i), op, op));
            kept.add(op.operand(i));
        }
        for (Value result : op.results()) {
            if (!TfQuantized.isQint(result)) continue;
            List<Use> uses = result.uses();
            Value integers = cast(result, op, op.next());
            for (Use use : uses) use.set(integers);
            kept.add(result);
        }
    }

    private static Value cast(Value x, Operation user, @Nullable Operation before) {
        Operation cast = new Operation(TfMath.CAST, user.location(), List.of(x), List.of(x.type()), Attributes.EMPTY);
        return user.block().insert(cast, before).result();
    }

    static TensorType plain(Value value) {
        return value.tensorType().with(TfQuantized.stored(value.element()));
    }
}
