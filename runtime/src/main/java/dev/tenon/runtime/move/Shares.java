package dev.tenon.runtime.move;

import dev.tenon.runtime.Frame;
import dev.tenon.runtime.Kernel;
import dev.tenon.runtime.Workers;
import java.util.List;

/** Shares a loop among a session's threads, if it is long enough to repay that. */
public final class Shares {
    /** About two microseconds of work, counted in elements that are read and written once. */
    private static final long LEAST_WORK = 16_384;

    /** A loop over some of the items. */
    public interface Range {
        void run(int from, int to);
    }

    private Shares() {}

    /** A step that covers {@code items} items, each of which is as much work as {@code cost} elements. */
    public static Kernel.Step of(Frame frame, int items, long cost, Range range) {
        if (items == 0) return () -> {};
        Workers workers = frame.workers();
        int parts = Math.clamp(items * cost / LEAST_WORK, 1, Math.min(items, workers.count()));
        if (parts == 1) return () -> range.run(0, items);
        Workers.Task task =
                (part, _) -> range.run((int) ((long) items * part / parts), (int) (items * (part + 1L) / parts));
        return () -> workers.run(parts, task);
    }

    public static Kernel.Step inTurn(List<Kernel.Step> steps) {
        Kernel.Step[] all = steps.toArray(Kernel.Step[]::new);
        return () -> {
            for (Kernel.Step step : all) step.run();
        };
    }
}
