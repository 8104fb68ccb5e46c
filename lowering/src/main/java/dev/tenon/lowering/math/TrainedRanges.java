package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.FAKE_QUANT_WITH_MIN_MAX_ARGS;
import static dev.tenon.tensorflow.ops.TfMath.FAKE_QUANT_WITH_MIN_MAX_VARS;
import static dev.tenon.tensorflow.ops.TfMath.FAKE_QUANT_WITH_MIN_MAX_VARS_PER_CHANNEL;
import static dev.tenon.tensorflow.ops.TfMath.QUANTIZE_AND_DEQUANTIZE_V2;
import static dev.tenon.tensorflow.ops.TfMath.QUANTIZE_AND_DEQUANTIZE_V3;
import static dev.tenon.tensorflow.ops.TfMath.QUANTIZE_AND_DEQUANTIZE_V4;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;

/**
 * For a model that is to become integer: states each range that training gave an activation as one
 * {@code tfl.fake_quant}, which the quantizer reads. Unlike the float lowerings, these rules may move a value by a
 * step, as integer kernels do: ties round up, a narrow range regains its lowest level, and channels share one grid.
 */
public final class TrainedRanges {
    public static final List<Rule> RULES = List.of(
            Rule.of(
                    "keep-fake-quant",
                    List.of(
                            FAKE_QUANT_WITH_MIN_MAX_ARGS,
                            FAKE_QUANT_WITH_MIN_MAX_VARS,
                            FAKE_QUANT_WITH_MIN_MAX_VARS_PER_CHANNEL),
                    TrainedRanges::fakeQuant),
            Rule.of(
                    "keep-quantize-and-dequantize",
                    List.of(QUANTIZE_AND_DEQUANTIZE_V2, QUANTIZE_AND_DEQUANTIZE_V3, QUANTIZE_AND_DEQUANTIZE_V4),
                    TrainedRanges::quantizeAndDequantize));

    private static final String HINT = "the model was trained for quantization, and this file only imitates that in"
            + " float: --quantize int8 makes it integer, and needs no calibration data";

    private TrainedRanges() {}

    /** For the rules that lower such an op to float arithmetic. */
    static void hint(Match m) {
        if (m.operand(0).constant() == null) m.warn(HINT);
    }

    private static Outcome fakeQuant(Match m) {
        FakeQuant.Grid grid = FakeQuant.grid(Inference.of(m.root()));
        return keep(m, grid.low(), grid.high(), m.get(FakeQuant.NUM_BITS));
    }

    private static Outcome quantizeAndDequantize(Match m) {
        m.require(m.get(Composites.RANGE_GIVEN), "the range is measured on each call");
        Composites.Levels levels = Composites.levels(m);
        Tensor low = m.requireConstant(levels.real(levels.lowest()).value(), "the range");
        Tensor high = m.requireConstant(levels.real(levels.highest()).value(), "the range");
        return keep(m, low, high, levels.bits());
    }

    /** The bounds are levels, and broadcast against the operand. */
    private static Outcome keep(Match m, Tensor lows, Tensor highs, long bits) {
        Term x = Term.of(m, 0);
        m.require(x.dtype() == DType.F32 && x.value().constant() == null, "it is not on a float activation");
        m.require(bits >= 2 && bits <= 16, "no integer type has that many bits");
        double low = Arrays.stream(lows.doubles()).min().orElse(0);
        double high = Arrays.stream(highs.doubles()).max().orElse(0);
        m.require(high - low > 1e-30, "the range is empty");
        if (!lows.isSplat() || !highs.isSplat()) {
            x = x.apply(TfMath.CLIP_BY_VALUE, x.with(lows), x.with(highs));
            bits = Math.max(bits, Byte.SIZE);
        } else if (isNarrow(m)) {
            // Among few levels, one more is too large a change.
            if (bits < Byte.SIZE) x = x.atLeast(low);
            low -= (high - low) / ((1 << bits) - 2);
        }
        return m.replaceWith(m.op(TflMath.FAKE_QUANT, x.value())
                .set(FakeQuant.MIN, (float) low)
                .set(FakeQuant.MAX, (float) high)
                .set(TflMath.NUM_BITS, (int) bits));
    }

    /** An unsigned QuantizeAndDequantize ignores the attribute. */
    private static boolean isNarrow(Match m) {
        return m.get(FakeQuant.NARROW_RANGE)
                && (m.root().def().semantics() instanceof FakeQuant || m.get(Composites.SIGNED_INPUT));
    }
}
