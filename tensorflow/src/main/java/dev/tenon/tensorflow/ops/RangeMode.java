package dev.tenon.tensorflow.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.support.Texts;

/** The ways in which a {@code Dequantize} spreads its integers over a range. */
public final class RangeMode {
    private static final Attr<String> MODE = Attr.string("mode").orElse("MIN_COMBINED");
    private static final Attr<Boolean> NARROW_RANGE = Attr.bool("narrow_range").orElse(false);

    /** The integer q stands for {@code q * scale + offset}. */
    public record Line(float scale, float offset) {}

    private RangeMode() {}

    public static Line lineOf(Operation op, DType storage, Tensor least, Tensor most) {
        if (least.size() != 1 || most.size() != 1)
            throw new InvalidOpException("it must have one range, not one for each channel");
        float min = least.floats()[0], max = most.floats()[0];
        float lowest = (float) QuantizedType.lowest(storage), highest = (float) QuantizedType.highest(storage);
        float step = (max - min) / (highest - lowest);
        return switch (op.get(MODE)) {
            case "MIN_COMBINED" -> new Line(step, min - lowest * step);
            case "MIN_FIRST" -> new Line(step, (step == 0 ? min : roundAway(min / step) * step) - lowest * step);
            case "SCALED" -> {
                float below =
                        lowest == 0 ? Float.NEGATIVE_INFINITY : min / (op.get(NARROW_RANGE) ? lowest + 1 : lowest);
                yield new Line(Math.max(below, max / highest), 0);
            }
            default -> throw new InvalidOpException("there is no mode " + Texts.quote(op.get(MODE)));
        };
    }

    private static float roundAway(float x) {
        return Math.copySign((float) Math.floor(Math.abs(x) + 0.5), x);
    }
}
