package dev.tenon.lowering.math;

import static dev.tenon.lowering.math.Composites.formula;
import static dev.tenon.tensorflow.ops.TfGradients.*;
import static dev.tenon.tensorflow.ops.TfMath.*;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Unary;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Spells out the ops of a gradient tape, as in saliency maps, force fields and training steps. */
final class Gradients {
    static final List<Rule> RULES = List.of(
            formula(SIGMOID_GRAD, (y, dy) -> dy.times(y).times(y.from(1))),
            formula(TANH_GRAD, (y, dy) -> dy.times(y.apply(SQUARE).from(1))),
            formula(SQRT_GRAD, (y, dy) -> dy.times(0.5).over(y)),
            formula(RSQRT_GRAD, (y, dy) -> dy.times(y).times(y.apply(SQUARE)).times(-0.5)),
            formula(RELU_GRAD, (dy, x) -> x.apply(GREATER, 0).select(dy, dy.number(0))),
            formula(
                    RELU6_GRAD,
                    (dy, x) -> x.apply(GREATER, 0)
                            .apply(LOGICAL_AND, x.apply(LESS, 6))
                            .select(dy, dy.number(0))),
            formula(ELU_GRAD, (dy, y) -> dy.times(y.atMost(0).plus(1))),
            formula(
                    SELU_GRAD,
                    (dy, y) -> dy.times(y.apply(LESS, 0)
                            .select(y.plus(Unary.SELU_SCALE * Unary.SELU_ALPHA), y.number(Unary.SELU_SCALE)))),
            formula(SOFTPLUS_GRAD, (dy, x) -> dy.times(x.apply(SIGMOID))),
            Row.expand(LEAKY_RELU_GRAD, Gradients::leakyRelu),
            Row.expand(BIAS_ADD_GRAD, Gradients::bias),
            Row.expand(CONCAT_OFFSET, Gradients::offsets));

    private Gradients() {}

    private static Outcome leakyRelu(Match m) {
        Term dy = Term.of(m, 0);
        return m.replaceWith(Term.of(m, 1)
                .apply(GREATER, 0)
                .select(dy, dy.times(m.get(ALPHA)))
                .value());
    }

    private static Outcome bias(Match m) {
        int rank = Dims.rank(m.operand(0));
        int kept = m.operand(0).shape().axis(biasAxis(m.get(TfWindows.DATA_FORMAT)));
        long[] others = LongStream.range(0, rank).filter(axis -> axis != kept).toArray();
        return m.replaceWith(Term.of(m, 0).reduce(SUM, others).value());
    }

    private static Outcome offsets(Match m) {
        long rank = m.operand(1).shape().size();
        m.require(rank > 0, "the rank of the parts must be known");
        long[] isAxis = new long[Math.toIntExact(rank)];
        isAxis[
                Shape.ofRank(isAxis.length)
                        .axis(m.requireConstant(m.operand(0), "the axis").asLong())] = 1;
        Term along = Term.of(m, 1).with(Tensor.ofLongs(m.operand(1).dtype(), Shape.of(rank), isAxis));
        Term start = along.times(0);
        List<Value> starts = new ArrayList<>(List.of(start.value()));
        for (int i = 1; i < m.root().resultCount(); i++) {
            start = start.plus(Term.of(m, i).times(along));
            starts.add(start.value());
        }
        return m.replaceWith(starts);
    }
}
