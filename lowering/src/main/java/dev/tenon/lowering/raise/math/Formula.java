package dev.tenon.lowering.raise.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.math.Term;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.math.Broadcasting;
import dev.tenon.stablehlo.ops.Chlo;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Raises an element-wise op, and its broadcasting twin in {@code chlo}. The {@code tf} ops broadcast by themselves, so
 * they get the operands as they were before any broadcast, and what is still missing of the shape is added last.
 */
final class Formula extends Rule {
    interface Body {
        Term of(Match m, List<Term> operands);
    }

    private final Body body;

    Formula(OpDef plain, Body body) {
        super("raise-" + (Hlo.CHLO.owns(plain) ? "chlo-" : "")
                + plain.shortName().replace('_', '-'));
        this.body = body;
        List<OpDef> roots = new ArrayList<>(List.of(plain));
        for (OpDef twin : Chlo.BROADCASTING) if (((Broadcasting) twin.semantics()).plain() == plain) roots.add(twin);
        root(op(roots));
    }

    /** For an op that means the same as one of {@code tf}. */
    static Rule same(OpDef op, OpDef target) {
        return new Formula(
                op,
                (m, x) -> x.getFirst()
                        .with(m.op(target, x.stream().map(Term::value).toList()).value()));
    }

    static Rule unary(OpDef op, UnaryOperator<Term> body) {
        return new Formula(op, (_, x) -> body.apply(x.getFirst()));
    }

    static Rule binary(OpDef op, BinaryOperator<Term> body) {
        return new Formula(op, (_, x) -> body.apply(x.get(0), x.get(1)));
    }

    @Override
    protected Outcome rewrite(Match m) {
        List<Value> operands = m.root().operands();
        for (Value value : List.of(m.result(), operands.getLast())) {
            if (value.element() instanceof QuantizedType) return m.decline("");
            m.require(value.element() instanceof DType, "TFLite has no arithmetic on " + value.element());
        }
        if (m.root().def().semantics() instanceof Broadcasting) return m.replaceWith(apply(m, aligned(m)));

        List<Value> cores = new ArrayList<>();
        Value shape = null;
        boolean hasShape = false;
        for (Value operand : operands) {
            Value core = Unbroadcast.of(m, operand);
            cores.add(core);
            if (operand.rank() != m.result().rank()) continue;
            hasShape |= core == operand;
            if (shape == null) shape = Unbroadcast.targetShape(operand);
        }
        Value result = apply(m, Unbroadcast.withoutLeadingAxes(m, cores));
        Shape wanted = m.result().shape();
        if (hasShape || (wanted.isStatic() && wanted.equals(result.shape()))) return m.replaceWith(result);
        Input sizes = wanted.isStatic() ? Tensor.ints(wanted.dims()) : Objects.requireNonNull(shape);
        boolean repeats = !wanted.isStatic() || wanted.size() != result.shape().size();
        return m.replaceWith(m.op(repeats ? TfArray.BROADCAST_TO : TfArray.RESHAPE, result, sizes)
                .type(m.result().type()));
    }

    private Value apply(Match m, List<Value> operands) {
        return body.of(m, operands.stream().map(x -> new Term(m, x)).toList()).value();
    }

    /** The operands of a broadcasting twin, with axes of size 1 added so that their last axes align. */
    private static List<Value> aligned(Match m) {
        List<Value> operands = m.root().operands();
        for (int i = 0; m.root().has(HloAttrs.BROADCAST_DIMENSIONS) && i < operands.size(); i++) {
            m.require(m.result().shape().isRanked(), "the rank must be known");
            List<Integer> axes = Broadcasting.axes(Inference.of(m.root()), i);
            for (int at = 0;
                    !axes.isEmpty() && axes.getFirst() + at < m.result().rank();
                    at++) {
                if (!axes.contains(axes.getFirst() + at))
                    operands.set(i, m.call(TfArray.EXPAND_DIMS, operands.get(i), Tensor.scalar(DType.I32, at)));
            }
        }
        return operands;
    }
}
