package dev.tenon.quantize.calibrate;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the float values of a module were like on some samples. Nothing is known of a value that no sample reached, or
 * that was ever NaN or infinite, which no integer can stand for.
 */
public final class Statistics implements Ranges {
    final Map<Value, Tally> tallies = new HashMap<>();
    private RangeChoice choice = new RangeChoice.LeastError();

    public static Statistics of(IrModule module, Iterable<Sample> samples) {
        Statistics statistics = new Statistics();
        statistics.measure(module, samples);
        return statistics;
    }

    /** Adds to what is known. */
    public void measure(IrModule module, Iterable<Sample> samples) {
        for (Tallier lane : Trials.run(module, samples, Tallier::new)) lane.tallies.forEach(this::merge);
    }

    /** Takes the tally over. */
    void merge(Value value, Tally tally) {
        Tally earlier = tallies.putIfAbsent(value, tally);
        if (earlier != null) earlier.merge(tally);
    }

    public void choose(RangeChoice how) {
        choice = how;
    }

    /** Each value chooses for itself, so that a large tensor cannot have a small one clipped. */
    @Override
    public @Nullable Range of(List<Value> tied, DType storage) {
        Range range = null;
        for (Value value : tied) {
            Tally tally = tallies.get(value);
            if (tally == null) continue;
            if (!tally.finite) return null;
            Range own = Clipping.of(value, tallies, choice, storage);
            range = range == null ? own : range.union(own);
        }
        return range;
    }

    public @Nullable Range extremes(Value value) {
        Tally tally = tallies.get(value);
        return tally == null || !tally.finite ? null : tally.extremes();
    }

    /** Null also if the value has no last axis of known size. */
    public @Nullable Channels channels(Value value) {
        Tally tally = tallies.get(value);
        if (tally == null || !tally.finite || value.rank() < 1) return null;
        return value.shape().dim(value.rank() - 1) == tally.low.length ? tally.channels() : null;
    }

    /** Records that each of the value's {@link #channels} is now multiplied by a positive factor. */
    public void rescale(Value value, float[] factors) {
        Tally tally = tallies.get(value);
        if (tally == null || !tally.finite) return;
        if (factors.length != tally.low.length) throw new IllegalArgumentException("expected a factor per channel");
        tally.rescale(factors);
    }

    /** Records that a new value holds what another did. */
    public void copy(Value from, Value to) {
        Tally tally = tallies.get(from);
        if (tally == null) return;
        Tally copy = new Tally(tally.low.length);
        copy.merge(tally);
        tallies.put(to, copy);
    }
}
