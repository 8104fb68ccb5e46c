package dev.tenon.lite.fuse;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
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
        Shape images = m.get(x).shape();
        Window same = TflNn.WINDOW_2D.of(Inference.of(m.root())).with(Padding.SAME);
        for (int i = 0; i < 2; i++) requireSame(m, same.axis(i), images.dim(i + 1), pads[2 * i + 2], pads[2 * i + 3]);
        if (TflNn.misleadsXnnpack(same, images)) return m.decline("XNNPACK would misplace the window");
        return m.replaceWith(m.edit(m.root()).setOperand(0, m.get(x)).set(TflNn.PADDING, Padding.SAME));
    }

    private static void requireSame(Match m, Window.Axis same, long size, long before, long after) {
        m.require(same.size() != Shape.UNKNOWN, "the size of the filter is unknown");
        Window.Axis valid = same.with(Padding.VALID);
        for (long length : same.telling(size)) {
            m.require(
                    before == same.padBefore(length) && valid.steps(before + length + after) == same.steps(length),
                    "SAME would pad differently");
        }
    }
}
