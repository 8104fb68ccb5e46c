package dev.tenon.quantize.accuracy;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.quantize.calibrate.Probe;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Trials;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How many samples a function's layers are fitted on, and at how many places. It counts work, in multiplications, rather
 * than time, so that every machine writes the same file.
 */
final class Budget {
    /** For running the samples, and as much again for fitting. */
    private static final long WORK = 8_000_000_000L;

    /** Coarse weights have far more to gain. */
    private static final int COARSE_FACTOR = 24;

    /** Copying and rounding an element takes as long as this many multiplications in a matrix product. */
    private static final int ELEMENT_COST = 40;

    private static final int MIN_SAMPLES = 4;
    private static final int MAX_SAMPLES = 512;
    private static final int MIN_PLACES = 64;
    private static final int MAX_PLACES = 8192;
    private static final int PLACES_PER_FEATURE = 128;

    /** For all samples of the largest value. A few such values are alive on each track. */
    private static final long MAX_ELEMENTS = 32L << 20;

    final int samples;
    private final long workPerLayer;

    /** {@code first} shows the sizes that the function's types leave open. */
    Budget(IrModule module, Func function, Collection<Layer> layers, Sample first, boolean coarse) {
        long work = coarse ? COARSE_FACTOR * WORK : WORK;
        Map<Value, Long> sizes = sizes(module, function, first);
        long perSample = 1, largest = 1;
        for (long size : sizes.values()) {
            perSample += size * ELEMENT_COST;
            largest = Math.max(largest, size);
        }
        for (Layer layer : layers) perSample += sizes.getOrDefault(layer.op.result(), 0L) * layer.features();
        samples = (int) Math.min(Math.clamp(work / (2 * perSample), MIN_SAMPLES, MAX_SAMPLES), MAX_ELEMENTS / largest);
        workPerLayer = work / layers.size();
    }

    int places(Layer layer, int groups) {
        long perPlace = 4 * layer.weights.size() + (long) groups * layer.features() * (Patches.BLOCK + ELEMENT_COST);
        long useful = Math.min(MAX_PLACES, (long) PLACES_PER_FEATURE * layer.features());
        return (int) Math.max(Math.min(workPerLayer / perPlace, useful), MIN_PLACES);
    }

    private static Map<Value, Long> sizes(IrModule module, Func function, Sample sample) {
        List<Value> values = new ArrayList<>(function.arguments());
        for (Operation op : function.body().ops()) values.addAll(op.results());
        values.removeIf(value -> !Trials.isActivation(value));
        Map<Value, Long> sizes = new HashMap<>();
        // Most often only the batch is open, and the types tell the rest.
        if (function.arguments().stream()
                .allMatch(each ->
                        leastSize(each) == sample.inputs().get(each.index()).size())) {
            for (Value value : values) sizes.put(value, leastSize(value));
        } else {
            Probe probe = (value, contents) -> sizes.put(value, (long) contents.size());
            Trials.run(module, List.of(sample), Set.copyOf(values)::contains, 1, () -> probe);
        }
        return sizes;
    }

    private static long leastSize(Value value) {
        if (!value.shape().isRanked()) return 1;
        return Arrays.stream(value.shape().dims())
                .filter(dim -> dim != Shape.UNKNOWN)
                .reduce(1, (a, b) -> a * b);
    }
}
