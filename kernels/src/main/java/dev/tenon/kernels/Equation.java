package dev.tenon.kernels;

import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An einsum equation with one letter for each axis: an ellipsis is spelled out in letters of its own. */
public record Equation(List<String> inputs, String output) {
    /** The label of the last axis of an ellipsis. Earlier axes count down from it. */
    private static final char LAST_BROADCAST = 0x4ff;

    private static final String ELLIPSIS = "...";

    /** Null if an ellipsis stands for an unknown number of axes. */
    public static @Nullable Equation parse(String text, List<Shape> shapes) {
        String compact = text.replace(" ", "");
        int arrow = compact.indexOf("->");
        String[] terms = compact.substring(0, Math.max(arrow, 0)).split(",", -1);
        if (arrow < 0 || terms.length != shapes.size()) throw invalid(text, shapes);
        List<String> inputs = new ArrayList<>();
        int widest = 0;
        for (int i = 0; i < terms.length; i++) {
            Shape shape = shapes.get(i);
            boolean open = terms[i].contains(ELLIPSIS);
            if (open && !shape.isRanked()) return null;
            int covered = open ? shape.rank() - terms[i].length() + ELLIPSIS.length() : 0;
            String labels = spellOut(terms[i], covered);
            if (labels.contains(".") || (shape.isRanked() && labels.length() != shape.rank()))
                throw invalid(text, shapes);
            inputs.add(labels);
            widest = Math.max(widest, covered);
        }
        String result = compact.substring(arrow + 2);
        String output = spellOut(result, widest);
        if (!output.equals(only(output, String.join("", inputs))) || (widest > 0 && !result.contains(ELLIPSIS))) {
            throw invalid(text, shapes);
        }
        return new Equation(inputs, output);
    }

    private static InvalidOpException invalid(String text, List<Shape> shapes) {
        return new InvalidOpException("the equation \"" + text + "\" does not fit operands of shapes " + shapes);
    }

    private static String spellOut(String term, int axes) {
        StringBuilder labels = new StringBuilder();
        for (int i = axes - 1; i >= 0; i--) labels.append((char) (LAST_BROADCAST - i));
        return term.replace(ELLIPSIS, labels);
    }

    /** Whether the label is part of an ellipsis, where a size of 1 stretches. */
    public static boolean broadcasts(char label) {
        return label > LAST_BROADCAST - 0x100 && label <= LAST_BROADCAST;
    }

    /** The distinct labels that are among {@code allowed}, in their order. */
    public static String only(String labels, String allowed) {
        return select(labels, allowed, true);
    }

    /** The distinct labels that are not among {@code dropped}, in their order. */
    public static String without(String labels, String dropped) {
        return select(labels, dropped, false);
    }

    private static String select(String labels, String set, boolean member) {
        StringBuilder chosen = new StringBuilder();
        for (int i = 0; i < labels.length(); i++) {
            char label = labels.charAt(i);
            if (labels.indexOf(label) == i && set.indexOf(label) >= 0 == member) chosen.append(label);
        }
        return chosen.toString();
    }

    /** The size of each label, as far as the operands' shapes tell. */
    public Shape sizes(String labels, List<Shape> shapes) {
        long[] sizes = new long[labels.length()];
        for (int i = 0; i < sizes.length; i++) sizes[i] = size(labels.charAt(i), shapes);
        return Shape.of(sizes);
    }

    private long size(char label, List<Shape> shapes) {
        Shape size = Shape.of(broadcasts(label) ? 1 : Shape.UNKNOWN);
        for (int i = 0; i < inputs.size(); i++) {
            String labels = inputs.get(i);
            for (int axis = labels.indexOf(label); axis >= 0; axis = labels.indexOf(label, axis + 1)) {
                Shape own = Shape.of(shapes.get(i).dim(axis));
                size = broadcasts(label) ? size.broadcast(own) : size.merge(own);
            }
        }
        return size.dim(0);
    }
}
