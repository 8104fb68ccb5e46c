package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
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
import dev.tenon.lite.ops.TflQuantization;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A zero pad in front of a VALID convolution is SAME padding, if it starts alike and gives as many outputs. */
final class FusePadding extends Rule {
    private static final String MISPLACED = "XNNPACK would misplace the window";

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
        Draft fused = m.edit(m.root()).setOperand(0, m.get(x)).set(TflNn.PADDING, Padding.SAME);
        return m.replaceWith(TflNn.misleadsXnnpack(same, images) ? withoutSkipping(m, fused, same) : fused);
    }

    /**
     * A filter of one tap along an axis only skips pixels with its stride there, and that is what misleads XNNPACK. A 1x1
     * layer in front can skip them instead, and has that much less to compute.
     */
    private Draft withoutSkipping(Match m, Draft conv, Window same) {
        Value images = m.get(x);
        int axis = same.axis(0).size() == 1 ? 0 : 1;
        List<Window.Axis> axes = new ArrayList<>(same.axes());
        Window.Axis skipping = axes.set(axis, new Window.Axis(1, 1, 1, Padding.SAME));
        m.require(
                m.root().is(TflNn.CONV_2D)
                        && skipping.size() == 1
                        && images.hasOneUse()
                        && m.operand(0).hasOneUse()
                        && !TflNn.misleadsXnnpack(new Window(axes, false), images.shape()),
                MISPLACED);
        Attr<Integer> stride = axis == 0 ? TflNn.STRIDE_H : TflNn.STRIDE_W;
        return conv.setOperand(0, strided(m, images.producer(), stride).value()).set(stride, 1);
    }

    /** A 1x1 convolution, or a dense layer as one, with the root's stride along one axis. */
    private static Draft strided(Match m, @Nullable Operation layer, Attr<Integer> stride) {
        if (layer == null || !(layer.is(TflNn.CONV_2D) || layer.is(TflNn.FULLY_CONNECTED)))
            throw new InvalidOpException(MISPLACED);
        Value input = layer.operand(0);
        Value weights = layer.operand(Linear.WEIGHTS);
        Shape filter = weights.shape();
        if (layer.is(TflNn.CONV_2D)) {
            m.require(filter.dim(1) == 1 && filter.dim(2) == 1 && layer.get(stride) == 1, MISPLACED);
            return m.edit(layer).set(stride, m.get(stride));
        }
        Tensor matrix = weights.constant();
        if (matrix == null
                || !weights.hasOneUse()
                || input.rank() != 4
                || !layer.get(ACTIVATION).isClamp()) throw new InvalidOpException(MISPLACED);
        // With integer weights, a dense layer scales each pixel of a float input by itself, and a convolution each
        // image.
        m.require(matrix.size() < TflQuantization.LEAST_WEIGHTS, MISPLACED);
        return m.op(
                        TflNn.CONV_2D,
                        input,
                        matrix.reshape(filter.dim(0), 1, 1, filter.dim(1)),
                        Linear.DENSE.bias(m, layer))
                .set(TflNn.PADDING, Padding.VALID)
                .set(ACTIVATION, layer.get(ACTIVATION))
                .set(stride, m.get(stride));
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
