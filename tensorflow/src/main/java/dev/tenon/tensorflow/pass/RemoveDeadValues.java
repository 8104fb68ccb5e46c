package dev.tenon.tensorflow.pass;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.pass.Variables.Variable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Removes all that no result depends on, including what only feeds itself: a loop's counter that nobody reads, or a
 * variable that is updated but has no part in any output.
 */
final class RemoveDeadValues {
    private final Set<Operation> liveOps = new HashSet<>();
    private final Set<Value> liveValues = new HashSet<>();
    private final Deque<Value> pending = new ArrayDeque<>();
    /** By handle, the writes that matter once it is read. Handles of one variable share the list. */
    private final Map<Value, List<Operation>> writes = new HashMap<>();

    private RemoveDeadValues() {}

    /** Says whether a write to a variable, or a result of a branch or loop, went. */
    static boolean in(IrModule module) {
        List<Operation> ops = new ArrayList<>();
        for (Func function : module.functions()) ops.addAll(function.op().walk());
        RemoveDeadValues pass = new RemoveDeadValues();
        for (Variable variable : Variables.of(module)) {
            if (variable.escapes) continue;
            for (Operation handle : variable.handles) pass.writes.put(handle.result(), variable.writes);
        }
        for (Operation op : ops) if (pass.isRoot(op)) pass.mark(op);
        while (!pass.pending.isEmpty()) pass.follow(pass.pending.pop());
        return pass.sweep(ops);
    }

    private boolean isRoot(Operation op) {
        if (Regions.isControlFlow(op) || op.is(TfControl.YIELD)) return false;
        if (op.is(TfState.ASSIGN_VARIABLE_OP)) return !writes.containsKey(op.operand(0));
        return op.has(Trait.TERMINATOR) || op.hasEffects();
    }

    private void mark(Operation op) {
        if (op.is(Builtin.FUNC) || !liveOps.add(op)) return;
        mark(Objects.requireNonNull(op.parent()));
        if (op.is(TfControl.WHILE_REGION)) mark(op.body(0).terminator().operand(0));
        else for (int i = 0; i < op.operandCount(); i++) mark(op.operand(i));
        List<Operation> seen = op.operandCount() == 1 ? writes.get(op.operand(0)) : null;
        if (seen == null) return;
        for (Operation write : seen) mark(write);
        seen.clear();
    }

    private void mark(Value value) {
        if (liveValues.add(value)) pending.push(value);
    }

    private void follow(Value value) {
        Operation op =
                value.producer() != null ? value.producer() : value.block().parent();
        mark(Objects.requireNonNull(op));
        if (!Regions.isControlFlow(op)) return;
        int index = value.index();
        mark(op.body(1).terminator().operand(index));
        if (op.is(TfControl.IF_REGION)) {
            mark(op.body(0).terminator().operand(index));
        } else {
            mark(op.operand(index));
            mark(op.result(index));
        }
    }

    private boolean sweep(List<Operation> ops) {
        boolean changed = false;
        for (Operation op : ops.reversed()) {
            if (op.is(TfControl.YIELD)) continue;
            if (!liveOps.contains(op)) {
                changed |= op.is(TfState.ASSIGN_VARIABLE_OP);
                op.erase();
            } else if (Regions.isControlFlow(op)) {
                BitSet dead = new BitSet();
                for (Value result : op.results()) dead.set(result.index(), !liveValues.contains(result));
                changed |= !dead.isEmpty();
                Regions.dropResults(op, dead);
            }
        }
        return changed;
    }
}
