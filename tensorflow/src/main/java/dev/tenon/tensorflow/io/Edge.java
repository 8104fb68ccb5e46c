package dev.tenon.tensorflow.io;

import org.jspecify.annotations.Nullable;

/**
 * What a node's input names: {@code node}, {@code node:1} or {@code ^node}, and in a function {@code node:output:1}.
 *
 * @param output the name of the output within which {@code index} counts; empty if it counts all results
 */
record Edge(String node, String output, int index) {
    private static final int CONTROL = -1;
    private static final int MAX_DIGITS = 6;

    static Edge parse(String text) {
        if (text.startsWith("^")) return control(text.substring(1));
        int last = text.lastIndexOf(':');
        if (last < 0) return new Edge(text, "", 0);
        int first = text.indexOf(':');
        int index = number(text, last + 1);
        if (index < 0) return new Edge(text.substring(0, first), text.substring(first + 1), 0);
        return new Edge(text.substring(0, first), first == last ? "" : text.substring(first + 1, last), index);
    }

    static Edge control(String node) {
        return new Edge(node, "", CONTROL);
    }

    private static int number(String text, int from) {
        if (from == text.length() || text.length() - from > MAX_DIGITS) return -1;
        for (int i = from; i < text.length(); i++) if (text.charAt(i) < '0' || text.charAt(i) > '9') return -1;
        return Integer.parseInt(text, from, text.length(), 10);
    }

    /** With its index even if that is 0, as Python names a tensor. */
    String tensorName() {
        return node + ":" + index;
    }

    boolean isControl() {
        return index == CONTROL;
    }

    // The generated equals and hashCode are linked at first use, which costs a cold JVM milliseconds.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Edge that
                && index == that.index
                && node.equals(that.node)
                && output.equals(that.output);
    }

    @Override
    public int hashCode() {
        return 31 * node.hashCode() + index;
    }

    @Override
    public String toString() {
        if (isControl()) return "^" + node;
        if (!output.isEmpty()) return node + ":" + output + ":" + index;
        return index == 0 ? node : node + ":" + index;
    }
}
