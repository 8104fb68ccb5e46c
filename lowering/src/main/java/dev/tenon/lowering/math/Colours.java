package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.FLOOR;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.MAX;
import static dev.tenon.tensorflow.ops.TfMath.MEAN;
import static dev.tenon.tensorflow.ops.TfMath.MIN;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfDerived;
import java.util.List;
import java.util.function.BiFunction;

/** Expands the colour ops of {@code tf.image}. Channels are the last axis. */
final class Colours {
    static final List<Rule> RULES = List.of(
            formula(TfDerived.RGB_TO_HSV, (x, _) -> Hsv.ofRgb(x).joined()),
            formula(TfDerived.HSV_TO_RGB, (x, _) -> Hsv.split(x).rgb()),
            formula(TfDerived.ADJUST_HUE, (x, m) -> turnHue(x, Term.of(m, 1))),
            formula(
                    TfDerived.ADJUST_SATURATION,
                    (x, m) -> Hsv.ofRgb(x).saturated(Term.of(m, 1)).rgb()),
            formula(TfDerived.ADJUST_CONTRAST_V2, (x, m) -> contrast(x, Term.of(m, 1))));

    /** The hue is in turns. Each part keeps the channel axis. */
    private record Hsv(Term hue, Term saturation, Term value) {
        static Hsv split(Term x) {
            List<Term> parts = channels(x);
            return new Hsv(parts.get(0), parts.get(1), parts.get(2));
        }

        static Hsv ofRgb(Term x) {
            Term value = x.reduceKeeping(MAX, -1), range = value.minus(x.reduceKeeping(MIN, -1));
            Term saturation = value.apply(GREATER, 0).select(range.over(value), x.number(0));
            return new Hsv(hueOf(x, value, range), saturation, value);
        }

        Hsv saturated(Term factor) {
            return new Hsv(hue, saturation.times(factor).atLeast(0).atMost(1), value);
        }

        Term joined() {
            return hue.apply(TfArray.CONCAT_V2, saturation, value, hue.with(Tensor.scalar(DType.I32, -1)));
        }

        Term rgb() {
            return pure(hue).plus(-1).times(saturation).plus(1).times(value);
        }
    }

    private Colours() {}

    private static Rule formula(OpDef op, BiFunction<Term, Match, Term> body) {
        return Row.expand(op, m -> {
            Term x = Term.of(m, 0);
            m.require(x.dtype() != DType.F64, "TFLite has no arithmetic on f64 to compute it with");
            return m.replaceWith(body.apply(x.as(DType.F32), m).as(x.dtype()).value());
        });
    }

    private static List<Term> channels(Term x) {
        return List.of(x.pick(0), x.pick(1), x.pick(2));
    }

    private static Term hueOf(Term x, Term value, Term range) {
        List<Term> rgb = channels(x);
        Term r = rgb.get(0), g = rgb.get(1), b = rgb.get(2);
        Term unlessRed = g.apply(EQUAL, value)
                .select(b.minus(r).over(range).plus(2), r.minus(g).over(range).plus(4));
        Term turns =
                r.apply(EQUAL, value).select(g.minus(b).over(range), unlessRed).times(1.0 / 6);
        return range.apply(GREATER, 0).select(wrapped(turns), x.number(0));
    }

    private static Term wrapped(Term turns) {
        return turns.minus(turns.apply(FLOOR));
    }

    /** The fully saturated colour of a hue: each channel is a clamped triangle wave. */
    private static Term pure(Term hue) {
        Term distance = hue.times(6).minus(perChannel(hue, 3, 2, 4)).apply(ABS);
        return distance.times(perChannel(hue, 1, -1, -1))
                .plus(perChannel(hue, -1, 2, 2))
                .atLeast(0)
                .atMost(1);
    }

    private static Term perChannel(Term x, float... numbers) {
        return x.with(Tensor.ofFloats(Shape.of(numbers.length), numbers));
    }

    /** Keeps the largest and smallest channel, so it holds for negative colours, which have no saturation. */
    private static Term turnHue(Term x, Term turns) {
        Term high = x.reduceKeeping(MAX, -1), low = x.reduceKeeping(MIN, -1), range = high.minus(low);
        return pure(wrapped(hueOf(x, high, range).plus(turns))).times(range).plus(low);
    }

    private static Term contrast(Term x, Term factor) {
        Term mean = x.reduceKeeping(MEAN, -3, -2);
        return x.minus(mean).times(factor).plus(mean);
    }
}
