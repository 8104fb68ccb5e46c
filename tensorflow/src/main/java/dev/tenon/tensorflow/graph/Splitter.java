package dev.tenon.tensorflow.graph;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.Tf;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * Replaces each value of some families by any number of parts, or by none. The caller rewrites the ops that make and use
 * the values, and this class the calls, branches, loops and functions that hand them on.
 */
final class Splitter {
    private static final OpDef STAND_IN = new OpDef("tf.StandIn", "Parts that are not made yet.", Semantics.UNKNOWN);
    /** Attributes that have an entry for each operand or result, and that an op can do without. */
    private static final Set<String> POSITIONAL = Set.of(
            "T", "Tin", "Tout", "output_shapes", "_output_shapes", "_read_only_resource_inputs", "tf._input_shapes");

    private final IrModule module;
    private final Map<Value, List<Value>> standIns = new LinkedHashMap<>();
    private final Map<Value, Value> made = new HashMap<>();
    private final Set<Value> defined = new HashSet<>();
    private final Map<Operation, Function<Builder, List<Value>>> rewrites = new HashMap<>();

    Splitter(IrModule module) {
        this.module = module;
    }

    void split(Family family, List<? extends Type> parts) {
        for (Value value : family.values())
            standIns.put(
                    value, new Operation(STAND_IN, Location.UNKNOWN, List.of(), parts, Attributes.EMPTY).results());
    }

    /** Has an op replaced. The rewrite gives the op's new results in order, with the parts of those that are split. */
    void rewrite(Operation op, Function<Builder, List<Value>> rewrite) {
        rewrites.put(op, rewrite);
    }

    List<Value> parts(Value value) {
        return Objects.requireNonNull(standIns.get(value)).stream()
                .map(this::resolved)
                .toList();
    }

    /** States a value's parts. An argument that is defined so is dropped. */
    void define(Value value, List<Value> parts) {
        List<Value> awaited = Objects.requireNonNull(standIns.get(value));
        for (int i = 0; i < awaited.size(); i++) made.put(awaited.get(i), parts.get(i));
        defined.add(value);
    }

    private Value resolved(Value part) {
        for (Value next = made.get(part); next != null; next = made.get(part)) part = next;
        return part;
    }

    void finish() {
        List<Operation> ops = module.walk();
        for (Func function : module.functions()) if (function.hasBody()) splitAttributes(function);
        for (Operation op : ops) {
            Function<Builder, List<Value>> rewrite = rewrites.get(op);
            if (rewrite != null) apply(op, rewrite);
            else handOn(op);
        }
        for (Operation op : module.walk()) {
            for (Region region : op.regions()) for (Block block : region.blocks()) splitArguments(block);
        }
        for (List<Value> parts : standIns.values()) for (Value part : parts) part.replaceAllUsesWith(resolved(part));
    }

    private void apply(Operation op, Function<Builder, List<Value>> rewrite) {
        Builder b = new Builder(Tf.CONST, op);
        try {
            replace(op, rewrite.apply(b), b);
        } catch (InvalidOpException e) {
            throw e.at(op);
        }
    }

    private void replace(Operation op, List<Value> values, Builder b) {
        int next = 0;
        for (Value result : op.results()) {
            List<Value> parts = standIns.get(result);
            if (parts == null) {
                Value value = values.get(next++);
                if (!result.isUnused()) result.replaceAllUsesWith(as(result.type(), value, b));
                continue;
            }
            List<Value> given = new ArrayList<>();
            for (Value part : parts) given.add(as(part.type(), values.get(next++), b));
            define(result, given);
        }
        op.erase();
    }

    private static Value as(Type type, Value value, Builder b) {
        if (type instanceof TensorType declared && declared.merge(value.tensorType()) == null)
            throw new InvalidOpException("it gives a " + value.type() + ", but is declared to give a " + type);
        return Edits.cast(b, value, type);
    }

    private void handOn(Operation op) {
        boolean gives = op.results().stream().anyMatch(standIns::containsKey);
        if (!gives && op.operands().stream().noneMatch(standIns::containsKey)) return;
        Builder b = new Builder(Tf.CONST, op);
        List<Value> operands = expanded(op.operands());
        op.setAttributes(withoutPositional(op));
        if (!gives) {
            op.setOperands(operands);
        } else if (Flows.isIdentity(op)) {
            replace(op, operands, b);
        } else {
            Operation longer =
                    Edits.insert(b, op.def(), operands, Operation.typesOf(expanded(op.results())), op.attributes());
            for (Region region : op.regions()) longer.addRegion().add(region.entry());
            replace(op, longer.results(), b);
        }
    }

    private static Attributes withoutPositional(Operation op) {
        Map<String, Attribute> kept = op.attributes().toMap();
        kept.keySet().removeAll(POSITIONAL);
        return Attributes.of(kept);
    }

    private List<Value> expanded(List<Value> values) {
        List<Value> expanded = new ArrayList<>();
        for (Value value : values) expanded.addAll(standIns.containsKey(value) ? parts(value) : List.of(value));
        return expanded;
    }

    private void splitArguments(Block block) {
        List<Value> before = List.copyOf(block.arguments());
        if (before.stream().noneMatch(standIns::containsKey)) return;
        for (Value argument : before) {
            List<Value> parts = standIns.get(argument);
            if (parts == null) argument.replaceAllUsesWith(block.addArgument(argument.type()));
            else if (!defined.contains(argument))
                define(
                        argument,
                        parts.stream()
                                .map(part -> block.addArgument(part.type()))
                                .toList());
        }
        for (int i = before.size() - 1; i >= 0; i--) block.removeArgument(i);
    }

    private void splitAttributes(Func function) {
        splitAttributes(function.op(), Func.ARGUMENT_ATTRS, function.arguments(), defined);
        Operation last = function.body().terminator();
        if (last.is(Builtin.RETURN)) splitAttributes(function.op(), Func.RESULT_ATTRS, last.operands(), Set.of());
    }

    private void splitAttributes(
            Operation function, Attr<List<Attribute.Dict>> attr, List<Value> values, Set<Value> dropped) {
        if (values.stream().noneMatch(standIns::containsKey)) return;
        List<Attribute.Dict> before = function.get(attr);
        function.setAttributes(withoutPositional(function).without(attr.name()).without(Func.DECLARED_TYPE.name()));
        List<Attribute.Dict> after = new ArrayList<>();
        for (int i = 0; i < Math.min(before.size(), values.size()); i++) {
            List<Value> parts = standIns.get(values.get(i));
            if (parts == null) after.add(before.get(i));
            else if (!dropped.contains(values.get(i)))
                after.addAll(Collections.nCopies(parts.size(), new Attribute.Dict(Map.of())));
        }
        if (!after.isEmpty()) function.set(attr, after);
    }
}
