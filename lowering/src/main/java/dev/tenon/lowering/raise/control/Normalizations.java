package dev.tenon.lowering.raise.control;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises softmax, its logarithm and the mean, which StableHLO spells with reductions and broadcasts. */
final class Normalizations {
    static final List<Rule> RULES = List.of(
            Rule.of("recognise-softmax", HloMath.DIVIDE, Normalizations::softmax),
            Rule.of("recognise-log-softmax", HloMath.SUBTRACT, Normalizations::logSoftmax),
            Rule.of("recognise-mean", List.of(HloMath.DIVIDE, HloMath.MULTIPLY), Normalizations::mean));

    private Normalizations() {}

    /** exp(x) / sum(exp(x)). */
    private static Outcome softmax(Match m) {
        Operation exp = m.operand(0).producer(HloMath.EXPONENTIAL);
        Operation sum = exp == null ? null : alongOneAxis(Repeated.of(m.operand(1)), Combiner.ADD);
        if (exp == null || sum == null || sum.operand(0) != exp.result()) return m.decline("");
        return normalize(m, TfNn.SOFTMAX, exp.operand(0), sum);
    }

    /** x - log(sum(exp(x))). */
    private static Outcome logSoftmax(Match m) {
        Repeated subtracted = Repeated.of(m.operand(1));
        Operation log = subtracted.source().producer(HloMath.LOG);
        Operation sum = log == null ? null : alongOneAxis(subtracted.through(log), Combiner.ADD);
        Operation exp = sum == null ? null : sum.operand(0).producer(HloMath.EXPONENTIAL);
        if (sum == null || exp == null || exp.operand(0) != m.operand(0)) return m.decline("");
        return normalize(m, TfNn.LOG_SOFTMAX, m.operand(0), sum);
    }

    private static @Nullable Operation alongOneAxis(Repeated repeated, Combiner combiner) {
        Operation reduce = repeated.reduce(combiner);
        return reduce != null && reduce.get(HloAttrs.DIMENSIONS).size() == 1 && repeated.restores(reduce)
                ? reduce
                : null;
    }

    private static Outcome normalize(Match m, OpDef target, Value logits, Operation sum) {
        if (logits.element() != DType.F32) return m.decline("");
        int axis = sum.get(HloAttrs.DIMENSIONS).getFirst();
        return m.replaceWith(Sorts.swapWithLast(
                m, m.call(target, Sorts.swapWithLast(m, unshifted(logits, axis), axis)), axis));
    }

    /** The builtins take the maximum off by themselves. */
    private static Value unshifted(Value logits, int axis) {
        Operation shift = logits.producer(HloMath.SUBTRACT);
        Operation max = shift == null ? null : alongOneAxis(Repeated.of(shift.operand(1)), Combiner.MAXIMUM);
        return shift != null
                        && max != null
                        && max.operand(0) == shift.operand(0)
                        && max.get(HloAttrs.DIMENSIONS).getFirst() == axis
                ? shift.operand(0)
                : logits;
    }

    /** sum(x) / n, or sum(x) * (1 / n), with the reduced axes or without. */
    private static Outcome mean(Match m) {
        Repeated total = Repeated.of(m.operand(0));
        Operation sum = total.reduce(Combiner.ADD);
        Tensor factor = sum == null ? null : Repeated.of(m.operand(1)).source().constant();
        if (sum == null || factor == null || m.result().element() != DType.F32) return m.decline("");
        Shape kept = sum.operand(0).shape();
        long count = 1;
        for (int axis : sum.get(HloAttrs.DIMENSIONS)) {
            count *= Math.max(kept.dim(axis), 0);
            kept = kept.withDim(axis, 1);
        }
        if (count == 0 || !factor.isAll(m.root().is(HloMath.DIVIDE) ? (float) count : 1f / count)) return m.decline("");
        boolean keepsAxes = m.operand(0) != sum.result();
        if (keepsAxes && !(m.result().shape().equals(kept) && total.restores(sum))) return m.decline("");
        return m.replaceWith(
                m.op(TfMath.MEAN, sum.operand(0), Reduces.axes(sum)).set(TfMath.KEEP_DIMS, keepsAxes));
    }
}
