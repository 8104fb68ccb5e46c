package dev.tenon.tensorflow.io;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Signature;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.io.Entry.Port;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Builds a module from some entries of a model, with the functions and variables that they reach and no others. */
final class ModuleImporter {
    private final MetaGraph model;
    private final IrModule module = IrModule.create();
    private final Set<String> symbols = new HashSet<>();
    private final Map<String, Attribute.Symbol> functions = new HashMap<>();
    private final Deque<Library.Definition> pending = new ArrayDeque<>();
    private final Map<List<String>, String> resources = new HashMap<>();

    private ModuleImporter(MetaGraph model) {
        this.model = model;
    }

    static IrModule run(MetaGraph model, List<Entry> entries) {
        ModuleImporter importer = new ModuleImporter(model);
        for (Entry entry : entries) importer.symbols.add(entry.key());
        for (Entry entry : entries) importer.importEntry(entry);
        importer.importPendingFunctions();
        return importer.module;
    }

    private void importEntry(Entry entry) {
        Func function = module.addFunction(entry.key());
        Map<Edge, Value> fed = new HashMap<>();
        for (Port input : entry.inputs()) fed.put(input.edge(), function.body().addArgument(input.type()));
        new GraphImporter(this, model.graph(), fed).emit(function, Entry.edges(entry.outputs()));
        new Signature(entry.key(), Entry.names(entry.inputs()), Entry.names(entry.outputs())).attachTo(function);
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
            new GraphImporter(this, definition.body(), fed).emit(function, definition.wanted());
        }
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
        }
        return name;
    }

    private String unique(String wanted) {
        String name = wanted;
        for (int suffix = symbols.size(); !symbols.add(name); suffix++) name = wanted + "_" + suffix;
        return name;
    }
}
