package dev.tenon.tensorflow.io;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.support.Texts;
import dev.tenon.tensorflow.io.Entry.Port;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out from a user's options which tensors of a model to feed and to fetch. */
final class Entries {
    private static final String DEFAULT_KEY = "serving_default";

    private final MetaGraph model;
    private final ImportOptions options;

    private Entries(MetaGraph model, ImportOptions options) {
        this.model = model;
        this.options = options;
    }

    static List<Entry> choose(MetaGraph model, ImportOptions options) {
        Entries entries = new Entries(model, options);
        boolean plainGraph =
                model.signatureKeys().isEmpty() && options.signatures().isEmpty();
        List<Entry> chosen = plainGraph ? List.of(entries.ofGraph()) : entries.ofSignatures();
        if (options.naming() == ImportOptions.Naming.SIGNATURE) return chosen;
        return chosen.stream()
                .map(entry -> new Entry(
                        entry.key(),
                        entries.sorted(entry.inputs(), !options.inputs().isEmpty()),
                        entries.sorted(entry.outputs(), !options.outputs().isEmpty())))
                .toList();
    }

    private boolean usesGraphNames() {
        return options.naming() == ImportOptions.Naming.TENSORFLOW_1;
    }

    /**
     * TensorFlow 1 sorts names as the user typed them, or else as the signature has them, with a {@code :0}. TensorFlow 2
     * sorts by a hash of the key.
     */
    private List<Port> sorted(List<Port> ports, boolean typed) {
        Comparator<Port> order = usesGraphNames()
                ? Comparator.comparing(port -> typed ? port.name() : port.edge().tensorName())
                : Comparator.comparing(port -> Fingerprint.of(port.name()), Long::compareUnsigned);
        return ports.stream().distinct().sorted(order).toList();
    }

    private Entry ofGraph() {
        List<Port> inputs = new ArrayList<>();
        for (InputTensor input : options.inputs()) inputs.add(narrowed(graphPort(input.name()), input));
        List<Port> outputs = new ArrayList<>();
        for (String output : options.outputs()) outputs.add(graphPort(output));
        if (outputs.isEmpty())
            for (Edge edge : LikelyOutputs.of(model.graph())) outputs.add(graphPort(edge.toString()));
        if (outputs.isEmpty()) {
            throw new Diagnostic(
                    "no-output",
                    "the graph has no likely output",
                    "all that it computes is read by other nodes",
                    "name one with --output-tensor");
        }
        inputs.addAll(placeholders(new Entry(DEFAULT_KEY, inputs, outputs)));
        return checked(new Entry(DEFAULT_KEY, inputs, outputs));
    }

    /** The placeholders that an entry needs but does not feed, in the order of the file. */
    private List<Port> placeholders(Entry entry) {
        Set<Node> reached = new HashSet<>(entry.reach(model.graph()));
        Set<Edge> assets = model.assets().keySet();
        List<Port> ports = new ArrayList<>();
        for (Node node : model.graph().nodes()) {
            if (node.isPlaceholder() && reached.contains(node) && !assets.contains(Edge.parse(node.name())))
                ports.add(graphPort(node.name()));
        }
        return ports;
    }

    private List<Entry> ofSignatures() {
        List<Entry> entries = new ArrayList<>();
        for (String key : keys()) entries.add(resolved(model.signature(key)));
        if (entries.size() == 1) return List.of(checked(cut(entries.getFirst())));
        if (!options.outputs().isEmpty()) {
            throw new Diagnostic(
                    "invalid-option",
                    "outputs cannot be chosen for several signatures at once",
                    "",
                    "give one --signature, or leave out --output-tensor");
        }
        Set<String> names = new LinkedHashSet<>();
        for (Entry entry : entries) names.addAll(Entry.names(entry.inputs()));
        for (InputTensor input : options.inputs()) {
            if (!names.contains(input.name()))
                throw Errors.unknownTensor(input.name(), "the signatures' inputs are " + Texts.quoteSome(names));
        }
        entries.replaceAll(entry -> checked(new Entry(entry.key(), narrowed(entry.inputs()), entry.outputs())));
        return entries;
    }

    private Collection<String> keys() {
        List<String> all = model.signatureKeys();
        String why = all.isEmpty() ? "it has no signatures" : "its signatures are " + Texts.quoteSome(all);
        String fix = all.isEmpty() ? "leave out --signature" : "choose with --signature";
        for (String key : options.signatures()) {
            if (!all.contains(key))
                throw new Diagnostic("unknown-signature", "the model has no signature " + Texts.quote(key), why, fix);
        }
        if (!options.signatures().isEmpty()) return new LinkedHashSet<>(options.signatures());
        if (all.contains(DEFAULT_KEY)) return List.of(DEFAULT_KEY);
        if (all.size() == 1) return all;
        throw new Diagnostic("unknown-signature", "the model has no default signature", why, fix);
    }

