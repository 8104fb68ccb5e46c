package dev.tenon.ir.rewrite;

import dev.tenon.ir.Attr;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Matches an op and its first operands. Both orders of a commutative op are tried. Below the root, an op that has
 * other users does not match, since a rewrite would then compute it twice.
 */
public final class OpPattern extends Pattern<Operation> {
    final List<OpDef> defs;
    private final List<Pattern<?>> operands;
    private final List<Predicate<Operation>> conditions = new ArrayList<>(0);
    private boolean shared;

    OpPattern(List<? extends OpDef> defs, List<Pattern<?>> operands) {
        this.defs = List.copyOf(defs);
        this.operands = operands;
    }

    public <T> OpPattern with(Attr<T> attr, T value) {
        return where(op -> op.get(attr).equals(value));
    }

    public OpPattern where(Predicate<Operation> condition) {
        conditions.add(condition);
        return this;
    }

    /** Lets the op have other users. */
    public OpPattern shared() {
        shared = true;
        return this;
    }

    @Override
    boolean match(Value value, Bindings found, BooleanSupplier rest) {
        Operation op = value.producer();
        if (op == null || value.index() != 0 || !(shared || value.hasOneUse()) || !defs.contains(op.def()))
            return false;
        return bind(value, op, found, () -> matchOperands(op, found, rest));
    }

    boolean matchOperands(Operation op, Bindings found, BooleanSupplier rest) {
        if (op.operandCount() < operands.size()) return false;
        for (Predicate<Operation> condition : conditions) if (!condition.test(op)) return false;
        if (matchFrom(0, false, op, found, rest)) return true;
        return op.has(Trait.COMMUTATIVE)
                && op.operandCount() == 2
                && !operands.isEmpty()
                && matchFrom(0, true, op, found, rest);
    }

    private boolean matchFrom(int index, boolean swapped, Operation op, Bindings found, BooleanSupplier rest) {
        if (index == operands.size()) return rest.getAsBoolean();
        Value operand = op.operand(swapped ? 1 - index : index);
        return operands.get(index).match(operand, found, () -> matchFrom(index + 1, swapped, op, found, rest));
    }
}
