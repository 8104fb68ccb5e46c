package dev.tenon.ir.rewrite;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rewrites a module until the target takes every op, and reports together all that it still does not. */
public final class Legalize implements RulePass {
    private static final int MOST_REPORTED = 25;

    /** What a module is converted to. */
    public interface Target {
        /** Why the op cannot stay, or null if it can. */
        @Nullable
        String refusal(Operation op);

        /** What the user can do about an op that cannot stay. */
        String fix(Operation op, String why);

        /** The same for an op that the model does not have, but that one of its ops became. */
        default String fixOrigin(Operation op, String why) {
            return fix(op, why);
        }

        /** Completes "2 of 412 ops in signature x ...". */
        String complaint();
    }

    private final Rewrite rewrite;
    private final Target target;

    public Legalize(Rewrite rewrite, Target target) {
        this.rewrite = rewrite;
        this.target = target;
    }

    @Override
    public String name() {
        return rewrite.name();
    }

    @Override
    public List<Rule> rules() {
        return rewrite.rules();
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Map<Operation, List<String>> declined = rewrite.apply(module, context);
        Map<List<String>, List<Operation>> refused = new LinkedHashMap<>();
        Set<String> signatures = new LinkedHashSet<>();
        int total = 0;
        int count = 0;
        boolean inInitializer = false;
        for (Func function : module.functions()) {
            for (Operation op : function.op().walk()) {
                String refusal = op.is(Builtin.RETURN) ? null : target.refusal(op);
                if (refusal != null || !(op.has(Trait.CONSTANT) || op.has(Trait.TERMINATOR))) total++;
                if (refusal == null) continue;
                List<String> reasons = declined.getOrDefault(op, List.of());
                String why = reasons.isEmpty() ? refusal : String.join("; ", new LinkedHashSet<>(reasons));
                PassContext.Origin origin = context.originOf(op);
                refused.computeIfAbsent(
                                List.of(origin == null ? op.name() : origin.name(), why), _ -> new ArrayList<>())
                        .add(op);
                if (Signature.isOn(function) || !function.results().isEmpty())
                    signatures.add(Signature.of(function).key());
                else inInitializer = true;
                count++;
            }
        }
        if (refused.isEmpty()) return;
        List<String> places = new ArrayList<>();
        if (!signatures.isEmpty())
            places.add("signature" + (signatures.size() > 1 ? "s " : " ") + Texts.quoteSome(signatures));
        if (inInitializer) places.add("the model's initializer");
        String where = " in " + String.join(" and ", places) + " ";
        throw new Diagnostic(
                "unsupported-op",
                count + " of " + Texts.count(total, "op") + where + target.complaint(),
                details(refused, context));
    }

    /** Ops of one kind that are refused for one reason share an entry. */
    private List<Diagnostic.Detail> details(Map<List<String>, List<Operation>> refused, PassContext context) {
        List<Diagnostic.Detail> details = new ArrayList<>();
        List<String> rest = new ArrayList<>();
        refused.forEach((key, ops) -> {
            if (details.size() < MOST_REPORTED) details.add(detail(ops, key.getLast(), context));
            else rest.add(key.getFirst());
        });
        if (!rest.isEmpty())
            details.add(new Diagnostic.Detail("also " + Texts.join(new LinkedHashSet<>(rest)), "", ""));
        return details;
    }

    private Diagnostic.Detail detail(List<Operation> ops, String why, PassContext context) {
        Operation op = ops.getFirst();
        String more = ops.size() > 1 ? ", and " + (ops.size() - 1) + " more like it" : "";
        PassContext.Origin origin = context.originOf(op);
        if (origin == null) return new Diagnostic.Detail(op.describe() + more, why, target.fix(op, why));
        return new Diagnostic.Detail(
                Operation.describe(origin.name(), origin.operands(), op.location()) + more,
                "it needs " + op.def().shortName() + ": " + why,
                target.fixOrigin(op, why));
    }
}
