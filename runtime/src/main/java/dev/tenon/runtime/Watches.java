package dev.tenon.runtime;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A copy of a module in which an op with an effect reads each chosen value, so that no rewrite can lose or change it. */
final class Watches {
    static final OpDef OP = new OpDef("runtime.watch", "Shows its operand to the session's watcher.", _ -> {});
    static final Attr<Integer> NUMBER = Attr.i32("number");

    final IrModule module;

    /** By the number of their watch. */
    final List<Value> originals = new ArrayList<>();

    private final Map<Value, Value> copies = new HashMap<>();
    private final Predicate<Value> chosen;

    Watches(IrModule original, Predicate<Value> chosen) {
        this.chosen = chosen;
        module = new IrModule(original.op().copy(copies));
        List<Operation> ops = original.walk(), twins = module.walk();
        for (int i = 0; i < ops.size(); i++) {
            Operation op = ops.get(i), twin = twins.get(i);
            for (int region = 0; region < op.regions().size(); region++) {
                if (op.regions().get(region).blocks().isEmpty()) continue;
                Operation first = twin.body(region).first();
                for (Value argument : op.body(region).arguments()) watch(argument, first);
            }
            for (Value result : op.results()) watch(result, twin.next());
            // A variable tensor is changed in place by the op that takes it.
            for (Value operand : op.operands()) if (operand.producer(Tfl.STATE) != null) watch(operand, twin.next());
        }
    }

    private void watch(Value value, @Nullable Operation before) {
        if (before == null || !(value.type() instanceof TensorType) || !chosen.test(value)) return;
        List<Value> operands = List.of(Objects.requireNonNull(copies.get(value)));
        Operation watch = new Operation(OP, before.location(), operands, List.of(), Attributes.EMPTY);
        watch.set(NUMBER, originals.size());
        originals.add(value);
        before.block().insert(watch, before);
    }
}
