package dev.tenon.opt;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Inliner;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.tensorflow.ops.TfCalls;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** MLIR's {@code inline}, which unlike a conversion may leave calls. */
final class InlineCalls implements Pass {
    private static final Attr<Boolean> NO_INLINE = Attr.bool("tf._noinline").orElse(false);

    @Override
    public String name() {
        return "inline";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        new RemoveDeadSymbols().run(module, context);
        Set<String> kept = recursive(module);
        // The inliner starts from public functions, but a private one may be a branch, and have calls too.
        Map<Operation, Attributes> own = new LinkedHashMap<>();
        for (Func function : module.functions()) {
            if (isMarked(function.op())) kept.add(function.name());
            if (function.isPublic()) continue;
            own.put(function.op(), function.op().attributes());
            function.op().set(Func.VISIBILITY, "public");
        }
        try {
            new Inliner(TfCalls.PLAIN, call -> !isMarked(call) && !kept.contains(callee(call))).run(module, context);
        } finally {
            own.forEach(Operation::setAttributes);
        }
        new RemoveDeadSymbols().run(module, context);
    }

    private static boolean isMarked(Operation op) {
        return op.get(NO_INLINE) || op.attributes().find("no_inline") != null;
    }

    private static String callee(Operation call) {
        return call.get(Objects.requireNonNull(TfCalls.PLAIN.get(call.def())));
    }

    /** The functions on a cycle of calls, or between two. */
    private static Set<String> recursive(IrModule module) {
        Map<String, Set<String>> callees = new HashMap<>(), callers = new HashMap<>();
        for (Func function : module.functions()) {
            for (Operation op : function.op().walk()) {
                if (!TfCalls.PLAIN.containsKey(op.def())) continue;
                callees.computeIfAbsent(function.name(), _ -> new HashSet<>()).add(callee(op));
                callers.computeIfAbsent(callee(op), _ -> new HashSet<>()).add(function.name());
            }
        }
        Set<String> left = new HashSet<>(module.symbols().keySet());
        Deque<String> pending = new ArrayDeque<>(left);
        while (!pending.isEmpty()) {
            String name = pending.pop();
            Set<String> below = callees.getOrDefault(name, Set.of()), above = callers.getOrDefault(name, Set.of());
            if ((!below.isEmpty() && !above.isEmpty()) || !left.remove(name)) continue;
            for (String other : below)
                Objects.requireNonNull(callers.get(other)).remove(name);
            for (String other : above)
                Objects.requireNonNull(callees.get(other)).remove(name);
            pending.addAll(below);
            pending.addAll(above);
        }
        return left;
    }
}
