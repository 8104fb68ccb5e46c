package dev.tenon.quantize.explain;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.target.Operators;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Register;
import dev.tenon.runtime.Session;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Measures the error that each op adds by itself. The quantized module runs first. In the float module, each result is
 * then compared with its twin's and replaced by it, so that both twins always have the same inputs.
 */
public final class LayerErrors {
    /** The results that are held at once. The ops after that go unmeasured. */
    private static final long MOST_BYTES = 128L << 20;

    /** The signal-to-noise ratio of an op's result, given exact inputs. */
    public record Layer(String name, String kind, double decibels) {}

    private record Key(OpDef kind, String name) {}

    /** What a quantized op gave each time it ran, and how far that was from float. */
    private record Twin(Queue<Tensor> results, Noise noise) {}

    private final Map<Operation, Twin> ofFloat = new LinkedHashMap<>();
    private final Map<Operation, Twin> ofQuantized = new HashMap<>();
    private long heldBytes;

    private LayerErrors(IrModule exact, IrModule quantized) {
        Map<Key, List<Operation>> candidates = byKey(quantized);
        byKey(exact).forEach((key, ops) -> {
            List<Operation> others = candidates.getOrDefault(key, List.of());
            if (others.size() != ops.size()) return;
            for (int i = 0; i < ops.size(); i++) {
                if (ops.get(i).result().element() != DType.F32) continue;
                Twin twin = new Twin(new ArrayDeque<>(), new Noise());
                ofFloat.put(ops.get(i), twin);
                ofQuantized.put(others.get(i), twin);
            }
        });
    }

    /** The ops that add any error, the worst first. The float module's values must mean what the quantized one's do. */
    public static List<Layer> of(IrModule exact, IrModule quantized, List<Sample> samples) {
        return new LayerErrors(exact, quantized).measure(Program.unfused(exact), Program.unfused(quantized), samples);
    }

    private static Map<Key, List<Operation>> byKey(IrModule module) {
        Map<Key, List<Operation>> ops = new LinkedHashMap<>();
        for (Operation op : module.walk()) {
            if (Operators.isOperator(op) && op.resultCount() > 0)
                ops.computeIfAbsent(new Key(op.def(), op.location().name()), _ -> new ArrayList<>())
                        .add(op);
        }
        return ops;
    }

    private List<Layer> measure(Program exact, Program quantized, List<Sample> samples) {
        int threads = Runtime.getRuntime().availableProcessors();
        Session leader = quantized.newSession(threads);
        Session follower = exact.newSession(threads);
        leader.observe((op, results, _) -> hold(op, results));
        follower.observe((op, results, _) -> compare(op, results));
        for (Sample sample : samples) {
            Reals.run(quantized, leader, sample);
            Reals.run(exact, follower, sample);
            ofFloat.values().forEach(twin -> twin.results.clear());
            heldBytes = 0;
        }
        List<Layer> layers = new ArrayList<>();
        ofFloat.forEach((op, twin) -> {
            if (!twin.noise.isSilent())
                layers.add(new Layer(Selector.nameOf(op), Selector.kindOf(op), twin.noise.decibels()));
        });
        layers.sort(Comparator.comparingDouble(Layer::decibels));
        return layers;
    }

    private void hold(Operation op, List<Register> results) {
        Twin twin = ofQuantized.get(op);
        if (twin == null || heldBytes > MOST_BYTES) return;
        Tensor result = results.getFirst().snapshot();
        twin.results.add(result);
        heldBytes += result.byteSize();
    }

    private void compare(Operation op, List<Register> results) {
        Twin twin = ofFloat.get(op);
        Tensor held = twin == null ? null : twin.results.poll();
        if (twin == null || held == null || held.length() != results.getFirst().size()) return;
        float[] exact = results.getFirst().floats();
        float[] approximate = Reals.of(held);
        twin.noise.add(exact, approximate.length, approximate);
        System.arraycopy(approximate, 0, exact, 0, approximate.length);
    }
}
