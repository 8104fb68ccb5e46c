package dev.tenon.quantize.repair;

import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.integer.FloatOp;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Settings;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the concatenations that would wipe out one of their parts, as a detector's scores are wiped out beside boxes in
 * pixels. Where the result goes straight to a float output, the parts can be dequantized first, at no cost.
 */
final class UnlikeOutputs {
    static final String NAME = "join-outputs-in-float";

    /** A part that is this much narrower than the whole is left with eight steps. */
    private static final double NARROWER = 32;

    private UnlikeOutputs() {}

    /** The ops that should stay float. Warns of those that cannot. */
    static List<FloatOp> find(IrModule module, Settings settings, Statistics statistics, PassContext context) {
        Set<Operation> floatOps = new LinkedHashSet<>();
        for (Func function : module.entryPoints()) {
            Set<Operation> tail = new HashSet<>(Set.of(function.body().terminator()));
            for (Operation op : function.body().ops().reversed()) {
                boolean moves = op.is(TflArray.CONCATENATION) || Flags.MOVES.contains(op.def());
                if (moves && op.result().uses().stream().allMatch(use -> tail.contains(use.user()))) tail.add(op);
            }
            for (Operation op : function.body().ops()) {
                if (!tail.contains(op) || op.has(Trait.TERMINATOR)) continue;
                if (op.operands().stream().anyMatch(operand -> floatOps.contains(operand.producer()))) {
                    floatOps.add(op);
                } else if (wipesOutPart(op, settings, statistics)) {
                    if (settings.outputType() == DType.F32 && !settings.strict()) {
                        floatOps.add(op);
                        context.fired(NAME);
                    } else {
                        context.warn(
                                op.describe()
                                        + " joins ranges so unlike that the narrowest is lost; make its parts separate outputs");
                    }
                }
            }
        }
        return floatOps.stream()
                .map(op -> new FloatOp(op, "its output holds ranges too unlike for one scale"))
                .toList();
    }

    private static boolean wipesOutPart(Operation op, Settings settings, Statistics statistics) {
        if (!op.is(TflArray.CONCATENATION) || !Repairs.applies(op, settings.recipe(), Mode.INT8::equals)) return false;
        double whole = span(statistics.extremes(op.result()));
        return op.operands().stream()
                .mapToDouble(part -> span(statistics.extremes(part)))
                .anyMatch(part -> part > 0 && part * NARROWER < whole);
    }

    private static double span(@Nullable Range range) {
        return range == null ? 0 : Math.max(range.high(), 0) - Math.min(range.low(), 0);
    }
}
