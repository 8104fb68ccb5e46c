package dev.tenon.lite.file;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.convention.TensorLabels;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.lite.ops.TflRecurrent;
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
    private final @Nullable TfliteReader source;
    private final List<Subgraph.Entry> tensors = new ArrayList<>();
    private final List<Subgraph.Operator> operators = new ArrayList<>();
    private final Map<Value, Integer> numbers = new HashMap<>();
    private final Map<Value, FileTensor> outputTensors = new HashMap<>();
    private final Map<List<Object>, Integer> constants = new HashMap<>();
    private final Map<String, Integer> nameUses = new HashMap<>();

    private Outliner(List<@Nullable Subgraph> all, Buffers buffers, @Nullable TfliteReader source) {
        this.all = all;
        this.buffers = buffers;
        this.source = source;
    }

    /** The signatures come first, since the interpreter's plain entry point runs subgraph 0. */
    static List<Subgraph> subgraphsOf(IrModule module, Buffers buffers, @Nullable TfliteReader source) {
        List<Func> entries = new ArrayList<>();
        List<Func> initializers = new ArrayList<>();
        for (Func function : module.entryPoints()) {
            (function.op().get(Tfl.INITIALIZER) ? initializers : entries).add(function);
        }
        List<@Nullable Subgraph> all = new ArrayList<>();
        while (all.size() < entries.size() + initializers.size()) all.add(null);
        for (int i = 0; i < entries.size(); i++) {
            Outliner outliner = new Outliner(all, buffers, source);
            for (int k = 0; k < initializers.size(); k++) outliner.callOnce(entries.size() + k);
            all.set(i, outliner.entry(entries.get(i), i));
        }
        for (int k = 0; k < initializers.size(); k++) {
            Func function = initializers.get(k);
            Outliner outliner = new Outliner(all, buffers, source);
            all.set(entries.size() + k, outliner.region(function.name(), function.body(), List.of(), List.of(), false));
        }
        List<Subgraph> complete = new ArrayList<>();
        for (Subgraph subgraph : all) complete.add(Objects.requireNonNull(subgraph));
        return complete;
    }

    private void callOnce(int subgraph) {
        Attributes target = Attributes.EMPTY.with(TflControl.INIT_SUBGRAPH, subgraph);
        Operation op = new Operation(TflControl.CALL_ONCE, Location.UNKNOWN, List.of(), List.of(), target);
        operators.add(new Subgraph.Operator(op, null, List.of(), List.of(), List.of(), List.of()));
    }

    private Subgraph entry(Func function, int index) {
        Signature signature = Signature.of(function);
        TensorLabels labels = TensorLabels.of(function, signature);
        EntryPoint original = source == null ? null : source.entries.get(index);
        List<Integer> inputs = new ArrayList<>();
        for (Value argument : function.arguments()) {
            FileTensor was = original == null ? null : original.tensor(original.inputs.get(argument.index()));
            inputs.add(define(argument, stored(argument, was, labels.inputs().get(argument.index()))));
        }
        List<Value> results = function.results();
        List<FileTensor> named = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            FileTensor was = original == null ? null : original.tensor(original.outputs.get(i));
            named.add(stored(results.get(i), was, labels.outputs().get(i)));
            outputTensors.putIfAbsent(results.get(i), named.get(i));
        }
        addOperators(function.body());
        List<Integer> outputs = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            Tensor constant = results.get(i).constant();
            outputs.add(
                    constant == null
                            ? numberOf(results.get(i))
                            : addConstant(named.get(i).name(), constant));
        }
        if (original != null) {
            return new Subgraph(
                    original.graphName(),
                    original.renumbered(index, inputs, outputs),
                    tensors,
                    inputs,
                    outputs,
                    operators);
        }
        TfliteFile.Entry declared = new TfliteFile.Entry(
                signature.key(), index, named(signature.inputs(), inputs), named(signature.outputs(), outputs));
        return new Subgraph(signature.key(), declared, tensors, inputs, outputs, operators);
    }

    private static List<TfliteFile.Named> named(List<String> names, List<Integer> tensors) {
        List<TfliteFile.Named> named = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) named.add(new TfliteFile.Named(names.get(i), tensors.get(i)));
        return named;
    }

    /** {@code were} are the arguments as a file had them, if it did. */
    private Subgraph region(
            String name, Block block, List<FileTensor> were, List<Value> captures, boolean returnsCaptures) {
        List<Integer> inputs = new ArrayList<>();
        for (Value argument : block.arguments())
            inputs.add(define(argument, stored(argument, at(were, argument), "argument")));
        for (Value capture : captures) inputs.add(define(capture, stored(capture, null, sourceName(capture))));
        addOperators(block);
        List<Integer> outputs = numbersOf(block.terminator().operands());
        if (returnsCaptures) outputs.addAll(numbersOf(captures));
        return new Subgraph(name, null, tensors, inputs, outputs, operators);
    }

    private static @Nullable FileTensor at(List<FileTensor> tensors, Value value) {
        return value.index() < tensors.size() ? tensors.get(value.index()) : null;
    }

    private void addOperators(Block block) {
        for (Operation op = block.first(); op != null; op = op.next()) {
            if (op.has(Trait.CONSTANT) || op.has(Trait.TERMINATOR) || op.is(Tfl.NO_VALUE)) continue;
            if (op.is(Tfl.STATE)) {
                FileTensor output = outputTensors.get(op.result());
                String name = output != null ? output.name() : unique(sourceName(op.result()));
                define(op.result(), FileTensor.of(name, op.result().tensorType(), true));
                continue;
            }
            FileOperator origin = source == null ? null : source.originOf(op);
            if (!(op.def() instanceof TflOp def) || (def.code() == TflOp.NO_CODE && origin == null)) {
                throw new IllegalStateException("no operator stands for " + op);
            }
            List<FileTensor> were = origin == null ? List.of() : origin.results();
            // Results are named first, since weights that a rule made have their op's location too.
            List<FileTensor> results = new ArrayList<>(op.resultCount());
            for (Value result : op.results()) {
                FileTensor output = outputTensors.get(result);
                results.add(output != null ? output : stored(result, at(were, result), sourceName(result)));
            }
            List<Integer> inputs = numbersOf(op.operands());
            List<Integer> outputs = new ArrayList<>(op.resultCount());
            for (Value result : op.results()) outputs.add(define(result, results.get(result.index())));
            List<Integer> intermediates = new ArrayList<>(0);
            if (origin != null) {
                for (FileTensor each : origin.intermediates()) intermediates.add(add(each, Buffers.NONE));
            } else {
                for (TensorType each : op.get(TflRecurrent.INTERMEDIATES))
                    intermediates.add(add(FileTensor.of("intermediate", each, false), Buffers.NONE));
            }
            List<Integer> subgraphs = op.regions().isEmpty() ? List.of() : outline(op, were, inputs, outputs);
            operators.add(new Subgraph.Operator(op, origin, inputs, outputs, intermediates, subgraphs));
        }
    }

    /** Appends the captured values to the operator's inputs. A loop has to carry them, so it also gives them back. */
    private List<Integer> outline(Operation op, List<FileTensor> were, List<Integer> inputs, List<Integer> outputs) {
        List<Value> captures = new ArrayList<>();
        for (Value value : op.captures()) if (value.constant() == null && !value.isNone()) captures.add(value);
        boolean loops = op.is(TflControl.WHILE);
        inputs.addAll(numbersOf(captures));
        if (loops) for (Value capture : captures) outputs.add(add(stored(capture, null, "unused"), Buffers.NONE));
        List<Integer> subgraphs = new ArrayList<>();
        for (int region = 0; region < op.regions().size(); region++) {
            int index = all.size();
            all.add(null);
            String name = op.def().shortName() + "_" + index;
            Outliner inner = new Outliner(all, buffers, source);
            all.set(index, inner.region(name, op.body(region), were, captures, loops && region == 1));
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
        FileTensor packed = packedFormOf(tensor);
        boolean asNibbles = packed == null && TflQuantization.isPacked(value);
        int buffer = packed != null ? Buffers.NONE : buffers.add(asNibbles ? Nibbles.packed(tensor) : tensor);
        List<Object> key = packed != null ? List.of(packed) : List.of(tensor.type(), buffer);
        Integer known = constants.putIfAbsent(key, tensors.size());
        if (known != null) return known;
        String name = constantName(value);
        return asNibbles
                ? add(FileTensor.of(name, tensor.type(), false).asNibbles(), buffer)
                : addConstant(name, tensor);
    }

    private @Nullable FileTensor packedFormOf(Tensor constant) {
        FileTensor origin = source == null ? null : source.originOf(constant);
        return origin != null && origin.isPacked() ? origin : null;
    }

    private int addConstant(String name, Tensor constant) {
        FileTensor packed = packedFormOf(constant);
        if (packed != null) return add(packed, buffers.add(packed.data()));
        return add(FileTensor.of(name, constant.type(), false), buffers.add(constant));
    }

    private int define(Value value, FileTensor tensor) {
        int number = add(tensor, Buffers.NONE);
        numbers.put(value, number);
        return number;
    }

    private int add(FileTensor tensor, int buffer) {
        tensors.add(new Subgraph.Entry(tensor.markingRank(marksRanks()), buffer));
        return tensors.size() - 1;
    }

    /** In a file that marks some ranks, a scalar without the mark would be read as unranked. */
    private boolean marksRanks() {
        return source == null || source.file.marksRanks();
    }

    /** The tensor that a value {@code was} in a file, if that still fits it, and else a new one. */
    private FileTensor stored(Value value, @Nullable FileTensor was, String name) {
        if (was == null || !was.element().equals(value.element()))
            return FileTensor.of(unique(name), value.tensorType(), false);
        nameUses.putIfAbsent(was.name(), 1);
        return was;
    }

    /** A name that lists many fused nodes runs to hundreds of bytes, so it is not repeated for each of their weights. */
    private String constantName(Value constant) {
        String name = sourceName(constant);
        return unique(nameUses.containsKey(name) ? Location.nodesOf(name).getFirst() : name);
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
