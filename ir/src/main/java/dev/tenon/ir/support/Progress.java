package dev.tenon.ir.support;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A piece of work that may take long. The thread that does it says how far it is, and another thread may ask its
 * {@link Watch}. On a thread that nobody watches, all of this costs one look-up.
 */
public final class Progress implements AutoCloseable {
    private static final ThreadLocal<@Nullable Watch> WATCH = new ThreadLocal<>();
    private static final Progress UNWATCHED = new Progress(null, null, "");

    /** The unit of work that is counted in bytes. Any other is a noun in the singular. */
    public static final String BYTES = "bytes";

    private final @Nullable Watch watch;
    private final @Nullable Progress outer;
    private volatile State state;

    /** The unit is empty if nothing is counted, and the total is 0 if it is not known. */
    public record State(String doing, String unit, long done, long total) {}

    private Progress(@Nullable Watch watch, @Nullable Progress outer, String doing) {
        this.watch = watch;
        this.outer = outer;
        state = new State(doing, "", 0, 0);
    }

    /** Begins work, inside any that this thread has begun. The words are such as "reading the model". */
    public static Progress of(String doing) {
        Watch watch = WATCH.get();
        if (watch == null) return UNWATCHED;
        Progress work = new Progress(watch, watch.innermost, doing);
        watch.innermost = work;
        return work;
    }

    /** Begins work that {@link #add} counts. */
    public static Progress of(String doing, String unit, long total) {
        Progress work = of(doing);
        at(unit, 0, total);
        return work;
    }

    /** Says how far this thread's innermost work is. */
    public static void at(String unit, long done, long total) {
        Progress work = innermost();
        if (work != null) work.state = new State(work.state.doing, unit, done, total);
    }

    /** Advances this thread's innermost work, if that is counted in this unit. */
    public static void add(String unit, long more) {
        Progress work = innermost();
        if (work != null && work.state.unit.equals(unit)) at(unit, work.state.done + more, work.state.total);
    }

    private static @Nullable Progress innermost() {
        Watch watch = WATCH.get();
        return watch == null ? null : watch.innermost;
    }

    @Override
    public void close() {
        if (watch != null) watch.innermost = outer;
    }

    /** Follows the work of the thread that makes it, until that thread closes it. */
    public static final class Watch implements AutoCloseable {
        private volatile @Nullable Progress innermost;

        public Watch() {
            WATCH.set(this);
        }

        /** The work that is under way, from the outside in. Any thread may ask. */
        public List<State> now() {
            List<State> states = new ArrayList<>();
            for (Progress work = innermost; work != null; work = work.outer) states.addFirst(work.state);
            return states;
        }

        @Override
        public void close() {
            WATCH.remove();
        }
    }
}
