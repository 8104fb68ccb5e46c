package dev.tenon.stablehlo.pass;

import static dev.tenon.ir.TupleType.tensorsIn;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.TupleType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloControl;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replaces each value by the tensors in it: several for a tuple, and none for a token. */
final class FlattenTuples implements Pass {
    private static final Attribute.Dict NO_ATTRIBUTES = new Attribute.Dict(Map.of());

    private static final List<OpDef> CARRIERS = List.of(
            Builtin.CALL,
            HloControl.CASE,
            HloControl.COMPOSITE,
            HloControl.CUSTOM_CALL,
            HloControl.IF,
            HloControl.OPTIMIZATION_BARRIER,
            HloControl.WHILE);

    @Override
    public String name() {
        return "stablehlo-flatten-tuple";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        for (Func function : module.functions()) {
            if (!function.hasBody()) continue;
            spread(function, Func.ARGUMENT_ATTRS, function.arguments());
            spread(function, Func.RESULT_ATTRS, function.results());
            flatten(function.body(), new HashMap<>());
        }
    }

    /** Keeps each tensor's attributes at its position. */
    private static void spread(Func function, Attr<List<Attribute.Dict>> attr, List<Value> values) {
        List<Attribute.Dict> before = function.op().get(attr);
        if (areTensors(values) || before.size() != values.size()) return;
        List<Attribute.Dict> after = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Type type = values.get(i).type();
            Attribute.Dict own = type instanceof TensorType ? before.get(i) : NO_ATTRIBUTES;
            after.addAll(Collections.nCopies(tensorsIn(List.of(type)).size(), own));
        }
        function.op().set(attr, after);
    }

    private static void flatten(Block block, Map<Value, List<Value>> parts) {
        List<Value> replaced = areTensors(block.arguments()) ? List.of() : List.copyOf(block.arguments());
        List<Value> added = new ArrayList<>();
        for (Type type : tensorsIn(Operation.typesOf(replaced))) added.add(block.addArgument(type));
        distribute(added, replaced, parts);
        List<Operation> gone = new ArrayList<>();
        for (Operation op : block.ops()) {
            for (Region region : op.regions()) for (Block nested : region.blocks()) flatten(nested, parts);
            if (areTensors(op.operands()) && areTensors(op.results())) continue;
            List<Value> operands = new ArrayList<>();
            for (Value operand : op.operands()) operands.addAll(parts.getOrDefault(operand, List.of(operand)));
            if (op.has(Trait.TERMINATOR)) {
                op.setOperands(operands);
            } else {
                distribute(resultsOf(op, operands), op.results(), parts);
                gone.add(op);
            }
        }
        for (Operation op : gone) op.erase();
        for (int i = replaced.size() - 1; i >= 0; i--) block.removeArgument(i);
    }

    private static List<Value> resultsOf(Operation op, List<Value> operands) {
        if (op.is(HloControl.TUPLE)) return operands;
        if (op.name().equals("stablehlo.after_all") || op.name().equals("stablehlo.create_token")) return List.of();
        List<TensorType> types = tensorsIn(Operation.typesOf(op.results()));
        if (op.is(HloControl.GET_TUPLE_ELEMENT) && op.operand(0).type() instanceof TupleType(List<Type> elements)) {
            int start = tensorsIn(elements.subList(0, op.get(HloAttrs.INDEX))).size();
            return operands.subList(start, start + types.size());
        }
        if (!CARRIERS.contains(op.def())) {
            throw new Diagnostic(
                    "unsupported-op",
                    "the model is not a function from tensors to tensors",
                    List.of(new Diagnostic.Detail(
                            op.describe(),
                            "it exchanges data with the host or with another device",
                            "pass the data as arguments and results, and export the model again")));
        }
        Operation flat = new Operation(op.def(), op.location(), operands, types, op.attributes());
        for (Region region : op.regions()) flat.addRegion().add(region.entry());
        return op.block().insert(flat, op).results();
    }

    private static void distribute(List<Value> tensors, List<Value> wholes, Map<Value, List<Value>> parts) {
        int at = 0;
        for (Value whole : wholes) {
            int count = tensorsIn(List.of(whole.type())).size();
            if (whole.type() instanceof TensorType) whole.replaceAllUsesWith(tensors.get(at));
            else parts.put(whole, tensors.subList(at, at + count));
            at += count;
        }
    }

    private static boolean areTensors(List<Value> values) {
        for (Value value : values) if (!(value.type() instanceof TensorType)) return false;
        return true;
    }
}
