package dev.tenon.quantize.integer;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Texts;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.RemoveDeadOps;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.quantize.plan.Settings;
import java.util.List;

/** Makes integer ops of those whose mode is int8 or int16x8, and converts values between ops that store them unlike. */
public final class MakeInteger implements Pass {
    private final Settings settings;
    private final Ranges ranges;
    private List<FloatOp> floatOps = List.of();

    public MakeInteger(Settings settings, Ranges ranges) {
        this.settings = settings;
        this.ranges = ranges;
    }

    @Override
    public String name() {
        return "make-integer";
    }

    /** The ops that the last run left in float although their mode is an integer one. */
    public List<FloatOp> floatOps() {
        return floatOps;
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Grids grids = new Grids(module, settings, ranges);
        floatOps = grids.placement().floatOps();
        if (settings.strict() && !floatOps.isEmpty()) throw notAllInteger();
        new Retyping(grids, settings).apply(module);
        new RemoveDeadOps().run(module, context);
    }

    private Diagnostic notAllInteger() {
        String fix = "keep it in float with --keep-float, or convert without --strict-integer";
        return new Diagnostic(
                "not-integer",
                Texts.count(floatOps.size(), "op") + " cannot compute on integers",
                floatOps.stream()
                        .map(each -> new Diagnostic.Detail(each.op().describe(), each.reason(), fix))
                        .toList());
    }
}
