package dev.tenon.ir.rewrite;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.PassContext;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A pass that infers types, folds constants, drops dead ops and applies rules, until none of that changes anything. */
public final class Rewrite implements RulePass {
    private final String name;
    private final OpDef constantOp;
    private final List<Rule> rules;
    private final @Nullable Predicate<Operation> spared;

    /** Of the rules for one op, the first that does not decline wins. New constants are ops of kind {@code constantOp}. */
    public Rewrite(String name, OpDef constantOp, List<Rule> rules) {
        this(name, constantOp, rules, null);
    }

    /** No rule is tried on the ops that {@code spared} accepts. They are still inferred and folded. */
    public Rewrite(String name, OpDef constantOp, List<Rule> rules, @Nullable Predicate<Operation> spared) {
        this.spared = spared;
        this.name = name;
        this.constantOp = constantOp;
        this.rules = List.copyOf(rules);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<Rule> rules() {
        return rules;
    }

    @Override
    public void run(IrModule module, PassContext context) {
        apply(module, context);
    }

    /** Runs the pass, and gives the reasons for which rules declined each op that is left. */
    public Map<Operation, List<String>> apply(IrModule module, PassContext context) {
        return new Driver(name, constantOp, rules, spared, context).run(module);
    }
}
