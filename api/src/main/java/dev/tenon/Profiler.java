package dev.tenon;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Texts;
import dev.tenon.ir.Value;
import dev.tenon.runtime.Register;
import dev.tenon.runtime.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects each op's time over several runs. */
final class Profiler implements Session.Observer {
    private static final class Samples {
        final List<Shape> results;
        final long[] nanos;

        Samples(List<Register> results, int runs) {
            this.results = results.stream().map(Register::shape).toList();
            nanos = new long[runs];
        }
    }

    private final Map<Operation, Samples> ops = new LinkedHashMap<>();
    private final int runs;
    private int run;

    Profiler(int runs) {
        this.runs = runs;
    }

    @Override
    public void ran(Operation op, List<Register> results, long nanos) {
        ops.computeIfAbsent(op, _ -> new Samples(results, runs)).nanos[run] += nanos;
    }

    void nextRun() {
        run++;
    }

    List<OpTime> times() {
        List<OpTime> times = new ArrayList<>();
        ops.forEach((op, samples) -> {
            Arrays.sort(samples.nanos);
            String kind = op.name().substring(op.name().indexOf('.') + 1);
            List<Shape> operands = op.operands().stream()
                    .filter(operand -> !operand.isNone())
                    .map(this::shapeOf)
                    .toList();
            String shapes = spell(operands) + " -> " + spell(samples.results);
            times.add(new OpTime(kind, op.location().name(), shapes, Duration.ofNanos(samples.nanos[runs / 2])));
        });
        return List.copyOf(times);
    }

    /** The shape that it was seen to have, and else the declared one. */
    private Shape shapeOf(Value value) {
        Samples producer = ops.get(value.producer());
        return producer == null ? value.shape() : producer.results.get(value.index());
    }

    private static String spell(List<Shape> shapes) {
        return Texts.join(shapes.stream()
                .map(shape -> shape.rank() == 0 ? "scalar" : shape.spelling())
                .toList());
    }
}
