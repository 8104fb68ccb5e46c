package dev.tenon.lowering;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.file.CustomOptions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.tensorflow.io.SingleNode;
import dev.tenon.tensorflow.ops.Tf;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Replaces each Flex operator by builtins, if its TensorFlow op converts to some and has no state. */
final class LiftFlexOps implements Pass {
    @Override
    public String name() {
        return "tfl-lift-flex";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        for (Operation op : module.walk()) {
            if (!op.is(Tfl.CUSTOM) || !op.get(Tfl.CUSTOM_CODE).startsWith("Flex")) continue;
            Func lowered = lower(op, context);
            if (lowered == null) continue;
            for (Operation each : lowered.body().walk()) each.setLocation(op.location());
            op.replaceWith(new Builder(Tfl.CONST, op).inline(lowered.body(), op.operands()));
        }
    }

    /** A function of builtins from the op's operands to its results; null if there is none. */
    private static @Nullable Func lower(Operation op, PassContext outer) {
        byte[] node = CustomOptions.nodeOfFlexOp(op.get(Tfl.CUSTOM_OPTION));
        if (node == null || op.resultCount() == 0 || !arePlain(op.operands()) || !arePlain(op.results())) return null;
        try {
            PassContext context = new PassContext(outer.disabledRules(), false);
            IrModule module = SingleNode.importModule(node, op.operands(), op.resultCount(), context);
            Func function = module.entryPoints().getFirst();
            for (Value argument : function.arguments()) {
                Tensor constant = op.operand(argument.index()).constant();
                if (constant == null) continue;
                Builder start = new Builder(
                        Tf.CONST, Objects.requireNonNull(function.body().first()));
                argument.replaceAllUsesWith(start.constant(constant));
            }
            TfToTflite.pipeline().run(module, context);
            function = module.entryPoints().getFirst();
            if (!canReplace(function, op)) return null;
            for (String warning : context.warnings()) outer.warn(warning);
            return function;
        } catch (Diagnostic | InvalidOpException refused) {
            return null;
        }
    }

    private static boolean arePlain(List<Value> values) {
        return values.stream().allMatch(value -> !value.isNone() && value.element() instanceof DType);
    }

    private static boolean canReplace(Func function, Operation op) {
        for (Operation each : function.body().walk())
            if (each.hasEffects() || each.has(Trait.READS_STATE)) return false;
        List<Value> results = function.results();
        for (Value result : op.results()) {
            if (results.get(result.index()).tensorType().merge(result.tensorType()) == null) return false;
        }
        return true;
    }
}
