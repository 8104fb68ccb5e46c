package dev.tenon.quantize.explain;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Progress;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a float module gives for a few samples, against which its quantized forms are measured. */
public final class Yardstick {
    /** The signal-to-noise ratio of one float output, over all samples. */
    public record Output(String signature, String name, double decibels) {}

    private record Place(String signature, int index) {}

    private final List<Sample> samples;
    private final List<List<Tensor>> expected;

    public Yardstick(IrModule module, List<Sample> samples) {
        this.samples = samples;
        expected = resultsOf(compiled(module));
    }

    /** In the order of the signatures' first samples, and then of their outputs. */
    public List<Output> measure(IrModule quantized) {
        Program program = compiled(Simulation.of(quantized));
        List<List<Tensor>> actual = resultsOf(program);
        Map<Place, Noise> noises = new LinkedHashMap<>();
        for (int call = 0; call < samples.size(); call++) {
            for (int i = 0; i < expected.get(call).size(); i++) {
                Tensor exact = expected.get(call).get(i);
                if (exact.dtype() != DType.F32) continue;
                noises.computeIfAbsent(new Place(samples.get(call).signature(), i), _ -> new Noise())
                        .add(
                                exact.floats(),
                                exact.length(),
                                Reals.of(actual.get(call).get(i)));
            }
        }
        List<Output> outputs = new ArrayList<>();
        noises.forEach((place, noise) -> {
            Signature names =
                    Signature.of(Objects.requireNonNull(program.entries().get(place.signature)));
            outputs.add(new Output(place.signature, names.outputs().get(place.index), noise.decibels()));
        });
        return outputs;
    }

    /** The ratio of the worst output. */
    public double worst(IrModule quantized) {
        return measure(quantized).stream().mapToDouble(Output::decibels).min().orElse(Double.POSITIVE_INFINITY);
    }

    public boolean hasFloatOutput() {
        return expected.stream().flatMap(List::stream).anyMatch(output -> output.dtype() == DType.F32);
    }

    private static Program compiled(IrModule module) {
        return Program.compile(module, new PassContext(Set.of(), false));
    }

    private List<List<Tensor>> resultsOf(Program program) {
        Session session = program.newSession(1);
        List<List<Tensor>> results = new ArrayList<>();
        for (Sample sample : samples) {
            Progress.add("run", 1);
            results.add(Reals.run(program, session, sample));
        }
        return results;
    }
}
