package dev.tenon.quantize.explain;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.support.Progress;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Finds few layers to keep at a higher precision, so that a model reaches a signal-to-noise ratio.
 *
 * @param actual the ratio of the file that a recipe gives
 * @param rough a quicker estimate of it, by which the layers are ranked
 */
public record SnrSearch(
        Settings settings, double goal, ToDoubleFunction<Recipe> actual, ToDoubleFunction<Recipe> rough) {
    /** Trying to do without a layer costs a whole quantization. */
    private static final int MOST_RETRIED = 16;

    /** The recipe that it gives was measured to reach the goal. */
    public Recipe among(List<Selector> layers) {
        double best = actual.applyAsDouble(settings.recipe());
        if (best >= goal) return settings.recipe();
        for (Mode higher : higherModes()) {
            best = Math.max(best, actual.applyAsDouble(settings.recipe().with(layers, higher)));
            if (best >= goal)
                return settings.recipe().with(pruned(shortestRun(ranked(layers), higher), higher), higher);
        }
        throw new Diagnostic(
                "low-snr",
                String.format(Locale.ROOT, "the model cannot reach %.1f dB", goal),
                String.format(
                        Locale.ROOT, "with every layer at a higher precision, its worst output has %.1f dB", best),
                "lower --min-snr, or do without --strict-integer, integer inputs and outputs, or modes for patterns");
    }

    /** From the cheapest. */
    private List<Mode> higherModes() {
        Mode mode = settings.recipe().fallback();
        if (settings.strict()) return mode == Mode.INT8 ? List.of(Mode.INT16X8) : List.of();
        return mode == Mode.INT4 ? List.of(Mode.DYNAMIC, Mode.FLOAT) : List.of(Mode.FLOAT);
    }

    /** By the harm that each does when it alone is quantized. */
    private List<Selector> ranked(List<Selector> layers) {
        Map<Selector, Double> alone = new HashMap<>();
        Mode mode = settings.recipe().fallback();
        try (var _ = Progress.of("ranking", "layer", layers.size())) {
            for (Selector layer : layers) {
                Progress.add("layer", 1);
                alone.put(layer, rough.applyAsDouble(Recipe.of(Mode.FLOAT).with(List.of(layer), mode)));
            }
        }
        return layers.stream()
                .sorted(Comparator.comparingDouble(layer -> alone.getOrDefault(layer, 0.0)))
                .toList();
    }

    /** Doubles the count until it is enough, then bisects. None is too few, and all are enough. */
    private List<Selector> shortestRun(List<Selector> ranked, Mode higher) {
        int tooFew = 0;
        int enough = ranked.size();
        while (enough - tooFew > 1) {
            int count = Math.min(Math.max(1, 2 * tooFew), (tooFew + enough) / 2);
            if (reaches(ranked.subList(0, count), higher)) enough = count;
            else tooFew = count;
        }
        return ranked.subList(0, enough);
    }

    /** Neighbours share the blame for the tensor between them, so a layer of high rank may not be needed. */
    private List<Selector> pruned(List<Selector> run, Mode higher) {
        List<Selector> kept = run;
        for (int i = run.size() - 2; i >= Math.max(0, run.size() - 1 - MOST_RETRIED); i--) {
            List<Selector> fewer = new ArrayList<>(kept);
            fewer.remove(i);
            if (reaches(fewer, higher)) kept = fewer;
        }
        return kept;
    }

    private boolean reaches(List<Selector> kept, Mode higher) {
        return actual.applyAsDouble(settings.recipe().with(kept, higher)) >= goal;
    }
}
