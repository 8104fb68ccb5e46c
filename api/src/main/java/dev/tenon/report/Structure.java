package dev.tenon.report;

import java.util.List;
import java.util.Map;

/**
 * What a report shows of a model beyond its public description.
 *
 * @param graphs the functions, then the regions of their ops
 * @param firings how often each rule fired on the way to them
 */
public record Structure(List<Graph> graphs, Map<String, Integer> firings) {
    public static final Structure NONE = new Structure(List.of(), Map.of());

    /** One block. A node comes after those that it reads. */
    public record Graph(String name, List<Node> nodes) {}

    /** Constants are no nodes, but operands of the ops that read them. */
    public enum Role {
        INPUT,
        OP,
        OUTPUT
    }

    /**
     * An op, or an end of a graph. Texts that do not apply are empty.
     *
     * @param bytes the size of the constants that no earlier node reads
     * @param parts the source's ops that this one was made from, if that is known
     * @param regions indices of graphs
     */
    public record Node(
            Role role,
            String kind,
            String name,
            List<Operand> operands,
            List<String> results,
            Map<String, String> attributes,
            long bytes,
            double multiplyAdds,
            String activation,
            String misfit,
            List<Part> parts,
            List<Integer> regions) {}

    /** An op of the source. */
    public record Part(String kind, String name) {}

    /**
     * A value that a node reads.
     *
     * @param from the index of the node that computes it, or -1 if none here does
     * @param otherwise what it is then, such as "constant"
     */
    public record Operand(String type, int from, String otherwise) {}
}