    /** Checks a signature against the graph, and adds what the graph knows of its tensors. */
    private Entry resolved(Entry signature) {
        return new Entry(
                signature.key(),
                resolved(signature.key(), signature.inputs()),
                resolved(signature.key(), signature.outputs()));
    }

    private List<Port> resolved(String key, List<Port> ports) {
        List<Port> resolved = new ArrayList<>();
        for (Port port : ports) {
            TensorType type = model.typeOf(port.edge());
            if (type == null) {
                String where = "tensor " + Texts.quote(port.name()) + " of signature " + Texts.quote(key);
                if (!port.edge().node().isEmpty())
                    throw Errors.invalidModel(
                            where, "the graph has no " + Texts.quote(port.edge().toString()));
                throw new Diagnostic(
                        "unsupported-type",
                        where + " is sparse or ragged",
                        "only dense tensors can be inputs and outputs",
                        "export a signature that takes and gives its parts as dense tensors");
            }
            Shape stated = port.type().shape();
            if (stated.isCompatibleWith(type.shape())) type = type.with(stated.merge(type.shape()));
            resolved.add(new Port(usesGraphNames() ? port.edge().toString() : port.name(), port.edge(), type));
        }
        return resolved;
    }

    /** Applies the options to one signature. A name that is not the signature's own is looked up in the graph. */
    private Entry cut(Entry signature) {
        List<Port> inputs = narrowed(signature.inputs());
        int own = inputs.size();
        for (InputTensor input : options.inputs()) {
            if (named(signature.inputs(), input.name()) == null)
                inputs.add(narrowed(graphPort(input.name(), signature.inputs()), input));
        }
        if (inputs.size() == own && options.outputs().isEmpty())
            return new Entry(signature.key(), inputs, signature.outputs());
        List<Port> outputs = new ArrayList<>(options.outputs().isEmpty() ? signature.outputs() : List.of());
        for (String name : options.outputs()) {
            Port port = named(signature.outputs(), name);
            outputs.add(port != null ? port : graphPort(name, signature.outputs()));
        }
        Set<Edge> read = new HashSet<>(Entry.edges(outputs));
        for (Node node : new Entry(signature.key(), inputs, outputs).reach(model.graph())) read.addAll(node.inputs());
        inputs.subList(0, own).removeIf(port -> !read.contains(port.edge()));
        return new Entry(signature.key(), inputs, outputs);
    }

    /** The port that has this name in the signature or in the graph. */
    private static @Nullable Port named(List<Port> ports, String name) {
        for (Port port : ports) if (port.name().equals(name)) return port;
        for (Port port : ports) if (port.edge().equals(Edge.parse(name))) return port;
        return null;
    }

    private List<Port> narrowed(List<Port> ports) {
        List<Port> narrowed = new ArrayList<>();
        for (Port port : ports) {
            Port result = port;
            for (InputTensor input : options.inputs())
                if (named(ports, input.name()) == port) result = narrowed(result, input);
            narrowed.add(result);
        }
        return narrowed;
    }

    private static Port narrowed(Port port, InputTensor input) {
        return new Port(port.name(), port.edge(), input.narrow(port.name(), port.type()));
    }

    private Port graphPort(String name) {
        return graphPort(name, List.of());
    }

    private Port graphPort(String name, List<Port> alternatives) {
        Edge edge = Edge.parse(name);
        TensorType type = model.typeOf(edge);
        if (type != null) return new Port(edge.toString(), edge, type);
        Node node = model.graph().find(edge.node());
        if (node != null)
            throw Errors.unknownTensor(
                    name, node + " has " + Texts.count(node.resultElements().size(), "result"));
        throw Errors.unknownTensor(
                name,
                alternatives.isEmpty()
                        ? suggestions(edge.node())
                        : "the signature has " + Texts.quoteSome(Entry.names(alternatives)));
    }

    private String suggestions(String wanted) {
        String leaf = wanted.substring(wanted.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
        List<String> inputs = new ArrayList<>();
        List<String> similar = new ArrayList<>();
        for (Node node : model.graph().nodes()) {
            if (node.isPlaceholder()) inputs.add(node.name());
            if (node.name().toLowerCase(Locale.ROOT).contains(leaf)) similar.add(node.name());
        }
        List<String> outputs =
                LikelyOutputs.of(model.graph()).stream().map(Edge::toString).toList();
        return "its placeholders are " + Texts.quoteSome(inputs) + "; its likely outputs are "
                + Texts.quoteSome(outputs)
                + (similar.isEmpty() ? "" : "; similar names are " + Texts.quoteSome(similar));
    }

    private static Entry checked(Entry entry) {
        Set<Edge> fed = new HashSet<>();
        for (Port input : entry.inputs()) {
            if (!fed.add(input.edge())) {
                throw new Diagnostic(
                        "invalid-option",
                        "tensor " + Texts.quote(input.edge().toString()) + " is an input twice",
                        "",
                        "name it once");
            }
        }
        return entry;
    }
}
