package dev.tenon.console;

import dev.tenon.ir.support.Progress;

/** Work of the command line's own, which an {@link ActivityWatch} shows like that of the modules below it. */
public final class Activity implements AutoCloseable {
    private static final String RUN = "run";

    private final Progress progress;

    /** The words are such as "warming up". */
    public Activity(String doing) {
        progress = Progress.of(doing, RUN, 0);
    }

    /** Counts one run of a model towards this thread's innermost activity. */
    public static void countRun() {
        Progress.add(RUN, 1);
    }

    @Override
    public void close() {
        progress.close();
    }
}
