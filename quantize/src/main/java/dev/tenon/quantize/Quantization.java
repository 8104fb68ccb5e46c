package dev.tenon.quantize;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Progress;
import dev.tenon.lite.target.Operators;
import dev.tenon.quantize.calibrate.Data;
import dev.tenon.quantize.calibrate.HeldWeights;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.explain.LayerErrors;
import dev.tenon.quantize.explain.SampleBudget;
import dev.tenon.quantize.explain.SnrSearch;
import dev.tenon.quantize.explain.Yardstick;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Quantized;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.quantize.plan.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All that a user asks for: the choice of a recipe, the {@link Quantizer}'s work, and a measure of the result. */
public record Quantization(Settings settings, @Nullable Data data, OptionalDouble minSnr, PassContext context) {
    /** Measuring the layers runs both modules again, so it gets this share of the samples. */
    private static final int SAMPLES_PER_LAYER_SAMPLE = 4;

    /** Changes the module. */
    public Outcome run(IrModule module) {
        for (Recipe.Entry entry : settings.recipe().entries())
            if (entry.pattern() instanceof Selector selector) selector.requireMatchIn(module);
        SampleBudget budget = minSnr.isPresent() ? SampleBudget.DECISION : SampleBudget.GLANCE;
        List<Sample> samples;
        try (var _ = Progress.of("reading samples")) {
            samples = data == null ? List.of() : budget.take(module, data.samples());
        }
        if (samples.isEmpty()) {
            if (minSnr.isPresent()) throw nothingToMeasure("there are no samples", "give some with --calibration");
            return new Outcome(settings, quantize(module, settings).floatOps(), samples, List.of(), List.of());
        }
        return HeldWeights.during(module, () -> quantizeAndMeasure(module, samples));
    }

    private Outcome quantizeAndMeasure(IrModule module, List<Sample> samples) {
        IrModule original = module.copy();
        Settings chosen = minSnr.isPresent() ? settings.with(search(original, samples)) : settings;
        Quantizer.Result result = quantize(module, chosen);

        long start = System.nanoTime();
        List<Sample> few = samples.subList(0, Math.ceilDiv(samples.size(), SAMPLES_PER_LAYER_SAMPLE));
        ForkJoinTask<List<LayerErrors.Layer>> layers = ForkJoinTask.adapt(
                        () -> LayerErrors.of(result.twin(), module, few))
                .fork();
        try (var _ = Progress.of("measuring noise", "run", 2L * samples.size())) {
            List<Yardstick.Output> outputs = new Yardstick(original, samples).measure(module);
            Outcome outcome = new Outcome(chosen, result.floatOps(), samples, outputs, layers.join());
            context.timed("measure-noise", start);
            return outcome;
        }
    }

    private Quantizer.Result quantize(IrModule module, Settings chosen) {
        Quantizer.Result result = new Quantizer(chosen, data, context).run(module);
        if (Quantized.how(module) == null) {
            context.warn("nothing was quantized: the model has no weights or ops that the mode applies to"
                    + (chosen.recipe().modes().contains(Mode.FLOAT)
                            ? ", other than those that are kept in float"
                            : ""));
        }
        return result;
    }

    private Recipe search(IrModule module, List<Sample> samples) {
        long start = System.nanoTime();
        Yardstick yardstick = new Yardstick(module, samples);
        if (!yardstick.hasFloatOutput())
            throw nothingToMeasure(
                    "the model has no float32 output", "choose one with --output-tensor, or leave it out");
        PassContext quiet = new PassContext(context.disabledRules(), false);
        Function<Recipe, IrModule> sketches = new Quantizer(settings, data, quiet).sketches(module);
        SnrSearch search = new SnrSearch(
                settings,
                minSnr.orElseThrow(),
                recipe -> {
                    Progress.add("trial", 1);
                    IrModule trial = module.copy();
                    new Quantizer(settings.with(recipe), data, quiet).run(trial);
                    return yardstick.worst(trial);
                },
                recipe -> {
                    IrModule sketch = sketches.apply(recipe);
                    return Quantized.how(sketch) == null ? Double.POSITIVE_INFINITY : yardstick.worst(sketch);
                });
        try (var _ = Progress.of("searching for a recipe", "trial", 0)) {
            Recipe found = search.among(layersOf(module));
            context.timed("search-recipe", start);
            return found;
        }
    }

    /** The user's own patterns are left as they are. */
    private List<Selector> layersOf(IrModule module) {
        Recipe recipe = settings.recipe();
        Map<String, Selector> layers = new LinkedHashMap<>();
        for (Operation op : module.walk()) {
            if (!Operators.isOperator(op) || recipe.modeOf(op) != recipe.fallback()) continue;
            if (op.operands().stream().noneMatch(Quantization::isFloat)) continue;
            Selector layer = Selector.of(op);
            layers.putIfAbsent(layer.toString(), layer);
        }
        return List.copyOf(layers.values());
    }

    private static boolean isFloat(Value value) {
        return value.type() instanceof TensorType type && type.element() == DType.F32;
    }

    private static Diagnostic nothingToMeasure(String why, String fix) {
        return new Diagnostic("invalid-option", "--min-snr has nothing to measure", why, fix);
    }
}
