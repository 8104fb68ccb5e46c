package dev.tenon.ir.pass;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.support.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Passes that run in order. */
public record Pipeline(List<Pass> passes) implements Pass {
    /** Nested pipelines are flattened. */
    public static Pipeline of(Pass... passes) {
        List<Pass> flat = new ArrayList<>();
        for (Pass pass : passes) {
            if (pass instanceof Pipeline nested) flat.addAll(nested.passes);
            else flat.add(pass);
        }
        return new Pipeline(List.copyOf(flat));
    }

    @Override
    public String name() {
        return passes.stream().map(Pass::name).collect(Collectors.joining(","));
    }

    @Override
    public void run(IrModule module, PassContext context) {
        int begun = 0;
        for (Pass pass : passes) {
            long start = System.nanoTime();
            long timedBefore = context.timedNanos();
            try (var _ = Progress.of(pass.name())) {
                if (passes.size() > 1) Progress.at("pass", ++begun, passes.size());
                pass.run(module, context);
            } catch (InvalidOpException e) {
                throw new Diagnostic("invalid-model", "the model is not valid", e.why(), "export the model again");
            }
            // A pass that runs others is charged only for what they leave.
            context.timed(pass.name(), start + context.timedNanos() - timedBefore);
            if (context.verifiesEachPass()) Verifier.verify(module);
        }
    }
}
