package dev.tenon.quantize.calibrate;

import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Value;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Register;
import dev.tenon.runtime.Session;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** Runs a module on samples. */
public final class Trials {
    private Trials() {}

    /** Gives the probes that watched, for the caller to merge. */
    public static <P extends Probe> List<P> run(IrModule module, Iterable<Sample> samples, Supplier<P> probes) {
        Program program = Program.unfused(module);
        Session session = program.newSession(1);
        P probe = probes.get();
        session.observe((op, results, _) -> show(probe, op.results(), results));
        for (Sample sample : samples) {
            session.run(sample.signature(), sample.inputs());
            Func function = Objects.requireNonNull(program.entries().get(sample.signature()));
            show(probe, function.arguments(), session.call(sample.signature()).inputs());
        }
        return List.of(probe);
    }

    private static void show(Probe probe, List<Value> values, List<Register> registers) {
        for (int i = 0; i < values.size(); i++)
            if (registers.get(i).element() == DType.F32) probe.see(values.get(i), registers.get(i));
    }
}
