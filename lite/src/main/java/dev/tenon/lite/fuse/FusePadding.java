package dev.tenon.lite.fuse;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Padding;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import java.util.List;

/** A zero pad in front of a VALID convolution is SAME padding, if it starts alike and gives as many outputs. */
final class FusePadding extends Rule {
    private final Pattern<Value> x = any();
    private final Pattern<Tensor> amounts = constant();

    FusePadding() {
        super("fuse-padding");
        root(op(
                        List.of(TflNn.CONV_2D, TflNn.DEPTHWISE_CONV_2D),
                        op(TflArray.PAD, x, amounts).shared())
                .with(TflNn.PADDING, Padding.VALID));
    }

    @Override
    protected Outcome rewrite(Match m) {
        long[] pads = m.get(amounts).longs();
        if ((pads[0] | pads[1] | pads[6] | pads[7]) != 0) return m.decline("the batch or the channels are padded");
        requireSame(m, 1, pads, m.get(TflNn.STRIDE_H), m.get(TflNn.DILATION_H));
        requireSame(m, 2, pads, m.get(TflNn.STRIDE_W), m.get(TflNn.DILATION_W));
        return m.replaceWith(m.edit(m.root()).setOperand(0, m.get(x)).set(TflNn.PADDING, Padding.SAME));
    }

    private void requireSame(Match m, int axis, long[] pads, int stride, int dilation) {
        long taps = m.operand(Linear.WEIGHTS).shape().dim(axis);
        long size = m.get(x).shape().dim(axis);
        m.require(taps != Shape.UNKNOWN && (size != Shape.UNKNOWN || stride == 1), "the size is unknown");
        long window = (taps - 1) * dilation + 1;
        m.require(stride <= window, "XNNPACK misplaces a SAME window that is narrower than its stride");
        // With a stride of 1 the padding is the same for every size.
        if (size == Shape.UNKNOWN) size = window;
        long outputs = Math.ceilDiv(size, stride);
        long needed = Math.max((outputs - 1) * stride + window - size, 0);
        long padded = size + pads[2 * axis] + pads[2 * axis + 1];
        m.require(
                pads[2 * axis] == needed / 2 && (padded - window) / stride + 1 == outputs,
                "SAME would pad differently");
    }
}
