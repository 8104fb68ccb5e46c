package dev.tenon.ir.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Texts;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that a module is well formed: its structure, its symbols, and each op against its semantics. */
public final class Verifier {
    private final Map<String, Operation> symbols;

    private Verifier(Map<String, Operation> symbols) {
        this.symbols = symbols;
    }

    /** Throws a {@link Diagnostic} for the first fault. */
    public static void verify(IrModule module) {
        new Verifier(module.symbols()).verifyRegions(module.op(), new HashSet<>());
    }

    private void verifyRegions(Operation parent, Set<Value> outer) {
        Set<Value> visible = parent.has(Trait.ISOLATED) ? new HashSet<>() : outer;
        for (Region region : parent.regions()) {
            List<Value> defined = new ArrayList<>();
            boolean unordered =
                    parent.has(Trait.GRAPH_REGIONS) || region.blocks().size() > 1;
            for (Block block : region.blocks()) {
                defined.addAll(block.arguments());
                if (unordered) for (Operation op : block.ops()) defined.addAll(op.results());
            }
            visible.addAll(defined);
            for (Block block : region.blocks()) verifyBlock(parent, block, visible, defined);
            defined.forEach(visible::remove);
        }
    }

    private void verifyBlock(Operation parent, Block block, Set<Value> visible, List<Value> defined) {
        for (Operation op : block.ops()) {
            for (Value operand : op.operands()) {
                if (!visible.contains(operand))
                    throw Diagnostic.invalid(op, "an operand is not defined before its use");
            }
            if (op.has(Trait.TERMINATOR) && op.next() != null)
                throw Diagnostic.invalid(op, "it must be the last op of its block");
            if (op.is(Builtin.MODULE)) verify(new IrModule(op));
            else verifyOp(op, visible);
            visible.addAll(op.results());
            defined.addAll(op.results());
        }
        // Nothing is known of an op without a declaration, so it may be a terminator, or need none.
        if (parent.has(Trait.NO_TERMINATOR) || !isDeclared(parent)) return;
        if (block.first() == null
                || (isDeclared(block.terminator()) && !block.terminator().has(Trait.TERMINATOR))) {
            throw Diagnostic.invalid(parent, "a block does not end with a terminator");
        }
    }

    private static boolean isDeclared(Operation op) {
        return !op.def().summary().isEmpty();
    }

    private void verifyOp(Operation op, Set<Value> visible) {
        verifyRegions(op, visible);
        Operation parent = op.parent();
        if (op.has(Builtin.SYM_NAME)
                && parent != null
                && parent.is(Builtin.MODULE)
                && symbols.get(op.get(Builtin.SYM_NAME)) != op) {
            throw Diagnostic.invalid(op, "the name " + Texts.quote(op.get(Builtin.SYM_NAME)) + " is defined twice");
        }
        if (op.regions().isEmpty() && isDeclared(op)) {
            for (String name : Symbols.usedIn(op)) {
                if (!symbols.containsKey(name))
                    throw Diagnostic.invalid(op, "there is no function " + Texts.quote(name));
            }
        }
        try {
            Inference.of(op);
        } catch (InvalidOpException e) {
            throw Diagnostic.invalid(op, e.why());
        }
    }
}
