package dev.tenon.lowering;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.lowering.control.ControlRules;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a module of {@code tfl} ops that came as text, and readies it for the writer. Its operators stay as they are. */
public final class TflToTflite implements Pass {
    private static final int MOST_REPORTED = 25;

    @Override
    public String name() {
        return "tfl-prepare-text";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        List<Diagnostic.Detail> refused = new ArrayList<>();
        for (Func function : module.functions()) {
            for (Operation op : function.op().walk()) {
                String why = refusal(op);
                if (why != null) refused.add(new Diagnostic.Detail(op.describe(), why, "change the op in the text"));
            }
        }
        if (!refused.isEmpty()) {
            throw new Diagnostic(
                    "unsupported-op",
                    Texts.count(refused.size(), "op") + " cannot be written to a .tflite file",
                    refused.subList(0, Math.min(refused.size(), MOST_REPORTED)));
        }
        ControlRules.FINISH.run(module, context);
    }

    private static @Nullable String refusal(Operation op) {
        if (op.is(Builtin.RETURN)) return null;
        if (!(op.def() instanceof TflOp) || op.is(Tfl.UNKNOWN)) return "Tenon knows no such operator";
        try {
            Inference.of(op).refine(op);
            return new BuiltinsOnly().refusal(op);
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
    }
}
