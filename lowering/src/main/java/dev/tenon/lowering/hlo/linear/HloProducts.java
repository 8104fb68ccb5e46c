package dev.tenon.lowering.hlo.linear;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Equation;
import dev.tenon.kernels.MatrixProduct;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.lowering.nn.Labelled;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.Objects;

/** Lowers each matrix product and einsum to one dot_general. */
final class HloProducts {
    private HloProducts() {}

    static Outcome matMul(Match m) {
        MatrixProduct product = (MatrixProduct) m.root().def().semantics();
        boolean flipA = m.get(product.transposeLeft()), flipB = m.get(product.transposeRight());
        Value a = Moves.cast(m, m.operand(0), m.result().element());
        Value b = Moves.cast(m, m.operand(1), m.result().element());
        // The batched ops take adjoints, and MatMul only transposes.
        if (product.batched() && flipA) a = new Emit(m).conjugate(a);
        if (product.batched() && flipB) b = new Emit(m).conjugate(b);
        return contract(m, MatrixProduct.equation(flipA, flipB), List.of(a, b));
    }

    static Outcome einsum(Match m) {
        return contract(m, m.get(TfNn.EQUATION), m.root().operands());
    }

    private static Outcome contract(Match m, String text, List<Value> operands) {
        for (Value operand : operands)
            m.require(operand.shape().isStatic(), "the shapes of its operands must be known");
        Equation equation = Objects.requireNonNull(
                Equation.parse(text, operands.stream().map(Value::shape).toList()));
        String output = equation.output();
        Labelled a = new Labelled(operands.getFirst(), equation.inputs().getFirst()).diagonals(m);
        if (operands.size() == 1) return m.replaceWith(a.keeping(m, output).transposed(m, output));
        Labelled b = new Labelled(operands.getLast(), equation.inputs().getLast()).diagonals(m);
        a = withoutStretched(m, a.keeping(m, output + b.labels()), b);
        b = withoutStretched(m, b.keeping(m, output + a.labels()), a);
        String shared = Equation.only(a.labels(), b.labels());
        String batch = Equation.only(output, shared), summed = Equation.without(shared, output);
        Value dot = m.op(HloLinear.DOT_GENERAL, a.value(), b.value())
                .set(HloAttrs.DOT_AXES, new DotAxes(axes(a, batch), axes(b, batch), axes(a, summed), axes(b, summed)))
                .value();
        String labels = batch + Equation.without(a.labels() + b.labels(), shared);
        return m.replaceWith(new Labelled(dot, labels).transposed(m, output));
    }

    /** An axis that would be broadcast is dropped, and so becomes the other operand's own. */
    private static Labelled withoutStretched(Match m, Labelled x, Labelled other) {
        StringBuilder kept = new StringBuilder();
        for (int i = 0; i < x.labels().length(); i++) {
            char label = x.labels().charAt(i);
            if (x.size(label) != 1 || !other.has(label) || other.size(label) == 1) kept.append(label);
        }
        if (kept.length() == x.labels().length()) return x;
        long[] dims = kept.chars().mapToLong(label -> x.size((char) label)).toArray();
        return new Labelled(m.call(TfArray.RESHAPE, x.value(), Tensor.ints(dims)), kept.toString());
    }

    private static List<Integer> axes(Labelled x, String labels) {
        return labels.chars().mapToObj(x.labels()::indexOf).toList();
    }
}
