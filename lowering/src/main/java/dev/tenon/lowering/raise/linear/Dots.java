package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Equation;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Dot;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.stream.LongStream;

/** Raises products to Einsum, whose lowering finds the matrix product that needs the fewest transposes. */
final class Dots {
    private static final String LABELS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    private Dots() {}

    static Outcome dot(Match m) {
        DotAxes axes = ((Dot) m.root().def().semantics()).axes(Inference.of(m.root()));
        Shape a = m.operand(0).shape(), b = m.operand(1).shape();
        m.require(a.rank() + b.rank() <= LABELS.length(), "its operands have too many axes");
        String left = LABELS.substring(0, a.rank());
        char[] right = LABELS.substring(a.rank(), a.rank() + b.rank()).toCharArray();
        share(left, axes.lhsBatch(), right, axes.rhsBatch());
        share(left, axes.lhsContracted(), right, axes.rhsContracted());
        String own = new String(right);
        String output = picked(left, axes.lhsBatch()) + Equation.without(left, own) + Equation.without(own, left);
        long depth = Shape.of(axes.lhsContracted().stream().mapToLong(a::dim).toArray())
                .size();
        return Bilinear.raise(m, depth, (x, y) -> einsum(m, left + "," + own + "->" + output, x, y));
    }

    static Outcome einsum(Match m) {
        return Bilinear.raise(m, Shape.UNKNOWN, (x, y) -> einsum(m, m.get(HloAttrs.EINSUM_CONFIG), x, y));
    }

    static Value einsum(Builder b, String equation, Value... operands) {
        return b.op(TfNn.EINSUM, operands).set(TfNn.EQUATION, equation).value();
    }

    private static void share(String left, List<Integer> from, char[] right, List<Integer> to) {
        for (int i = 0; i < from.size(); i++) right[to.get(i)] = left.charAt(from.get(i));
    }

    private static String picked(String labels, List<Integer> axes) {
        StringBuilder picked = new StringBuilder();
        for (int axis : axes) picked.append(labels.charAt(axis));
        return picked.toString();
    }

    /** A dot's result has a fixed order, so an einsum arrives with a transpose that the right plan may not need. */
    static Outcome transposeAfter(Match m) {
        Operation product = m.operand(0).producer(TfNn.EINSUM);
        long[] order = m.operand(1).constantInts();
        if (product == null || order == null || !product.result().hasOneUse()) return m.decline("");
        String equation = product.get(TfNn.EQUATION);
        if (equation.contains(".") || equation.contains(" ")) return m.decline("");
        int start = equation.indexOf('>') + 1;
        Shape shape = m.operand(0).shape();
        String output = picked(
                equation.substring(start),
                LongStream.of(order).mapToObj(shape::axis).toList());
        return m.replaceWith(m.edit(product).set(TfNn.EQUATION, equation.substring(0, start) + output));
    }
}
