package dev.tenon.tensorflow.io;

import dev.tenon.ir.support.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.FunctionDefLibrary;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.OpList;

/** What a model's nodes can name: TensorFlow's ops, the model's custom ops, and its functions. */
final class Library {
    /** A function. {@code wanted} holds its results in order, and then the nodes that must run for their effects. */
    record Definition(OpSignature signature, Graph body, List<Edge> arguments, List<Edge> wanted) {
        List<Node> reach() {
            return body.reach(wanted, Entry.given(arguments));
        }
    }

    private final Map<String, Message> functions = new HashMap<>();
    private final Map<String, Definition> parsed = new HashMap<>();
    private final Map<String, @Nullable OpSignature> signatures = new HashMap<>();
    private final Message usedOps;
    private CustomOps customOps = CustomOps.NONE;

    /** {@code usedOps} is the list of op signatures that a SavedModel carries. */
    Library(Message graphDef, Message usedOps) {
        this.usedOps = usedOps;
        for (Message library : graphDef.messages(GraphDef.LIBRARY_FIELD_NUMBER)) {
            for (Message function : library.messages(FunctionDefLibrary.FUNCTION_FIELD_NUMBER)) {
                functions.put(
                        function.first(FunctionDef.SIGNATURE_FIELD_NUMBER)
                                .first(org.tensorflow.proto.OpDef.NAME_FIELD_NUMBER)
                                .text(),
                        function);
            }
        }
    }

    void learn(CustomOps defined) {
        customOps = defined;
    }

    CustomOps customOps() {
        return customOps;
    }

    boolean hasFunction(String name) {
        return functions.containsKey(name);
    }

    @Nullable
    OpSignature signature(String op) {
        OpSignature signature = signatures.get(op);
        if (signature == null && !signatures.containsKey(op)) {
            signature = lookUp(op);
            signatures.put(op, signature);
        }
        return signature;
    }

    private @Nullable OpSignature lookUp(String op) {
        Message function = functions.get(op);
        if (function != null) return new OpSignature(function.message(FunctionDef.SIGNATURE_FIELD_NUMBER));
        OpSignature registered = OpRegistry.find(op);
        if (registered != null) return registered;
        for (Message custom : usedOps.messages(OpList.OP_FIELD_NUMBER)) {
            if (OpSignature.nameOf(custom).equals(op)) return new OpSignature(custom);
        }
        return null;
    }

    Definition function(String name, Node caller) {
        Definition definition = parsed.get(name);
        if (definition == null) {
            Message proto = functions.get(name);
            if (proto == null) throw caller.invalid("the model has no function " + Texts.quote(name));
            definition = parse(Objects.requireNonNull(signature(name)), proto);
            parsed.put(name, definition);
        }
        return definition;
    }

    @Nullable
    StandIn standIn(String function) {
        return StandIn.of(Objects.requireNonNull(functions.get(function)));
    }

    /** These nodes, and those that run in the functions they call at any depth. Each function counts once. */
    List<Node> withCallees(List<Node> nodes) {
        List<Node> all = new ArrayList<>(nodes);
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < all.size(); i++) {
            Node node = all.get(i);
            for (String name : node.functions())
                if (seen.add(name)) all.addAll(function(name, node).reach());
        }
        return all;
    }

    private Definition parse(OpSignature signature, Message proto) {
        List<Edge> arguments = new ArrayList<>();
        for (OpSignature.Argument input : signature.inputs()) arguments.add(new Edge(input.name(), "", 0));
        List<Edge> wanted = new ArrayList<>();
        Map<String, Message> returns = proto.map(FunctionDef.RET_FIELD_NUMBER);
        for (OpSignature.Argument output : signature.outputs()) {
            Message source = returns.get(output.name());
            if (source == null) {
                throw Errors.invalidModel(
                        "function " + Texts.quote(signature.name()),
                        "nothing gives its result " + Texts.quote(output.name()));
            }
            wanted.add(Edge.parse(source.text()));
        }
        // Sorted, since a map's order in the file differs from one export to the next.
        for (Message node : new TreeMap<>(proto.map(FunctionDef.CONTROL_RET_FIELD_NUMBER)).values())
            wanted.add(Edge.control(node.text()));
        Graph body = new Graph(proto.messages(FunctionDef.NODE_DEF_FIELD_NUMBER), this, signature.name());
        return new Definition(signature, body, arguments, wanted);
    }
}
