package dev.tenon.quantize.repair;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.explain.SampleBudget;
import dev.tenon.quantize.explain.Yardstick;
import dev.tenon.quantize.integer.MakeInteger;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Quantizes a module with and without equalization from some samples, and compares the two on others. */
final class Rehearsal {
    private static final int SAMPLES_PER_HELD_OUT = 4;

    private Rehearsal() {}

    /** With too few samples to hold one out, or no float output to measure, the prediction stands. */
    static boolean favoursEqualizing(IrModule module, Settings settings, Iterable<Sample> samples) {
        List<Sample> fitting = new ArrayList<>();
        List<Sample> heldOut = new ArrayList<>();
        Map<String, Integer> counts = new HashMap<>();
        for (Sample sample : SampleBudget.DECISION.take(module, samples)) {
            int count = counts.merge(sample.signature(), 1, Integer::sum);
            (count % SAMPLES_PER_HELD_OUT == 0 ? heldOut : fitting).add(sample);
        }
        if (heldOut.isEmpty()) return true;
        Yardstick yardstick = new Yardstick(module, heldOut);
        if (!yardstick.hasFloatOutput()) return true;
        Settings lenient = new Settings(settings.recipe(), settings.perTensor(), DType.F32, DType.F32, false);
        IrModule trial = module.copy();
        Statistics statistics = Statistics.of(trial, fitting);
        double plain = yardstick.worst(quantized(trial, lenient, statistics));
        return Equalize.run(trial, lenient, statistics, () -> true)
                && yardstick.worst(quantized(trial, lenient, statistics)) > plain;
    }

    private static IrModule quantized(IrModule module, Settings settings, Statistics statistics) {
        Map<Value, Value> copies = new HashMap<>();
        IrModule copy = new IrModule(module.op().copy(copies));
        new MakeInteger(settings, statistics.ofCopy(copies)).run(copy, new PassContext(Set.of(), false));
        return copy;
    }
}
