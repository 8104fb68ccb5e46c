package dev.tenon.cli;

import dev.tenon.console.Activity;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;

/** How long a piece of work takes once the JIT has done with it. Times are in nanoseconds. */
record Timing(long first, long warmUp, boolean settled, int runs, long least, long median, long p90) {
    private static final int LEAST_RUNS = 5;
    private static final int MOST_RUNS = 1_000_000;
    private static final int WINDOWS_PER_SPAN = 3;
    private static final int QUIET_WINDOWS = 3;
    private static final int MOST_WARM_UP_SPANS = 40;

    /** Measures for about {@code span}. The warm-up's length scales with that too. */
    static Timing of(Runnable work, Duration span) {
        long start = System.nanoTime();
        long first;
        boolean settled;
        try (var _ = new Activity("warming up")) {
            first = sample(work, 0, 1)[0];
            settled = warmUp(work, span.toNanos());
        }
        long warmUp = System.nanoTime() - start;
        try (var _ = new Activity("measuring for " + Units.time(span))) {
            long[] times = sample(work, span.toNanos(), LEAST_RUNS);
            int runs = times.length;
            return new Timing(first, warmUp, settled, runs, times[0], times[runs / 2], times[runs * 9 / 10]);
        }
    }

    /** Waits for a few windows in a row in which the compilers all but rest and the work gets no faster. */
    private static boolean warmUp(Runnable work, long span) {
        long start = System.nanoTime();
        long best = Long.MAX_VALUE;
        for (int quiet = 0; quiet < QUIET_WINDOWS; ) {
            long opened = System.nanoTime();
            if (opened - start > MOST_WARM_UP_SPANS * span) return false;
            long compiledBefore = compilingNanos();
            long least = sample(work, span / WINDOWS_PER_SPAN, 2)[0];
            boolean compiling = compilingNanos() - compiledBefore > (System.nanoTime() - opened) / 10;
            boolean faster = least < best - best / 20;
            quiet = compiling || faster ? 0 : quiet + 1;
            best = Math.min(best, least);
        }
        return true;
    }

    /**
     * The processor time of the JVM's own threads, which is mostly the compilers'. Their own figure would not do: it
     * grows only when a method is finished, and on a busy machine one kernel can take several windows.
     */
    private static long compilingNanos() {
        long nanos = ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .orElse(Duration.ZERO)
                .toNanos();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        if (nanos == 0 || !threads.isThreadCpuTimeSupported()) return 0;
        for (long id : threads.getAllThreadIds()) nanos -= Math.max(threads.getThreadCpuTime(id), 0);
        return nanos;
    }

    /** The time of each run, in ascending order. */
    private static long[] sample(Runnable work, long span, int leastRuns) {
        long[] times = new long[leastRuns];
        int runs = 0;
        long start = System.nanoTime();
        for (long now = start; runs < leastRuns || (now - start < span && runs < MOST_RUNS); ) {
            if (runs == times.length) times = Arrays.copyOf(times, 2 * runs);
            long before = System.nanoTime();
            work.run();
            now = System.nanoTime();
            times[runs++] = now - before;
            Activity.countRun();
        }
        Arrays.sort(times, 0, runs);
        return Arrays.copyOf(times, runs);
    }
}
