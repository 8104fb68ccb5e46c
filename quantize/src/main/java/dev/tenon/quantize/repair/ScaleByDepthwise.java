package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.MUL;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Settings;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * x * s + t as a 1x1 depthwise convolution, where s has outliers. The constant of a product has one step for all its
 * elements, which the small ones fall between; a filter has a step for each channel, and so is exact.
 */
final class ScaleByDepthwise {
    /** The root mean square of the factors' relative rounding errors that is worth 27 more bytes a channel. */
    private static final double TOLERATED = 0.03;

    private ScaleByDepthwise() {}

    static Rule rule(Settings settings) {
        Predicate<Mode> modes = mode -> mode == Mode.INT8 && !settings.perTensor();
        return Repairs.rule(
                "scale-by-depthwise", List.of(MUL, ADD), settings.recipe(), modes, ScaleByDepthwise::rewrite);
    }

    /** The position of an operand that is a constant with one number for each channel of the other, or -1. */
    private static int vectorSide(Operation op) {
        for (int side = 0; side < 2; side++) {
            Tensor vector = op.operand(side).constant();
            if (vector != null
                    && vector.size() > 1
                    && vector.shape().dim(-1) == vector.size()
                    && vector.shape().broadcastsTo(op.operand(1 - side).shape())) return side;
        }
        return -1;
    }

    private static Outcome rewrite(Match m) {
        int side = vectorSide(m.root());
        m.require(side >= 0, "no constant goes by channel");
        Operation product = m.root().is(MUL) ? m.root() : m.operand(1 - side).producer(MUL);
        if (product == null || vectorSide(product) < 0) return m.decline("no product comes before");
        Operation user = product.result().onlyUser();
        boolean shifted = user != null && user.is(ADD) && vectorSide(user) >= 0 && Repairs.isPlain(product);
        m.require(shifted == m.root().is(ADD), "a scale and a shift go together, if nothing comes between");
        Tensor scale = m.requireConstant(product.operand(vectorSide(product)), "the scale");
        m.require(roundingError(scale) > TOLERATED, "the factors have no outliers");
        long channels = scale.size();
        Tensor shift = shifted
                ? m.requireConstant(m.operand(side), "the shift")
                : Tensor.splat(scale.shape(), Repairs.number(0));
        Value x = product.operand(1 - vectorSide(product));
        int missing = 4 - x.rank();
        m.require(missing >= 0, "the rank is above 4");
        for (int i = 0; i < missing; i++) x = m.call(TflArray.EXPAND_DIMS, x, Tensor.scalar(DType.I32, 0));
        Value y = m.op(TflNn.DEPTHWISE_CONV_2D, x, scale.reshape(1, 1, 1, channels), shift.reshape(channels))
                .set(TflNn.PADDING, Padding.VALID)
                .set(TflNn.STRIDE_H, 1)
                .set(TflNn.STRIDE_W, 1)
                .set(TflNn.DEPTH_MULTIPLIER, 1)
                .set(ACTIVATION, m.get(ACTIVATION))
                .value();
        if (missing == 0) return m.replaceWith(y);
        return m.replaceWith(m.op(TflArray.SQUEEZE, y)
                .set(
                        ArrayAttrs.SQUEEZE_DIMS,
                        LongStream.range(0, missing).boxed().toList()));
    }

    private static double roundingError(Tensor factors) {
        DoubleSummaryStatistics all = Arrays.stream(factors.doubles()).summaryStatistics();
        double step =
                new Range(all.getMin(), all.getMax()).toType(DType.I8).scales().getFirst();
        return Math.sqrt(Arrays.stream(factors.doubles())
                .filter(each -> each != 0)
                .map(each -> Math.pow(Math.rint(each / step) * step / each - 1, 2))
                .average()
                .orElse(0));
    }
}
