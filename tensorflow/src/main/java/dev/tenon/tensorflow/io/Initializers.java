package dev.tenon.tensorflow.io;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Picks from a SavedModel's init op the steps that touch resources in use, such as the filling of a table. */
final class Initializers {
    private Initializers() {}

    /** Control edges to the steps. {@code used} holds the {@link Resources#identity} of each resource in use. */
    static List<Edge> needed(MetaGraph model, Set<List<String>> used) {
        Node init = used.isEmpty() ? null : model.initOp();
        if (init == null) return List.of();
        List<Edge> steps = steps(model.graph(), init);
        Map<List<String>, List<Edge>> stepsByResource = new HashMap<>();
        Map<Edge, List<List<String>>> resourcesByStep = new HashMap<>();
        for (Edge step : steps) {
            List<List<String>> resources = new ArrayList<>();
            for (Node node : model.library().withCallees(model.graph().reach(List.of(step), Set.of()))) {
                if (Resources.isCreatedBy(node)) resources.add(Resources.identity(node));
            }
            resourcesByStep.put(step, resources);
            for (List<String> resource : resources)
                stepsByResource
                        .computeIfAbsent(resource, _ -> new ArrayList<>())
                        .add(step);
        }
        // A step may read other resources, such as a variable that holds a file's name, and those have steps too.
        Set<Edge> needed = new HashSet<>();
        for (Deque<List<String>> pending = new ArrayDeque<>(used); !pending.isEmpty(); ) {
            for (Edge step : Objects.requireNonNullElse(stepsByResource.remove(pending.remove()), List.<Edge>of())) {
                if (needed.add(step)) pending.addAll(resourcesByStep.getOrDefault(step, List.of()));
            }
        }
        steps.retainAll(needed);
        return steps;
    }

    /** The nodes that the init op groups, through any nested groups. */
    private static List<Edge> steps(Graph graph, Node init) {
        List<Edge> steps = new ArrayList<>();
        Set<Node> seen = new HashSet<>();
        for (Deque<Node> pending = new ArrayDeque<>(List.of(init)); !pending.isEmpty(); ) {
            Node node = pending.remove();
            if (!seen.add(node)) continue;
            if (node.is("NoOp")) for (Edge input : node.inputs()) pending.add(graph.source(input, node));
            else steps.add(Edge.control(node.name()));
        }
        return steps;
    }
}
