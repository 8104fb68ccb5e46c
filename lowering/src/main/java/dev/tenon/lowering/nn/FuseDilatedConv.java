package dev.tenon.lowering.nn;

import dev.tenon.ir.Draft;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.OpPattern;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

/**
 * TensorFlow spells a dilated convolution as a plain one between SpaceToBatchND and BatchToSpaceND. It is the dilated
 * one on images padded by the first op's paddings less the second's crops. A 1-D convolution has an axis of size 1
 * added and removed around it, and a bias may come before the BatchToSpaceND.
 */
final class FuseDilatedConv extends Rule {
    private static final List<OpDef> RESHAPES = List.of(TfArray.EXPAND_DIMS, TfArray.SQUEEZE, TfArray.RESHAPE);
    private static final int NO_AXIS = -1;

    private final Pattern<Value> x = any();
    private final Pattern<Tensor> block = constant();
    private final Pattern<Value> paddings = any();
    private final OpPattern scatter =
            op(TfArray.SPACE_TO_BATCH_ND, x, block, paddings).shared();
    private final OpPattern expand = op(RESHAPES, scatter).shared();
    private final OpPattern conv =
            op(List.of(TfNn.CONV_2D, TfNn.DEPTHWISE_CONV_2D_NATIVE, TfNn.CONV_3D), either(scatter, expand));
    private final OpPattern squeeze = op(RESHAPES, conv);
    private final Pattern<Value> convolved = either(conv, squeeze);
    private final Pattern<Value> bias = any();
    private final OpPattern add = op(List.of(TfNn.BIAS_ADD, TfMath.ADD_V2, TfMath.ADD), convolved, bias);
    private final Pattern<Tensor> sameBlock = constant();
    private final Pattern<Value> crops = any();

    FuseDilatedConv() {
        super("fuse-dilated-conv");
        root(op(TfArray.BATCH_TO_SPACE_ND, either(convolved, add), sameBlock, crops));
    }

    @Override
    protected Outcome rewrite(Match m) {
        m.require(Arrays.equals(m.get(block).longs(), m.get(sameBlock).longs()), "the blocks differ");
        m.require(m.has(expand) == m.has(squeeze), "the convolution is reshaped on one side only");
        Window window = Windows.of(m.get(conv));
        int added = m.has(expand) ? addedAxis(m, window) : NO_AXIS;
        Value images = added == NO_AXIS ? m.get(x) : Moves.expandDims(m, m.get(x), added);
        Value y = dilated(m, window, added).setOperand(0, images).value();
        if (added != NO_AXIS) y = Moves.squeeze(m, y, added);
        if (!m.has(add)) return m.replaceWith(y);
        Shape shape = m.get(bias).shape();
        boolean lastAxis =
                !window.channelsFirst() && !TfWindows.isChannelsFirst(m.get(add).get(TfWindows.DATA_FORMAT));
        m.require(
                lastAxis
                        && m.get(block).size() < y.rank() - 1
                        && shape.broadcastsTo(
                                Shape.ofRank(y.rank()).withDim(-1, y.shape().dim(-1))),
                "the bias is not per channel");
        return m.replaceWith(m.call(TfMath.ADD_V2, y, m.get(bias)));
    }

    private int addedAxis(Match m, Window window) {
        for (int i = 0; i < window.axes().size(); i++) {
            int axis = window.imageAxis(i);
            Operation before = m.get(expand);
            Operation after = m.get(squeeze);
            if (differInAxis(before, before.result(), before.operand(0), axis)
                    && differInAxis(after, after.operand(0), after.result(), axis)) return axis;
        }
        throw new InvalidOpException("the reshapes do more than add and remove an axis");
    }

    private static boolean differInAxis(Operation reshape, Value with, Value without, int axis) {
        return with.shape().dim(axis) == 1
                && without.shape().isRanked()
                && with.shape().remove(axis).equals(without.shape())
                && (!reshape.is(TfArray.RESHAPE) || without.shape().unknownDims() <= 1);
    }

    private Draft dilated(Match m, Window window, int added) {
        List<Long> dilations = new ArrayList<>(Collections.nCopies(window.rank(), 1L));
        List<Long> pads = new ArrayList<>(Collections.nCopies(2 * window.rank(), 0L));
        long[] rates = m.get(block).longs();
        for (int i = 0; i < rates.length; i++) {
            int axis = added != NO_AXIS && i + 1 >= added ? i + 2 : i + 1;
            dilations.set(axis, rates[i]);
            for (int side = 0; side < 2; side++) {
                OptionalLong net = Offset.difference(m.get(paddings), m.get(crops), 2 * i + side);
                m.require(net.isPresent(), "the crops do not follow from the paddings");
                pads.set(2 * axis + side, net.getAsLong());
            }
        }
        int channels = window.channelAxis();
        m.require(
                dilations.get(channels) == 1 && pads.get(2 * channels) == 0 && pads.get(2 * channels + 1) == 0,
                "the channels are moved");
        for (int i = 0; i < window.axes().size(); i++) {
            Window.Axis own = window.axis(i);
            m.require(own.stride() == 1 && own.size() != Shape.UNKNOWN, "the convolution has strides");
            int axis = window.imageAxis(i);
            long rate = dilations.get(axis);
            dilations.set(axis, rate * own.dilation());
            // With a stride of 1, the convolution's own padding is the same for every length.
            pads.set(2 * axis, pads.get(2 * axis) + rate * own.padBefore(1));
            pads.set(2 * axis + 1, pads.get(2 * axis + 1) + rate * own.padAfter(1));
        }
        m.require(Collections.min(pads) >= 0, "more is cropped than was padded");
        return m.edit(conv)
                .set(TfWindows.DILATIONS, dilations)
                .set(TfWindows.PADDING, Padding.EXPLICIT)
                .set(TfWindows.EXPLICIT_PADDINGS, pads);
    }
}
