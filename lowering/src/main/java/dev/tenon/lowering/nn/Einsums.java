package dev.tenon.lowering.nn;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Equation;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Lowers einsum to one matrix product, choosing the arrangement that needs the fewest transposes and reshapes. */
final class Einsums {
    private static final int MOST_BATCH_AXES = TflNn.BATCH_MATMUL.maxRank() - 2;

    /** A transpose moves data and a reshape does not, so of two plans with as many ops, reshapes win. */
    private static final int TRANSPOSE_COST = 11;

    private static final int RESHAPE_COST = 10;

    /** Worth less than an op: weights on the right make a fully-connected op, which later ops can fuse into. */
    private static final int DENSE_BONUS = 9;

    /**
     * The labels of each axis of {@code [batch, rows, depth] x [batch, depth, columns]}. Either side may be flipped, and one
     * may lack the first axes of the batch.
     */
    private record Plan(Labelled left, Labelled right, List<String> batch, String rows, String depth, String columns) {
        List<String> leftAxes(boolean flipped) {
            return flipped ? axes(left, depth, rows) : axes(left, rows, depth);
        }

        List<String> rightAxes(boolean flipped) {
            return flipped ? axes(right, columns, depth) : axes(right, depth, columns);
        }

        List<String> resultAxes() {
            List<String> axes = new ArrayList<>(batch);
            Collections.addAll(axes, rows, columns);
            return axes;
        }

        private List<String> axes(Labelled side, String first, String second) {
            List<String> axes = new ArrayList<>();
            for (String group : batch) if (side.has(group.charAt(0))) axes.add(group);
            Collections.addAll(axes, first, second);
            return axes;
        }

        /** The same with all but the last of the rows' or columns' labels in front of the batch, which spares merging them. */
        Plan spread(boolean ofRows) {
            List<String> apart = atMost(MOST_BATCH_AXES + 1 - batch.size(), ofRows ? rows : columns);
            if (apart.isEmpty()) return this;
            String last = apart.removeLast();
            apart.addAll(batch);
            return new Plan(left, right, apart, ofRows ? last : rows, depth, ofRows ? columns : last);
        }

        boolean flipsLeft() {
            return cost(left, leftAxes(true)) < cost(left, leftAxes(false));
        }

        boolean flipsRight() {
            return right.value().constant() != null
                    || TflNn.mustFlipRight(right.value(), depthSize())
                    || cost(right, rightAxes(true)) < cost(right, rightAxes(false));
        }

        private long depthSize() {
            Shape shape = Shape.of(
                    depth.chars().mapToLong(label -> right.size((char) label)).toArray());
            return shape.isStatic() ? shape.size() : Shape.UNKNOWN;
        }

        int cost(String output) {
            boolean dense = rightAxes(true).size() == 2 && right.value().constant() != null && !flipsLeft();
            return cost(left, leftAxes(flipsLeft()))
                    + cost(right, rightAxes(flipsRight()))
                    + cost(output, resultAxes())
                    - (dense ? DENSE_BONUS : 0);
        }

        private static int cost(Labelled operand, List<String> axes) {
            return operand.value().constant() != null ? 0 : cost(operand.labels(), axes);
        }

        private static int cost(String labels, List<String> axes) {
            return (String.join("", axes).equals(labels) ? 0 : TRANSPOSE_COST)
                    + (Labelled.areSingle(axes) ? 0 : RESHAPE_COST);
        }
    }

    private Einsums() {}

    static Outcome lower(Match m) {
        return lower(m, m.get(TfNn.EQUATION), m.root().operands());
    }

    /** Replaces the root, which may be any op that this equation describes. */
    static Outcome lower(Match m, String text, List<Value> operands) {
        Equation equation =
                Equation.parse(text, operands.stream().map(Value::shape).toList());
        if (equation == null) return m.decline("an operand with an ellipsis must have a known rank");
        String output = equation.output();
        Labelled a = new Labelled(operands.getFirst(), equation.inputs().getFirst()).diagonals(m);
        if (operands.size() == 1) return m.replaceWith(a.keeping(m, output).transposed(m, output));
        Labelled b = new Labelled(operands.getLast(), equation.inputs().getLast()).diagonals(m);
        a = a.keeping(m, output + b.labels());
        b = b.keeping(m, output + a.labels());
        String summed = Equation.without(a.labels(), output);
        boolean sameLabels = Equation.without(a.labels(), b.labels()).isEmpty()
                && a.labels().length() == b.labels().length();
        if (summed.isEmpty() || sameLabels || a.value().dtype().isInteger()) {
            boolean inOrder = sameLabels && output.equals(Equation.without(a.labels(), summed));
            return m.replaceWith(elementwise(m, a, b, output, inOrder ? a.labels() : output + summed));
        }
        List<Plan> plans = new ArrayList<>();
        addPlans(plans, a, b, output);
        addPlans(plans, b, a, output);
        m.require(!plans.isEmpty(), "too many of its axes broadcast");
        return m.replaceWith(
                emit(m, Collections.min(plans, Comparator.comparingInt(plan -> plan.cost(output))), output));
    }

