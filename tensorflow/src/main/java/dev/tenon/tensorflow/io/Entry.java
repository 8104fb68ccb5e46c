package dev.tenon.tensorflow.io;

import dev.tenon.ir.TensorType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The tensors of the main graph that become the arguments and results of one public function. */
record Entry(String key, List<Port> inputs, List<Port> outputs) {
    /** A tensor under the name that users know it by. */
    record Port(String name, Edge edge, TensorType type) {}

    static List<String> names(List<Port> ports) {
        List<String> names = new ArrayList<>();
        for (Port port : ports) names.add(port.name);
        return names;
    }

    static List<Edge> edges(List<Port> ports) {
        List<Edge> edges = new ArrayList<>();
        for (Port port : ports) edges.add(port.edge);
        return edges;
    }

    /** A node that is fed does not run, so nothing waits for it either. */
    static Set<Edge> given(Collection<Edge> fed) {
        Set<Edge> given = new HashSet<>(fed);
        for (Edge edge : fed) given.add(Edge.control(edge.node()));
        return given;
    }

    List<Node> reach(Graph graph) {
        return graph.reach(edges(outputs), given(edges(inputs)));
    }
}
