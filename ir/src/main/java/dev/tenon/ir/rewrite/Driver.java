package dev.tenon.ir.rewrite;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Lineage;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The worklist behind a {@link Rewrite}. Ops are visited in program order, and what a change touches is visited next.
 * A change can also enable a pattern further away, so the module is swept again until a sweep changes nothing.
 */
final class Driver {
    /** Rules that undo each other are stopped after this many rewrites per op. */
    private static final int REWRITES_PER_OP = 200;

    private static final int SPARE_REWRITES = 100_000;

    private final String name;
    private final OpDef constantOp;
    private final @Nullable Predicate<Operation> spared;
    private final PassContext context;
    private final Map<OpDef, List<Rule>> rulesByRoot = new HashMap<>();
    private final Deque<Operation> worklist = new ArrayDeque<>();
    private final Set<Operation> waiting = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Operation, List<String>> declined = new HashMap<>();
    private final Set<String> lastRules = new TreeSet<>();
    private long rewritesLeft;
    private boolean changed;

    Driver(
            String name,
            OpDef constantOp,
            List<Rule> rules,
            @Nullable Predicate<Operation> spared,
            PassContext context) {
        this.spared = spared;
        this.name = name;
        this.constantOp = constantOp;
        this.context = context;
        for (Rule rule : rules) {
            for (OpDef root : rule.roots())
                rulesByRoot.computeIfAbsent(root, _ -> new ArrayList<>()).add(rule);
        }
    }

    Map<Operation, List<String>> run(IrModule module) {
        List<Operation> ops = module.walk();
        rewritesLeft = SPARE_REWRITES + (long) REWRITES_PER_OP * ops.size();
        while (true) {
            changed = false;
            declined.clear();
            // Dead ops go first: they would count as users, and may be invalid.
            for (Operation op : ops.reversed()) {
                if (op.isDead()) op.erase();
                else revisit(op);
            }
            while (!worklist.isEmpty()) {
                Operation op = worklist.pop();
                waiting.remove(op);
                if (!op.isErased()) visit(op);
            }
            if (!changed) return declined;
            ops = module.walk();
        }
    }

    private void revisit(@Nullable Operation op) {
        if (op != null && waiting.add(op)) worklist.push(op);
    }

    private void revisitUsers(Value value) {
        for (Use use : value.uses()) revisit(use.user());
    }

    private void visit(Operation op) {
        if (op.isDead()) {
            erase(op);
            return;
        }
        if (!op.has(Trait.CONSTANT) && inferAndFold(op)) return;
        List<Rule> rules = rulesByRoot.get(op.def());
        if (rules == null || (spared != null && spared.test(op))) return;
        declined.remove(op);
        for (Rule rule : rules) {
            Bindings found = new Bindings();
            found.push(rule.pattern(), op.resultCount() == 0 ? null : op.result(), op);
            if (rule.pattern().matchOperands(op, found, () -> attempt(rule, op, found))) return;
        }
    }

    private boolean inferAndFold(Operation op) {
        List<Tensor> folded;
        try {
            Inference inferred = Inference.of(op);
            if (inferred.refine(op)) {
                changed = true;
                for (Value result : op.results()) revisitUsers(result);
            }
            folded = Folding.fold(op, inferred);
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
        if (folded == null) return false;
        Builder builder = new Builder(constantOp, op);
        List<Value> constants = new ArrayList<>();
        for (Tensor tensor : folded) constants.add(builder.constant(tensor));
        replace(op, constants);
        return true;
    }

    private boolean attempt(Rule rule, Operation op, Bindings found) {
        if (context.isDisabled(rule.name())) {
            decline(op, "the rule " + rule.name() + " is switched off");
            return false;
        }
        Match match = new Match(constantOp, op, found, context);
        Outcome outcome = outcomeOf(rule, match);
        if (outcome.replacements == null) {
            for (Operation made : match.created.reversed()) made.erase();
            decline(op, outcome.reason);
            return false;
        }
        count(rule);
        for (String warning : match.warnings) context.warn(warning);
        Lineage.rewritten(replace(op, outcome.replacements), match.created);
        for (Operation made : match.created.reversed()) {
            if (!made.regions().isEmpty()) for (Operation nested : made.walk().reversed()) revisit(nested);
            revisit(made);
        }
        return true;
    }

    private void decline(Operation op, String reason) {
        if (!reason.isEmpty())
            declined.computeIfAbsent(op, _ -> new ArrayList<>()).add(reason);
    }

    private static Outcome outcomeOf(Rule rule, Match match) {
        try {
            Outcome outcome = rule.rewrite(match);
            if (outcome.replacements == null) return outcome;
            for (Operation made : match.created.reversed()) {
                String refusal = made.def().refusal(made);
                if (refusal != null) return match.decline("it lowers to " + made.name() + ", " + refusal);
            }
            checkTypes(rule, match.root(), outcome.replacements);
            return outcome;
        } catch (InvalidOpException e) {
            return match.decline(e.why());
        }
    }

    /** The last guard against a rewrite that forgot about broadcasting. */
    private static void checkTypes(Rule rule, Operation op, List<Value> replacements) {
        if (replacements.size() != op.resultCount()) {
            throw new IllegalStateException(rule + " gives " + replacements.size() + " results for " + op);
        }
        for (Value result : op.results()) {
            Type after = replacements.get(result.index()).type();
            if (result.isUnused() || result.type().equals(after)) continue;
            if (!(result.type() instanceof TensorType a && after instanceof TensorType b) || a.merge(b) == null) {
                throw new InvalidOpException("the result would be " + after + ", not " + result.type());
            }
        }
    }

    private void count(Rule rule) {
        context.fired(rule.name());
        if (--rewritesLeft < SPARE_REWRITES / 100) lastRules.add(rule.name());
        if (rewritesLeft < 0) {
            throw new Diagnostic(
                    "no-convergence",
                    "the pass " + name + " does not come to an end",
                    "these rules keep firing: " + Texts.join(lastRules),
                    "switch one of them off with --disable-rule, and report this as a bug in Tenon");
        }
    }

    /** Returns what is erased. */
    private List<Operation> replace(Operation op, List<Value> replacements) {
        for (Value result : op.results()) {
            Value replacement = replacements.get(result.index());
            if (!result.isUnused()) keepKnowledge(result, replacement, op);
            revisitUsers(result);
            result.replaceAllUsesWith(replacement);
        }
        return erase(op);
    }

    /** What was known of a result holds for a value made in its place, though not for one that other paths also see. */
    private static void keepKnowledge(Value result, Value replacement, Operation op) {
        if (replacement.producer() == null || replacement.block() != op.block()) return;
        if (result.type() instanceof TensorType before && replacement.type() instanceof TensorType after) {
            TensorType merged = after.merge(before);
            if (merged != null) replacement.setType(merged);
        }
    }

    /** Erases at once what only this op used, so that the next rule sees true use counts. */
    private List<Operation> erase(Operation first) {
        changed = true;
        List<Operation> erased = new ArrayList<>();
        Deque<Operation> dead = new ArrayDeque<>();
        dead.push(first);
        while (!dead.isEmpty()) {
            Operation op = dead.pop();
            if (op.isErased()) continue;
            List<Value> operands = op.operands();
            op.erase();
            erased.add(op);
            for (Value operand : operands) {
                Operation producer = operand.producer();
                if (producer != null && !producer.isErased() && producer.isDead()) dead.push(producer);
                else revisit(operand.onlyUser());
            }
        }
        return erased;
    }
}