    /** Multiplies with broadcasting, in the given order of axes, and then sums. */
    private static Value elementwise(Match m, Labelled a, Labelled b, String output, String order) {
        Value product = m.call(TfMath.MUL, spread(m, a, order), spread(m, b, order));
        return new Labelled(product, order).keeping(m, output).value();
    }

    private static Value spread(Match m, Labelled x, String order) {
        List<String> axes = new ArrayList<>();
        for (String label : letters(order)) {
            if (x.labels().contains(label)) axes.add(label);
            else if (!axes.isEmpty()) axes.add("");
        }
        return x.grouped(m, axes);
    }

    private static void addPlans(List<Plan> plans, Labelled left, Labelled right, String output) {
        String shared = Equation.only(left.labels(), right.labels());
        for (String batchOrder : orders(Equation.only(shared, output), output, left.labels(), right.labels())) {
            List<String> batch = atMost(MOST_BATCH_AXES, batchOrder);
            if (!batch.isEmpty() && mayStretch(batch.getLast(), left, right)) continue;
            for (String depth : orders(Equation.without(shared, output), left.labels(), right.labels())) {
                for (String columns : orders(Equation.without(right.labels(), shared), output, right.labels())) {
                    for (String rows : orders(Equation.without(left.labels(), shared), output, left.labels())) {
                        Plan merged = new Plan(left, right, batch, rows, depth, columns);
                        Collections.addAll(plans, merged.spread(true), merged, merged.spread(false));
                    }
                }
            }
        }
    }

    /** The orders in which some labels occur in each of the terms. */
    private static Set<String> orders(String labels, String... terms) {
        Set<String> orders = new LinkedHashSet<>();
        for (String term : terms) orders.add(Equation.only(term, labels));
        return orders;
    }

    /** An axis for each label, but the last axis takes all that remain. */
    private static List<String> atMost(int axes, String labels) {
        if (labels.length() <= axes) return letters(labels);
        List<String> groups = letters(labels.substring(0, axes - 1));
        groups.add(labels.substring(axes - 1));
        return groups;
    }

    private static List<String> letters(String labels) {
        List<String> letters = new ArrayList<>();
        for (int i = 0; i < labels.length(); i++) letters.add(labels.substring(i, i + 1));
        return letters;
    }

    /** Axes that are merged into one no longer broadcast each by itself. */
    private static boolean mayStretch(String group, Labelled left, Labelled right) {
        for (int i = 0; group.length() > 1 && i < group.length(); i++) {
            char label = group.charAt(i);
            if (Equation.broadcasts(label)
                    && (left.size(label) != right.size(label) || left.size(label) == Shape.UNKNOWN)) return true;
        }
        return false;
    }

    private static Value emit(Match m, Plan plan, String output) {
        Value left = plan.left.grouped(m, plan.leftAxes(plan.flipsLeft()));
        Value right = plan.right.grouped(m, plan.rightAxes(plan.flipsRight()));
        Value product = Products.multiply(m, left, plan.flipsLeft(), right, plan.flipsRight());
        List<String> axes = plan.resultAxes();
        if (!Labelled.areSingle(axes)) {
            List<Length> lengths = new ArrayList<>();
            for (int axis = 0; axis < axes.size(); axis++) {
                String group = axes.get(axis);
                for (int i = 0; i < group.length(); i++) {
                    char label = group.charAt(i);
                    // An operand's size is preferred, since other products of the same operand need it too.
                    boolean stretched = group.length() == 1 && Equation.broadcasts(label);
                    Labelled source = plan.left.has(label) ? plan.left : plan.right;
                    Length own = Length.of(product, axis);
                    lengths.add(stretched || (group.length() == 1 && own.isKnown()) ? own : source.length(label));
                }
            }
            product = Moves.reshape(m, product, lengths);
        }
        return new Labelled(product, String.join("", axes)).transposed(m, output);
    }
}
