package dev.tenon.tensorflow.io;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.Input;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.convention.TensorLabels;
import dev.tenon.tensorflow.io.Entry.Port;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfExecutor;
import dev.tenon.tensorflow.ops.TfSavedModel;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.ops.TfTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds a module from some entries of a model, with the functions and variables that they reach and no others. */
final class ModuleImporter {

    private final MetaGraph model;
    private final @Nullable Path folder;
    private final boolean keepsInternals;
    private final SourceLines lines;
    private final IrModule module = IrModule.create();
    private final Set<String> symbols = new HashSet<>();
    private final Map<String, Attribute.Symbol> functions = new HashMap<>();
    private final Deque<Library.Definition> pending = new ArrayDeque<>();
    private final Map<List<String>, String> resources = new HashMap<>();
    private final List<Node> variables = new ArrayList<>();
    private final Map<String, Node> otherResources = new HashMap<>();
    private final Set<Path> assetFiles = new HashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    private ModuleImporter(MetaGraph model, @Nullable Path folder, boolean keepsInternals) {
        this.keepsInternals = keepsInternals;
        this.model = model;
        this.folder = folder;
        lines = SourceLines.of(model, folder);
    }

    /** {@code folder} is that of a SavedModel, and null for a graph that stands alone. */
    static IrModule run(
            MetaGraph model, @Nullable Path folder, List<Entry> entries, ImportOptions options, Consumer<String> warn) {
        boolean keepsInternals = options.keepsInternals();
        ModuleImporter importer = new ModuleImporter(model, folder, keepsInternals);
        for (Entry entry : entries) importer.symbols.add(entry.key());
        for (Entry entry : entries) importer.importEntry(entry, options.naming());
        if (keepsInternals) importer.importSavedTables();
        importer.importInitializer();
        importer.importVariables();
        importer.warnings.forEach(warn);
        return importer.module;
    }

    private void importEntry(Entry entry, ImportOptions.Naming naming) {
        Func function = importGraph(entry.key(), entry.inputs(), Entry.edges(entry.outputs()));
        new Signature(entry.key(), Entry.names(entry.inputs()), Entry.names(entry.outputs())).attachTo(function);
        if (naming == ImportOptions.Naming.TENSORFLOW_2)
            new TensorLabels(tensorNames(entry.inputs()), tensorNames(entry.outputs())).attachTo(function);
    }

    private static List<String> tensorNames(List<Port> ports) {
        return Entry.edges(ports).stream().map(Edge::tensorName).toList();
    }

    /** A table that can be written to is in the checkpoint, which is restored before any initializer runs. */
    private void importSavedTables() {
        if (folder == null || otherResources.isEmpty()) return;
        Checkpoint checkpoint = new Checkpoint(model, folder);
        Block body = new Block();
        Builder b = new Builder(Tf.CONST, body, Location.UNKNOWN);
        for (Operation op : module.walk()) {
            Node node = op.has(TfState.SHARED_NAME) ? otherResources.remove(op.get(TfState.SHARED_NAME)) : null;
            List<Input> operands = new ArrayList<>(node == null ? List.of() : checkpoint.contentsOf(node));
            if (operands.isEmpty()) continue;
            operands.addFirst(copyHandle(op, b));
            b.op(
                            op.result().element() instanceof HandleType
                                    ? TfTables.IMPORTS.getLast()
                                    : TfTables.IMPORTS.getFirst(),
                            operands)
                    .build();
        }
        if (body.first() == null) return;
        b.op(Builtin.RETURN).build();
        Func function = module.addFunction(unique("restore_tables"));
        for (Operation op : body.ops()) function.body().append(op);
        TfSavedModel.markInitializer(function);
    }

    /** A dense table's handle takes the keys that mark unused buckets. */
    private static Value copyHandle(Operation handle, Builder b) {
        Map<Value, Value> operands = new HashMap<>();
        for (Value operand : handle.operands()) {
            Operation island = operand.producer(TfExecutor.ISLAND);
            Tensor key = island == null
                    ? null
                    : island.body(0).terminator().operand(operand.index()).constant();
            if (key == null) throw Diagnostic.invalid(handle, "the operands of a saved table must be constants");
            operands.put(operand, b.constant(key));
        }
        return b.insert(handle.copy(operands)).result();
    }

    private void importInitializer() {
        List<Edge> steps = Initializers.needed(model, resources.keySet());
        if (!steps.isEmpty()) TfSavedModel.markInitializer(importGraph(unique("init"), List.of(), steps));
    }

    private Func importGraph(String name, List<Port> inputs, List<Edge> wanted) {
        Func function = module.addFunction(name);
        Map<Edge, Value> fed = new HashMap<>();
        for (Port input : inputs) fed.put(input.edge(), function.body().addArgument(input.type()));
        feedAssets(function, wanted, fed);
        new GraphImporter(this, model.graph(), fed).emit(function, wanted);
        importPendingFunctions();
        return function;
    }

