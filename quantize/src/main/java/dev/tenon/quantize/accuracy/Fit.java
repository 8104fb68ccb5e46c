package dev.tenon.quantize.accuracy;

import dev.tenon.ir.QuantizedType;
import dev.tenon.quantize.plan.Range;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Quantizes one layer in up to three ways, each bolder than the last, and picks by the held-out places. */
final class Fit {
    /** The output channels that one thread takes at a time. */
    private static final int PART = 128;

    /** Fewer places than this say too little about how features go together. */
    private static final int MIN_PLACES = 32;

    /** With more unknowns than this, damping leaves fine weights almost where plain rounding puts them. */
    private static final int MOST_FEATURES_PER_PLACE = 4;

    private final Layer layer;
    private final Places places;
    private final QuantizedType covering;
    private final Range limits;
    private final float[][] filters;
    private final float[] bias;
    private final boolean correctsBias;

    private final Candidate nearest;
    private final @Nullable Candidate corrected;
    private final @Nullable Candidate fitted;

    /** {@code limits} are those to which the layer's result is clamped. */
    Fit(Layer layer, Places places, Range limits, Set<Technique> allowed) {
        this.layer = layer;
        this.places = places;
        covering = layer.covering;
        this.limits = limits;
        filters = layer.filters();
        bias = layer.bias();
        Set<Technique> usable = EnumSet.copyOf(allowed);
        if (!layer.hasBias()) usable.remove(Technique.CORRECT_BIAS);
        if (covering.axis() == QuantizedType.PER_TENSOR || !Scales.canGain(layer))
            usable.remove(Technique.SEARCH_SCALES);
        int needed = layer.isCoarse() ? 0 : layer.features() / MOST_FEATURES_PER_PLACE;
        if (places.fitting < Math.max(needed, MIN_PLACES)) usable.remove(Technique.FIT_ROUNDING);
        correctsBias = usable.contains(Technique.CORRECT_BIAS);
        nearest = new Candidate(layer.outputs, Set.of());
        corrected = correctsBias ? new Candidate(layer.outputs, Set.of(Technique.CORRECT_BIAS)) : null;
        boolean movesWeights = usable.contains(Technique.FIT_ROUNDING) || usable.contains(Technique.SEARCH_SCALES);
        fitted = movesWeights ? new Candidate(layer.outputs, usable) : null;
    }

    Candidate best(int groups) {
        int perGroup = layer.outputs / groups;
        Parallel.each(groups, 8, group -> {
            Patches patches = new Patches(places, group, layer.features(), correctsBias);
            boolean feedsBack = fitted != null && fitted.techniques.contains(Technique.FIT_ROUNDING);
            List<Patches.Block> blocks = feedsBack ? patches.blocks() : List.of();
            Parallel.each(
                    Math.ceilDiv(perGroup, PART),
                    1,
                    part -> fill(
                            group * perGroup + part * PART, Math.min(PART, perGroup - part * PART), patches, blocks));
        });
        Candidate best = nearest;
        if (corrected != null && corrected.beats(best)) best = corrected;
        if (fitted != null && fitted.beats(best)) best = fitted;
        return best;
    }

    private void fill(int first, int count, Patches patches, List<Patches.Block> blocks) {
        Goal goal = new Goal(places, first, count, limits);
        float[] scales = new float[count];
        for (int i = 0; i < count; i++)
            scales[i] = covering.scales()
                    .get((first + i) % covering.scales().size())
                    .floatValue();
        Filters plain = start(first, scales, true, patches, goal);
        nearest.fill(first, plain);
        if (corrected != null) {
            plain.correctBias();
            corrected.fill(first, plain);
        }
        if (fitted == null) return;

        float[] searched = scales.clone();
        for (int i = 0; i < count && fitted.techniques.contains(Technique.SEARCH_SCALES); i++)
            searched[i] = Scales.best(
                    filters[first + i], patches.importance, scales[i], (int) covering.max(), layer.isCoarse());
        Filters bold = start(first, searched, blocks.isEmpty(), patches, goal);
        if (correctsBias) bold.correctBias();
        for (Patches.Block block : blocks) bold.round(block, places.fitting);
        if (correctsBias) bold.correctBias();
        fitted.fill(first, bold);
    }

    private Filters start(int first, float[] scales, boolean rounded, Patches patches, Goal goal) {
        int highest = (int) covering.max();
        float[][] weights = new float[scales.length][];
        for (int i = 0; i < weights.length; i++) {
            float[] filter = filters[first + i].clone();
            if (rounded)
                for (int k = 0; k < filter.length; k++) filter[k] = Filters.nearest(filter[k], scales[i], highest);
            weights[i] = filter;
        }
        return new Filters(
                weights, Arrays.copyOfRange(bias, first, first + scales.length), scales, highest, patches, goal);
    }
}
