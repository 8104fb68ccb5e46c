package dev.tenon.testkit;

/** A tensor of a {@link TestGraph}. A node stands for its first output. */
public interface GraphValue {
    GraphNode node();

    int index();

    /** The name to feed or fetch it by. */
    default String name() {
        return index() == 0 ? node().name() : node().name() + ":" + index();
    }
}
