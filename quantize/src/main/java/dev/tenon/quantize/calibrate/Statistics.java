package dev.tenon.quantize.calibrate;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Value;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.runtime.Register;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the float values of a module were like on some samples. */
public final class Statistics implements Probe, Ranges {
    private final Map<Value, Range> extremes = new HashMap<>();

    public static Statistics of(IrModule module, Iterable<Sample> samples) {
        return Trials.run(module, samples, Statistics::new).getFirst();
    }

    @Override
    public void see(Value value, Register contents) {
        if (contents.size() == 0) return;
        float[] elements = contents.floats();
        float low = elements[0];
        float high = low;
        for (int i = 1; i < contents.size(); i++) {
            low = Math.min(low, elements[i]);
            high = Math.max(high, elements[i]);
        }
        extremes.merge(value, new Range(low, high), Range::union);
    }

    @Override
    public @Nullable Range of(List<Value> tied, DType storage) {
        return tied.stream()
                .map(extremes::get)
                .filter(Objects::nonNull)
                .reduce(Range::union)
                .orElse(null);
    }
}
