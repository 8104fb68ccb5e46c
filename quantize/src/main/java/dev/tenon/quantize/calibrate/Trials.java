package dev.tenon.quantize.calibrate;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.runtime.Call;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Runs a module on samples, on all cores. The samples are dealt in turn to a fixed number of lanes, each with a probe, so
 * what a probe sees, and in which order, does not depend on the machine. A model with state has one lane.
 */
public final class Trials {
    private static final int LANES = 8;

    private final Program program;
    private final int threadsPerSession;
    private final Queue<Session> idle = new ConcurrentLinkedQueue<>();

    private Trials(Program program, int threadsPerSession) {
        this.program = program;
        this.threadsPerSession = threadsPerSession;
    }

    /** Shows every {@linkplain #isActivation activation}. Gives the probes that watched, to be merged in order. */
    public static <P extends Probe> List<P> run(IrModule module, Iterable<Sample> samples, Supplier<P> probes) {
        return run(module, samples, Trials::isActivation, LANES, probes);
    }

    /** Fewer watched values leave more to fuse. Fewer lanes need fewer probes, but use the cores less well. */
    public static <P extends Probe> List<P> run(
            IrModule module, Iterable<Sample> samples, Predicate<Value> watched, int lanes, Supplier<P> probes) {
        return run(module, samples, watched, lanes, probes, Runtime.getRuntime().availableProcessors());
    }

    static <P extends Probe> List<P> run(
            IrModule module,
            Iterable<Sample> samples,
            Predicate<Value> watched,
            int mostLanes,
            Supplier<P> probes,
            int cores) {
        int lanes = hasState(module) ? 1 : mostLanes;
        int threads = Math.min(cores, lanes);
        Trials trials = new Trials(Program.watching(module, watched), cores / threads);
        List<P> used = new ArrayList<>(List.of(probes.get()));
        Queue<Future<?>> running = new ArrayDeque<>();
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            try {
                long count = 0;
                // The samples are drawn on the caller's thread, to which their source may be bound.
                for (Sample sample : samples) {
                    if (running.size() == lanes) await(running.remove());
                    long place = count++;
                    if (place == used.size() && place < lanes) used.add(probes.get());
                    P probe = used.get((int) (place % lanes));
                    running.add(pool.submit(() -> trials.run(sample, place, probe)));
                }
                running.forEach(Trials::await);
            } finally {
                pool.shutdownNow();
            }
        }
        return used;
    }

    /** Whether a value is a float that is not a weight. */
    public static boolean isActivation(Value value) {
        if (!(value.type() instanceof TensorType) || value.element() != DType.F32) return false;
        Operation producer = value.producer(TflQuantization.DEQUANTIZE);
        return (producer == null ? value : producer.operand(0)).constant() == null;
    }

    /** Tables are filled once, and so are no state that one sample leaves to the next. */
    private static boolean hasState(IrModule module) {
        return module.walk().stream()
                .filter(op -> op.has(Trait.READS_STATE))
                .anyMatch(op -> !op.is(TflControl.HASHTABLE)
                        && !op.is(TflControl.HASHTABLE_FIND)
                        && !op.is(TflControl.HASHTABLE_SIZE));
    }

    private void run(Sample sample, long place, Probe probe) {
        Session session = Objects.requireNonNullElseGet(idle.poll(), () -> program.newSession(threadsPerSession));
        session.watch(probe);
        probe.begin(place);
        Call call = session.call(sample.signature());
        for (int i = 0; i < call.inputs().size(); i++)
            call.inputs().get(i).set(sample.inputs().get(i));
        try {
            call.run();
        } catch (Diagnostic e) {
            throw new Diagnostic(e.code(), "the model cannot be run on calibration sample " + place, e.details());
        }
        idle.add(session);
    }

    private static void await(Future<?> trial) {
        try {
            trial.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) throw error;
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new Diagnostic("run-failed", "calibration was stopped", "the thread was interrupted", "");
        }
    }
}
