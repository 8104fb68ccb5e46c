package dev.tenon.lite.file;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Signature;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflOp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns a block into a {@link Subgraph}, and each region in it into another. A subgraph cannot see outside itself, so
 * a region gets its own copy of the constants that it uses, and all other outer values as extra inputs.
 */
final class Outliner {
    private final List<@Nullable Subgraph> all;
    private final Buffers buffers;
    private final List<Subgraph.Entry> tensors = new ArrayList<>();
    private final List<Subgraph.Operator> operators = new ArrayList<>();
    private final Map<Value, Integer> numbers = new HashMap<>();
    private final Map<Value, String> outputNames = new HashMap<>();
    private final Map<List<Object>, Integer> constants = new HashMap<>();
    private final Map<String, Integer> nameUses = new HashMap<>();

    private Outliner(List<@Nullable Subgraph> all, Buffers buffers) {
        this.all = all;
        this.buffers = buffers;
    }

    /** The signatures come first, since the interpreter's plain entry point runs subgraph 0. */
    static List<Subgraph> subgraphsOf(IrModule module, Buffers buffers) {
        List<Func> entries = new ArrayList<>();
        List<Func> initializers = new ArrayList<>();
        for (Func function : module.entryPoints()) {
            (function.op().get(Tfl.INITIALIZER) ? initializers : entries).add(function);
        }
        List<@Nullable Subgraph> all = new ArrayList<>();
        while (all.size() < entries.size() + initializers.size()) all.add(null);
        for (int i = 0; i < entries.size(); i++) {
            Outliner outliner = new Outliner(all, buffers);
            for (int k = 0; k < initializers.size(); k++) outliner.callOnce(entries.size() + k);
            all.set(i, outliner.entry(entries.get(i)));
        }
        for (int k = 0; k < initializers.size(); k++) {
            Func function = initializers.get(k);
            Subgraph subgraph = new Outliner(all, buffers).region(function.name(), function.body(), List.of(), false);
            all.set(entries.size() + k, subgraph);
        }
        List<Subgraph> complete = new ArrayList<>();
        for (Subgraph subgraph : all) complete.add(Objects.requireNonNull(subgraph));
        return complete;
    }

    private void callOnce(int subgraph) {
        Attributes target = Attributes.EMPTY.with(TflControl.INIT_SUBGRAPH, subgraph);
        Operation op = new Operation(TflControl.CALL_ONCE, Location.UNKNOWN, List.of(), List.of(), target);
        operators.add(new Subgraph.Operator(op, List.of(), List.of(), List.of()));
    }

    private Subgraph entry(Func function) {
        Signature signature = Signature.of(function);
        List<Integer> inputs = new ArrayList<>();
        for (Value argument : function.arguments()) {
            inputs.add(define(argument, unique(signature.inputs().get(argument.index()))));
        }
        List<Value> results = function.results();
        List<String> names = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            names.add(unique(signature.outputs().get(i)));
            outputNames.putIfAbsent(results.get(i), names.get(i));
        }
        addOperators(function.body());
        List<Integer> outputs = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            Tensor constant = results.get(i).constant();
            outputs.add(
                    constant == null
                            ? numberOf(results.get(i))
                            : add(names.get(i), constant.type(), buffers.add(constant)));
        }
        return new Subgraph(signature.key(), signature, tensors, inputs, outputs, operators);
    }

    private Subgraph region(String name, Block block, List<Value> captures, boolean returnsCaptures) {
        List<Integer> inputs = new ArrayList<>();
        for (Value argument : block.arguments()) inputs.add(define(argument, unique("argument")));
        for (Value capture : captures) inputs.add(define(capture, nameFor(capture)));
        addOperators(block);
        List<Integer> outputs = numbersOf(block.terminator().operands());
        if (returnsCaptures) outputs.addAll(numbersOf(captures));
        return new Subgraph(name, null, tensors, inputs, outputs, operators);
    }

    private void addOperators(Block block) {
        for (Operation op = block.first(); op != null; op = op.next()) {
            if (op.has(Trait.CONSTANT) || op.has(Trait.TERMINATOR) || op.is(Tfl.NO_VALUE)) continue;
            if (op.is(Tfl.STATE)) {
                numbers.put(op.result(), tensors.size());
                tensors.add(new Subgraph.Entry(nameFor(op.result()), op.result().tensorType(), Buffers.NONE, true));
                continue;
            }
            if (!(op.def() instanceof TflOp def) || def.code() == TflOp.NO_CODE) {
                throw new IllegalStateException("no operator stands for " + op);
            }
            List<Integer> inputs = numbersOf(op.operands());
            List<Integer> outputs = new ArrayList<>(op.resultCount());
            for (Value result : op.results()) outputs.add(define(result, nameFor(result)));
            List<Integer> subgraphs = op.regions().isEmpty() ? List.of() : outline(op, inputs, outputs);
            operators.add(new Subgraph.Operator(op, inputs, outputs, subgraphs));
        }
    }

    /** Appends the captured values to the operator's inputs. A loop has to carry them, so it also gives them back. */
    private List<Integer> outline(Operation op, List<Integer> inputs, List<Integer> outputs) {
        List<Value> captures = new ArrayList<>();
        for (Value value : op.captures()) if (value.constant() == null && !value.isNone()) captures.add(value);
        boolean loops = op.is(TflControl.WHILE);
        inputs.addAll(numbersOf(captures));
        if (loops)
            for (Value capture : captures) outputs.add(add(unique("unused"), capture.tensorType(), Buffers.NONE));
        List<Integer> subgraphs = new ArrayList<>();
        for (int region = 0; region < op.regions().size(); region++) {
            int index = all.size();
            all.add(null);
            String name = op.def().shortName() + "_" + index;
            all.set(index, new Outliner(all, buffers).region(name, op.body(region), captures, loops && region == 1));
            subgraphs.add(index);
        }
        return subgraphs;
    }

    private List<Integer> numbersOf(List<Value> values) {
        List<Integer> found = new ArrayList<>(values.size());
        for (Value value : values) found.add(numberOf(value));
        return found;
    }

    private int numberOf(Value value) {
        if (value.isNone()) return Subgraph.NO_TENSOR;
        Tensor tensor = value.constant();
        if (tensor == null) return Objects.requireNonNull(numbers.get(value), "a value is used before it is defined");
        int buffer = buffers.add(tensor);
        Integer known = constants.putIfAbsent(List.of(tensor.type(), buffer), tensors.size());
        return known != null ? known : add(unique(sourceName(value)), tensor.type(), buffer);
    }

    private int define(Value value, String name) {
        int number = add(name, value.tensorType(), Buffers.NONE);
        numbers.put(value, number);
        return number;
    }

    private int add(String name, TensorType type, int buffer) {
        tensors.add(new Subgraph.Entry(name, type, buffer, false));
        return tensors.size() - 1;
    }

    private String nameFor(Value value) {
        String given = outputNames.get(value);
        return given != null ? given : unique(sourceName(value));
    }

    private static String sourceName(Value value) {
        Operation op = value.producer();
        if (op == null) return "argument";
        return op.location().name().isEmpty()
                ? op.def().shortName()
                : op.location().name();
    }

    private String unique(String wanted) {
        Integer uses = nameUses.putIfAbsent(wanted, 1);
        if (uses == null) return wanted;
        int suffix = uses;
        while (nameUses.putIfAbsent(wanted + "_" + suffix, 1) != null) suffix++;
        nameUses.put(wanted, suffix + 1);
        return wanted + "_" + suffix;
    }
}
