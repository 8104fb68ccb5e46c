package dev.tenon.tensorflow.graph;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.TfDevice;
import dev.tenon.tensorflow.ops.TfExecutor;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where values go unchanged: into and out of calls, branches, loops, islands and device regions, and through Identity.
 * It describes the module as it was when this was made.
 */
final class Flows {
    private static final Set<String> IDENTITIES = Set.of("tf.Identity", "tf.IdentityN", "tf.StopGradient");
    private static final Set<String> WRAPPERS =
            Set.of("tf_executor.graph", "tf_executor.island", "tf_device.launch", "tf_device.cluster");

    private final Map<Use, List<Value>> targets = new HashMap<>();
    private final Map<Value, List<Use>> sources = new HashMap<>();
    /** The bodies of the functions that are also called in ways that are not followed. */
    private final Set<Block> open = new HashSet<>();

    private final List<Operation> ops;
    private final Functions functions;
    private @Nullable Map<Value, Optional<Value>> soleOrigins;

    Flows(IrModule module) {
        functions = new Functions(module);
        ops = module.walk();
        for (Func function : module.functions())
            if (function.isPublic() && function.hasBody()) open.add(function.body());
        for (Operation op : ops) {
            if (follow(op)) continue;
            for (String name : SymbolUses.of(op)) {
                Block body = bodyOf(name, op);
                if (body != null) open.add(body);
            }
        }
    }

    /** The same, and through Switch, Merge and their like, whose operands cannot be added to or taken away. */
    static Flows withDataflow(IrModule module) {
        Flows flows = new Flows(module);
        for (Operation op : flows.ops) {
            if (op.resultCount() < 2) continue;
            boolean merges = op.is(TfExecutor.MERGE);
            boolean moves = op.is(TfExecutor.ENTER) || op.is(TfExecutor.EXIT);
            if (op.is(TfExecutor.NEXT_ITERATION_SOURCE))
                flows.link(TfExecutor.sink(op).use(1), op.result(0));
            if (op.is(TfExecutor.SWITCH)) flows.link(op.use(0), op.result(1));
            else if (!merges && !moves) continue;
            int data = merges ? TfExecutor.dataOperands(op).size() : 1;
            for (int i = 0; i < data; i++) flows.link(op.use(i), op.result(0));
        }
        return flows;
    }

    static boolean isIdentity(Operation op) {
        return IDENTITIES.contains(op.name())
                || (op.is(TfMath.CAST) && op.result().element() instanceof HandleType);
    }

    /** The values that an operand becomes. */
    List<Value> targets(Use use) {
        return targets.getOrDefault(use, List.of());
    }

    List<Use> sources(Value value) {
        return sources.getOrDefault(value, List.of());
    }

    /** Whether a value is computed where it stands, or may come from outside. */
    boolean isOrigin(Value value) {
        return !sources.containsKey(value) || (value.producer() == null && open.contains(value.block()));
    }

    /** Whether an operand is worked on by its op, or may go outside. */
    boolean isEnd(Use use) {
        return !targets.containsKey(use)
                || (use.user().is(Builtin.RETURN) && open.contains(use.user().block()));
    }

    /** The origin that a value always is, or else the value itself. */
    Value soleOrigin(Value value) {
        if (soleOrigins == null) soleOrigins = findSoleOrigins();
        return soleOrigins.getOrDefault(value, Optional.empty()).orElse(value);
    }

    @Nullable
    Tensor constant(Value value) {
        return soleOrigin(value).constant();
    }

    private Map<Value, Optional<Value>> findSoleOrigins() {
        Map<Value, Optional<Value>> found = new HashMap<>();
        Deque<Value> pending = new ArrayDeque<>();
        for (Operation op : ops) {
            for (Value value : op.operands())
                if (isOrigin(value) && found.put(value, Optional.of(value)) == null) pending.add(value);
        }
        while (!pending.isEmpty()) {
            Value value = pending.remove();
            Optional<Value> origin = Objects.requireNonNull(found.get(value));
            for (Use use : value.uses()) {
                for (Value target : targets(use)) {
                    Optional<Value> before = found.get(target);
                    if (isOrigin(target) || (before != null && (before.isEmpty() || before.equals(origin)))) continue;
                    found.put(target, before == null ? origin : Optional.empty());
                    pending.add(target);
                }
            }
        }
        return found;
    }

    private boolean follow(Operation op) {
        Construct functional = Construct.ofFunctional(op);
        Construct regional = Construct.ofRegional(op);
        Attr<String> callee = TfDevice.CALLS.get(op.def());
        if (callee != null) return followCall(op, List.of(op.get(callee)), 0, false);
        if (functional != null)
            return followCall(op, functional.functions(op), functional.firstArgument(), functional == Construct.WHILE);
        if (regional == Construct.WHILE) {
            followLoop(op, op.body(0), op.body(1));
        } else if (regional != null || WRAPPERS.contains(op.name())) {
            for (Region region : op.regions()) link(region.entry().terminator(), 0, op.results());
        } else if (isIdentity(op)) {
            link(op, 0, op.results());
        }
        return false;
    }

    private boolean followCall(Operation op, List<String> names, int firstArgument, boolean loop) {
        List<Block> bodies = new ArrayList<>();
        for (String name : names) {
            Block body = bodyOf(name, op);
            int results = loop && bodies.isEmpty() ? 1 : op.resultCount();
            if (body == null
                    || !body.terminator().is(Builtin.RETURN)
                    || body.arguments().size() != op.operandCount() - firstArgument
                    || body.terminator().operandCount() != results) return false;
            bodies.add(body);
        }
        if (loop) followLoop(op, bodies.get(0), bodies.get(1));
        for (Block body : loop ? List.<Block>of() : bodies) {
            link(op, firstArgument, body.arguments());
            link(body.terminator(), 0, op.results());
        }
        return true;
    }

    private void followLoop(Operation loop, Block condition, Block body) {
        boolean forwards = condition.terminator().operandCount() > 1;
        for (Operation from : List.of(loop, body.terminator())) link(from, 0, condition.arguments());
        for (Operation from : forwards ? List.of(condition.terminator()) : List.of(loop, body.terminator())) {
            link(from, forwards ? 1 : 0, body.arguments());
            link(from, forwards ? 1 : 0, loop.results());
        }
    }

    private @Nullable Block bodyOf(String name, Operation user) {
        Func function = functions.has(name) ? functions.get(name, user) : null;
        return function != null && function.hasBody() ? function.body() : null;
    }

    private void link(Operation from, int first, List<Value> values) {
        for (int i = 0; i < Math.min(values.size(), from.operandCount() - first); i++)
            link(from.use(first + i), values.get(i));
    }

    private void link(Use use, Value target) {
        if (!(target.type() instanceof TensorType)) return;
        targets.computeIfAbsent(use, _ -> new ArrayList<>(1)).add(target);
        sources.computeIfAbsent(target, _ -> new ArrayList<>(1)).add(use);
    }
}
