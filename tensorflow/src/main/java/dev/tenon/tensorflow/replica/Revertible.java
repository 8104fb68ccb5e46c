package dev.tenon.tensorflow.replica;

import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.tensorflow.graph.Edits;
import java.util.List;

/** A pass that may find a fault when it is half done. It then puts the module back as it was. */
abstract class Revertible implements Pass {
    private final String name;

    Revertible(String name) {
        this.name = name;
    }

    @Override
    public final String name() {
        return name;
    }

    abstract boolean isTarget(Operation op);

    /** The targets are in the module's order, each before those nested in it. There is at least one. */
    abstract void change(IrModule module, List<Operation> targets, PassContext context);

    @Override
    public final void run(IrModule module, PassContext context) {
        List<Operation> targets = module.walk().stream().filter(this::isTarget).toList();
        if (targets.isEmpty()) return;
        Edits.attempt(module, () -> {
            change(module, targets, context);
            return true;
        });
    }

    /** Runs a step, and blames the op for an attribute or a type that turns out to be invalid. */
    static void at(Operation op, Runnable step) {
        try {
            step.run();
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
    }
}
