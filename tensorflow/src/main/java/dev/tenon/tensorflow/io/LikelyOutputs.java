package dev.tenon.tensorflow.io;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Guesses the outputs of a graph that has no signature: what is computed from its inputs and read by no node. */
final class LikelyOutputs {
    private static final Set<String> BOOKKEEPING =
            Set.of("Const", "Placeholder", "PlaceholderWithDefault", "Switch", "Exit", "MergeSummary");

    private LikelyOutputs() {}

    /** In the order of the file. */
    static List<Edge> of(Graph graph) {
        Set<String> read = new HashSet<>();
        List<Edge> all = new ArrayList<>();
        for (Node node : graph.nodes()) {
            all.add(Edge.control(node.name()));
            for (Edge input : node.inputs()) read.add(input.node());
        }
        Set<String> fromInputs = new HashSet<>();
        for (Node node : graph.reach(all, Set.of())) {
            boolean depends = node.isPlaceholder();
            for (Edge input : node.inputs()) depends |= !input.isControl() && fromInputs.contains(input.node());
            if (depends) fromInputs.add(node.name());
        }
        List<Node> ends = new ArrayList<>();
        for (Node node : graph.nodes()) if (!read.contains(node.name()) && !isBookkeeping(node, graph)) ends.add(node);
        List<Node> computed = new ArrayList<>();
        for (Node node : ends) if (fromInputs.contains(node.name())) computed.add(node);
        List<Edge> outputs = new ArrayList<>();
        for (Node node : computed.isEmpty() ? ends : computed) {
            int results = Math.max(node.resultElements().size(), node.signature() == null ? 1 : 0);
            for (int i = 0; i < results; i++) outputs.add(new Edge(node.name(), "", i));
        }
        return outputs;
    }

    private static boolean isBookkeeping(Node node, Graph graph) {
        if (BOOKKEEPING.contains(node.op()) || node.isVariable() || node.op().endsWith("Summary")) return true;
        if (node.name().startsWith("gradients/") || node.name().contains("/gradients/")) return true;
        if (node.op().startsWith("Assign") || node.op().startsWith("Apply")) return true;
        // A branch or loop of TensorFlow 1 leaves markers of its sides and copies of its counters unread.
        if (!node.is("Identity")) return false;
        Node source = graph.source(node.input(0), node);
        return source.is("Switch") || source.is("Const") || source.isVariable();
    }
}
