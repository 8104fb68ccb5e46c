package dev.tenon.console;

import dev.tenon.ir.support.Progress;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.LongFunction;

/** Follows the work of the thread that makes it, until that thread closes it. */
public final class ActivityWatch implements AutoCloseable {
    private final Progress.Watch watch = new Progress.Watch();

    /** The work under way, from the outside in, in words such as "calibrating, sample 4 of 100". Any thread may ask. */
    public SequencedSet<String> now(LongFunction<String> bytes) {
        SequencedSet<String> phrases = new LinkedHashSet<>();
        for (Progress.State work : watch.now()) phrases.add(describe(work, bytes));
        return phrases;
    }

    private static String describe(Progress.State work, LongFunction<String> bytes) {
        if (work.done() == 0) return work.doing();
        boolean inBytes = work.unit().equals(Progress.BYTES);
        String done = inBytes ? bytes.apply(work.done()) : work.unit() + " " + work.done();
        String total = inBytes ? bytes.apply(work.total()) : Long.toString(work.total());
        return work.doing() + ", " + done + (work.total() < work.done() ? "" : " of " + total);
    }

    @Override
    public void close() {
        watch.close();
    }
}
