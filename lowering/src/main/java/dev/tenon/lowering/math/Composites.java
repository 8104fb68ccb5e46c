package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.APPROXIMATE_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.FLOOR;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.KEEP_DIMS;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LESS_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.MAX;
import static dev.tenon.tensorflow.ops.TfMath.MIN;
import static dev.tenon.tensorflow.ops.TfMath.MINIMUM;
import static dev.tenon.tensorflow.ops.TfMath.QUANTIZE_AND_DEQUANTIZE_V2;
import static dev.tenon.tensorflow.ops.TfMath.QUANTIZE_AND_DEQUANTIZE_V3;
import static dev.tenon.tensorflow.ops.TfMath.QUANTIZE_AND_DEQUANTIZE_V4;
import static dev.tenon.tensorflow.ops.TfMath.ROUND;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfDerived;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;

/** Spells out ops that are short formulas. This comes early, so that on weights they fold. */
final class Composites {
    private static final Attr<Float> TOLERANCE = Attr.f32("tolerance");
    static final Attr<Boolean> SIGNED_INPUT = Attr.bool("signed_input");
    static final Attr<Boolean> RANGE_GIVEN = Attr.bool("range_given");
    private static final Attr<Long> AXIS = Attr.i64("axis");
    private static final Attr<String> ROUND_MODE = Attr.string("round_mode").orElse("HALF_TO_EVEN");

    static final List<Rule> RULES = List.of(
            formula(
                    TfDerived.CROSS,
                    (a, b) -> a.times(b.pick(1, 2, 0))
                            .minus(a.pick(1, 2, 0).times(b))
                            .pick(1, 2, 0)),
            Row.expand(
                    APPROXIMATE_EQUAL,
                    m -> m.replaceWith(Term.of(m, 0)
                            .minus(Term.of(m, 1))
                            .apply(ABS)
                            .apply(LESS_EQUAL, m.get(TOLERANCE))
                            .value())),
            Rule.of(
                    "expand-quantize-and-dequantize",
                    List.of(QUANTIZE_AND_DEQUANTIZE_V2, QUANTIZE_AND_DEQUANTIZE_V3, QUANTIZE_AND_DEQUANTIZE_V4),
                    Composites::quantizeAndDequantize));

    private Composites() {}

    static Rule formula(OpDef op, BinaryOperator<Term> body) {
        return Row.expand(
                op, m -> m.replaceWith(body.apply(Term.of(m, 0), Term.of(m, 1)).value()));
    }

    /** The integers that a QuantizeAndDequantize rounds to, after it has multiplied by {@code scale}. */
    record Levels(long bits, double lowest, double highest, Term scale) {
        Term real(double level) {
            return scale.number(level).over(scale);
        }
    }

    /** The scale makes the farther end of the range meet the end of the integers. */
    static Levels levels(Match m) {
        m.require(m.operand(0).element() == DType.F32, "its input must be f32");
        long bits = m.root().operandCount() > 3
                ? m.requireConstant(m.operand(3), "num_bits").asLong()
                : m.get(FakeQuant.NUM_BITS);
        boolean signed = m.get(SIGNED_INPUT);
        double highest = Math.pow(2, (double) (signed ? bits - 1 : bits)) - 1;
        double lowest = !signed ? 0 : m.get(FakeQuant.NARROW_RANGE) ? -highest : -highest - 1;

        Term scale = scaleTo(highest, bound(m, 2, MAX));
        if (lowest < 0) scale = scale.apply(MINIMUM, scaleTo(lowest, bound(m, 1, MIN)));
        return new Levels(bits, lowest, highest, scale);
    }

    private static Outcome quantizeAndDequantize(Match m) {
        Levels levels = levels(m);
        Term scaled = Term.of(m, 0).times(levels.scale);
        if (m.get(RANGE_GIVEN)) {
            scaled = scaled.atMost(levels.highest).atLeast(levels.lowest);
            TrainedRanges.hint(m);
        }
        Term rounded = m.get(ROUND_MODE).equals("HALF_UP") ? scaled.plus(0.5).apply(FLOOR) : scaled.apply(ROUND);
        return m.replaceWith(rounded.over(levels.scale).value());
    }

    /** A bound on the wrong side of zero does not limit the scale. */
    private static Term scaleTo(double level, Term bound) {
        return bound.apply(level > 0 ? GREATER : LESS, 0)
                .select(bound.number(level).over(bound), bound.number(Float.MAX_VALUE));
    }

    /** One end of the range, given or measured, in a shape that broadcasts against the input. */
    private static Term bound(Match m, int operand, OpDef measure) {
        Term x = Term.of(m, 0);
        long axis = m.get(AXIS);
        if (m.get(RANGE_GIVEN) && axis == -1) return Term.of(m, operand);
        long[] dims = x.value().shape().dims();
        if (m.get(RANGE_GIVEN)) {
            Arrays.setAll(dims, i -> i == axis ? -1 : 1);
            return Term.of(m, operand).apply(TfArray.RESHAPE, x.with(Tensor.ints(dims)));
        }
        Tensor others = Tensor.ints(
                LongStream.range(0, dims.length).filter(i -> i != axis).toArray());
        return x.with(m.op(measure, x.value(), others).set(KEEP_DIMS, true).value());
    }
}
