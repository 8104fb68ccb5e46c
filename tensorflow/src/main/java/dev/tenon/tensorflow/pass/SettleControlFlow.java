package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Block;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfControl;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Freezes variables and decides branches, in turn, because each can enable the other: a frozen flag may be a branch's
 * condition, and the branch not taken may hold the only write to a variable.
 */
final class SettleControlFlow implements Pass {
    @Override
    public String name() {
        return "tf-freeze-variables";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Rewrite decide = new Rewrite(name(), Tf.CONST, BranchRules.RULES);
        for (boolean decided = false; ; decided = true) {
            boolean branches = hasControlFlow(module);
            boolean changed = branches && bypassAll(module);
            if (branches) RemoveDeadValues.in(module);
            changed |= FreezeVariables.in(module);
            changed |= RemoveDeadValues.in(module);
            if (!branches || (decided && !changed)) return;
            decide.run(module, context);
        }
    }

    private static boolean hasControlFlow(IrModule module) {
        for (Operation op : module.walk()) if (Regions.isControlFlow(op)) return true;
        return false;
    }

    /** Inner ops go first, since a value passes through an outer loop only if it passes through the inner ones. */
    private static boolean bypassAll(IrModule module) {
        boolean changed = false;
        for (Func function : module.functions()) if (function.hasBody()) changed |= bypassIn(function.body());
        return changed;
    }

    private static boolean bypassIn(Block block) {
        boolean changed = false;
        for (Operation op : block.ops()) {
            if (!Regions.isControlFlow(op)) continue;
            for (Region region : op.regions()) changed |= bypassIn(region.entry());
            BitSet bypassed = op.is(TfControl.WHILE_REGION) ? bypassLoop(op) : bypassBranch(op);
            changed |= !bypassed.isEmpty();
            Regions.dropResults(op, bypassed);
        }
        return changed;
    }

    /** A value that no iteration changes is used directly. This is how a handle is followed into a loop. */
    private static BitSet bypassLoop(Operation loop) {
        Block body = loop.body(1);
        if (body.terminator().operandCount() != loop.operandCount())
            throw Diagnostic.invalid(loop, "the body must give a result for each operand");
        BitSet bypassed = new BitSet();
        for (int i = 0; i < loop.operandCount(); i++) {
            Value first = loop.operand(i);
            Value next = body.terminator().operand(i);
            if (next != body.argument(i) && next != first) continue;
            loop.body(0).argument(i).replaceAllUsesWith(first);
            body.argument(i).replaceAllUsesWith(first);
            loop.result(i).replaceAllUsesWith(first);
            bypassed.set(i);
        }
        return bypassed;
    }

    /** So is a value that both branches give, and a result that repeats an earlier one. */
    private static BitSet bypassBranch(Operation branch) {
        BitSet bypassed = new BitSet();
        Map<List<Value>, Value> earlier = new HashMap<>();
        for (Value result : branch.results()) {
            Value ifTrue = branch.body(0).terminator().operand(result.index());
            Value ifFalse = branch.body(1).terminator().operand(result.index());
            Value same = ifTrue == ifFalse ? ifTrue : earlier.putIfAbsent(List.of(ifTrue, ifFalse), result);
            if (same == null) continue;
            result.replaceAllUsesWith(same);
            bypassed.set(result.index());
        }
        return bypassed;
    }
}
