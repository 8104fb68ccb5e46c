package dev.tenon.runtime;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The threads of one session. They start when there is work and end when there has been none, so nothing needs closing. */
public final class Workers {
    /** Waking a thread takes longer than many ops do, so it stays awake between them. */
    private static final long SPIN_NANOS = 500_000;

    private static final long IDLE_NANOS = 2_000_000_000;

    /** One part of a job. {@code worker} is below {@link #count}, and no two parts run on one worker at once. */
    public interface Task {
        void run(int part, int worker);
    }

    private final @Nullable Thread[] threads;
    private final AtomicInteger unclaimed = new AtomicInteger();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final AtomicInteger asleep = new AtomicInteger();
    private Task task = (_, _) -> {};
    private int parts;
    private volatile @Nullable Throwable failure;

    Workers(int count) {
        threads = new Thread[count - 1];
        asleep.set(threads.length);
    }

    /** How many threads work, the caller's included. */
    public int count() {
        return threads.length + 1;
    }

    /** Runs parts 0 to {@code count - 1}, and returns when all are done. A task must not call this again. */
    public void run(int count, Task job) {
        if (threads.length == 0 || count <= 1) {
            for (int part = 0; part < count; part++) job.run(part, 0);
            return;
        }
        task = job;
        parts = count;
        unfinished.set(count);
        unclaimed.set(count);
        if (asleep.get() > 0) wake();
        while (claim(0)) {}
        for (int spins = 0; unfinished.get() > 0; spins++) pause(spins);
        Throwable thrown = failure;
        failure = null;
        if (thrown instanceof Error error) throw error;
        if (thrown instanceof RuntimeException exception) throw exception;
    }

    private boolean claim(int worker) {
        int left = unclaimed.get();
        if (left == 0) return false;
        if (!unclaimed.compareAndSet(left, left - 1)) return true;
        try {
            task.run(parts - left, worker);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        unfinished.decrementAndGet();
        return true;
    }

    @SuppressWarnings("ThreadPriorityCheck") // with more threads than cores, the one that is waited for needs this core
    private static void pause(int spins) {
        if (spins % 256 == 255) Thread.yield();
        else Thread.onSpinWait();
    }

    private void wake() {
        for (int i = 0; i < threads.length; i++) {
            Thread thread = threads[i];
            int worker = i + 1;
            if (thread != null && thread.isAlive()) LockSupport.unpark(thread);
            else
                threads[i] = Thread.ofPlatform()
                        .daemon()
                        .name("tenon-worker-" + worker)
                        .start(() -> work(worker));
        }
    }

    private void work(int worker) {
        do {
            asleep.decrementAndGet();
            long last = System.nanoTime();
            for (int spins = 0; System.nanoTime() - last < SPIN_NANOS; spins++) {
                if (claim(worker)) last = System.nanoTime();
                else pause(spins);
            }
            asleep.incrementAndGet();
        } while (sleep());
    }

    /** Whether the thread was woken before it had been idle for long. */
    private boolean sleep() {
        long start = System.nanoTime();
        if (unclaimed.get() == 0) LockSupport.parkNanos(IDLE_NANOS);
        return System.nanoTime() - start < IDLE_NANOS;
    }
}
