package dev.tenon.stablehlo.attr;

import java.util.List;
import java.util.StringJoiner;

/** Spells an attribute of named fields, as in {@code #stablehlo.dot<lhs_contracting_dimensions = [1]>}. */
final class Fields {
    private final StringJoiner text;

    Fields(String mnemonic) {
        text = new StringJoiner(", ", "#stablehlo." + mnemonic + "<", ">");
    }

    /** An empty list is left out. */
    Fields add(String name, List<Integer> axes) {
        if (!axes.isEmpty()) text.add(name + " = " + axes);
        return this;
    }

    Fields add(String name, int axis) {
        text.add(name + " = " + axis);
        return this;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