    private void feedAssets(Func function, List<Edge> wanted, Map<Edge, Value> fed) {
        Map<Edge, String> assets = model.assets();
        if (folder == null || assets.isEmpty()) return;
        for (Node node : model.graph().reach(wanted, Entry.given(fed.keySet()))) {
            Edge edge = Edge.parse(node.name());
            String asset = assets.get(edge);
            if (asset == null) continue;
            Path file = Assets.find(folder, asset);
            if ((keepsInternals || Files.isRegularFile(file)) && assetFiles.add(file))
                module.body()
                        .insert(
                                Assets.contents(unique("asset"), file, node.location()),
                                module.body().first());
            fed.put(
                    edge,
                    function.body()
                            .append(GraphImporter.constant(Assets.name(file), node.location()))
                            .result());
        }
    }

    private void importVariables() {
        if (folder == null || variables.isEmpty()) return;
        Checkpoint checkpoint = new Checkpoint(model, folder);
        Operation firstFunction = module.body().first();
        for (Node variable : variables) {
            Tensor value = checkpoint.valueOf(variable);
            if (value == null) continue;
            Attributes attributes = Attributes.EMPTY
                    .with(Builtin.SYM_NAME, resourceName(variable))
                    .with(OpDef.VALUE, value)
                    .with(TfSavedModel.TYPE, value.type())
                    .with(TfSavedModel.IS_MUTABLE, new Attribute.Unit());
            module.body()
                    .insert(
                            new Operation(TfState.GLOBAL_TENSOR, variable.location(), List.of(), List.of(), attributes),
                            firstFunction);
        }
    }

    private void importPendingFunctions() {
        while (!pending.isEmpty()) {
            Library.Definition definition = pending.remove();
            OpSignature signature = definition.signature();
            Func function = module.addFunction(
                    Objects.requireNonNull(functions.get(signature.name())).name());
            function.makePrivate();
            Map<Edge, Value> fed = new HashMap<>();
            for (int i = 0; i < signature.inputs().size(); i++) {
                TensorType type = TensorType.unranked(
                        DataTypes.of(signature.inputs().get(i).type()));
                fed.put(definition.arguments().get(i), function.body().addArgument(type));
            }
            StandIn standIn = model.library().standIn(signature.name());
            if (standIn != null && standIn.isKnown() && !keepsInternals) {
                standIn.fill(function, signature.outputs().size());
                continue;
            }
            if (standIn != null) warnings.add(standIn.bodyWasTaken());
            new GraphImporter(this, definition.body(), fed).emit(function, definition.wanted());
        }
    }

    Location locate(Node node) {
        return lines.locate(node);
    }

    /** Gives the op of a node its device, its internal attributes and the content of its handle, if they are wanted. */
    Operation withInternals(Operation op, Node node) {
        if (!keepsInternals) return op;
        Map<String, Attribute> all = op.attributes().toMap();
        node.internals().forEach((name, value) -> all.put(name, link(value, node)));
        op.setAttributes(Attributes.of(all));
        if (node.is("VarHandleOp")
                && !node.function().isEmpty()
                && node.string(Resources.SHARED_NAME).equals(TfState.ANONYMOUS)) op.set(Resources.WAS_ANONYMOUS, true);
        // TensorFlow's MLIR reads what a new variable or list holds from the type of its handle.
        if (op.resultCount() == 1
                && op.result().element() instanceof HandleType handle
                && (node.is("VarHandleOp") || node.is("TensorListReserve") || node.is("EmptyTensorList"))
                && all.getOrDefault("dtype", all.get("element_dtype"))
                        instanceof Attribute.OfType(ElementType element)) {
            Shape shape = all.get("shape") instanceof Shape stated ? stated : Shape.UNRANKED;
            op.result().setType(TensorType.of(handle.holding(new TensorType(element, shape))));
        }
        return op;
    }

    boolean isFunction(String name) {
        return model.library().hasFunction(name);
    }

    /** The attribute with each function under its name in the module, into which that function will be imported. */
    Attribute link(Attribute attribute, Node user) {
        if (attribute instanceof Attribute.Symbol function) {
            Attribute.Symbol symbol = functions.get(function.name());
            if (symbol == null) {
                pending.add(model.library().function(function.name(), user));
                symbol = new Attribute.Symbol(unique(function.name()));
                functions.put(function.name(), symbol);
            }
            return symbol;
        }
        if (attribute instanceof Attribute.Array list
                && !list.items().isEmpty()
                && list.items().getFirst() instanceof Attribute.Symbol) {
            return new Attribute.Array(
                    list.items().stream().map(item -> link(item, user)).toList());
        }
        return attribute;
    }

    /** A name that all nodes of this resource share, and nothing else in the module has. */
    String resourceName(Node node) {
        List<String> identity = Resources.identity(node);
        String name = resources.get(identity);
        if (name == null) {
            name = unique(Resources.name(node));
            resources.put(identity, name);
            if (node.isVariable()) variables.add(node);
            else otherResources.put(name, node);
        }
        return name;
    }

    private String unique(String wanted) {
        String name = wanted;
        for (int suffix = symbols.size(); !symbols.add(name); suffix++) name = wanted + "_" + suffix;
        return name;
    }
}
