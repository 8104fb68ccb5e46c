package dev.tenon.quantize;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.support.Progress;
import dev.tenon.quantize.accuracy.FitWeights;
import dev.tenon.quantize.accuracy.Technique;
import dev.tenon.quantize.calibrate.Data;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.integer.FloatOp;
import dev.tenon.quantize.integer.MakeInteger;
import dev.tenon.quantize.integer.TrainedRanges;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.quantize.repair.Repairs;
import dev.tenon.quantize.weights.CompressWeights;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** From a float module of {@code tfl} ops to a quantized one. */
public record Quantizer(Settings settings, @Nullable Data data, PassContext context) {
    private static final Ranges NO_RANGES = (_, _) -> null;

    /** The twin is the last module that was all float, whose values mean what the quantized ones do. */
    public record Result(IrModule twin, List<FloatOp> floatOps) {}

    private record Prepared(Ranges ranges, List<FloatOp> kept) {}

    /** What {@link PassContext#isDisabled} can switch off. */
    public static SortedSet<String> techniques() {
        SortedSet<String> names = new TreeSet<>();
        names.addAll(Repairs.names());
        names.addAll(CompressWeights.TECHNIQUES);
        for (Technique technique : Technique.values()) names.add(technique.ruleName());
        return names;
    }

    /** Changes the module. */
    public Result run(IrModule module) {
        Prepared prepared = prepare(module);
        Ranges ranges = prepared.ranges;
        Settings chosen = Repairs.keeping(prepared.kept, settings);
        IrModule twin = module.copy();
        if (data != null)
            Pipeline.of(new FitWeights(chosen, ranges, data.samples())).run(module, context);
        List<FloatOp> floatOps = new ArrayList<>(encode(module, chosen, ranges));
        floatOps.addAll(prepared.kept);
        return new Result(twin, floatOps);
    }

    /** Quantizes copies of a module by any recipe, quickly: it is prepared once, and its weights are plainly rounded. */
    Function<Recipe, IrModule> sketches(IrModule module) {
        IrModule prepared = module.copy();
        Prepared found = prepare(prepared);
        return recipe -> {
            Map<Value, Value> copies = new HashMap<>();
            IrModule sketch = new IrModule(prepared.op().copy(copies));
            encode(
                    sketch,
                    Repairs.keeping(
                            found.kept, new Settings(recipe, settings.perTensor(), DType.F32, DType.F32, false)),
                    found.ranges.ofCopy(copies));
            return sketch;
        };
    }

    /** The steps that leave the module's results as they are. */
    private Prepared prepare(IrModule module) {
        if (!settings.recipe().hasIntegerMode()) return new Prepared(NO_RANGES, List.of());
        if (data == null) return new Prepared(TrainedRanges.adopt(module, settings, NO_RANGES, context), List.of());
        try (var _ = Progress.of("repairing")) {
            Repairs.of(settings, data.samples()).run(module, context);
        }
        long start = System.nanoTime();
        Statistics statistics = data.statistics(module);
        context.timed("calibrate", start);
        try (var _ = Progress.of("repairing")) {
            List<FloatOp> kept = Repairs.withData(module, settings, statistics, data.samples(), context);
            return new Prepared(TrainedRanges.adopt(module, settings, statistics, context), kept);
        }
    }

    /** The steps that change how numbers are stored. */
    private List<FloatOp> encode(IrModule module, Settings chosen, Ranges ranges) {
        MakeInteger integers = new MakeInteger(chosen, ranges);
        if (chosen.recipe().hasIntegerMode()) Pipeline.of(integers).run(module, context);
        Pipeline.of(new CompressWeights(chosen)).run(module, context);
        return integers.floatOps();
    }
}
