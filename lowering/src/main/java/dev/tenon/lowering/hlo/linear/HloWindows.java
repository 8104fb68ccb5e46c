package dev.tenon.lowering.hlo.linear;

import static dev.tenon.lowering.hlo.Emit.axes;
import static dev.tenon.lowering.hlo.Emit.known;
import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Convolution;
import dev.tenon.kernels.Normalization;
import dev.tenon.kernels.Pooling;
import dev.tenon.kernels.Window;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.lowering.nn.Windows;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloWindow;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Lowers convolutions, their transposes and pools, each to one op in the layout that it has. */
final class HloWindows {
    private static final Attr<Float> LRN_BIAS = Normalization.BIAS.orElse(1f);
    private static final Attr<Float> LRN_ALPHA = Normalization.ALPHA.orElse(1f);
    private static final Attr<Float> LRN_BETA = Normalization.BETA.orElse(0.5f);

    private HloWindows() {}

    static Outcome convolution(Match m) {
        Window window = Windows.of(m.root());
        Value x = known(m.operand(0)), filter = known(m.operand(1));
        if (isDepthwise(m)) filter = grouped(m, filter);
        long groups = x.shape().dim(window.channelAxis()) / filter.shape().dim(-2);
        return m.replaceWith(convolve(m, window, x, filter, false, slides(window, x.shape()), groups));
    }

    /** The gradient is spaced by the strides, and convolved with the filter read backwards. */
    static Outcome transposed(Match m) {
        Window window = Windows.of(m.root());
        Value x = known(m.operand(2)), filter = known(m.operand(1));
        Shape result = shapeOf(m.result());
        if (isDepthwise(m)) filter = grouped(m, filter);
        int rank = window.axes().size();
        long depth = filter.shape().dim(-2), groups = result.dim(window.channelAxis()) / depth;
        filter = new Emit(m).reverse(filter, axes(0, rank));
        if (groups > 1) {
            // The groups move from the axis that is now summed over to the one that is not.
            Value apart = m.call(
                    TfArray.RESHAPE,
                    filter,
                    Tensor.ints(-1, depth, groups, filter.shape().dim(-1) / groups));
            Shape regrouped = filter.shape()
                    .withDim(-2, groups * depth)
                    .withDim(-1, apart.shape().dim(-1));
            filter = m.call(TfArray.RESHAPE, Moves.transpose(m, apart, 0, 2, 1, 3), Tensor.ints(regrouped.dims()));
        }
        List<Slide> slides = new ArrayList<>();
        for (Slide forward : slides(window, result)) {
            int axis = window.imageAxis(slides.size());
            Slide back = new Slide(forward.size(), 1, 0, 0, forward.stride(), forward.dilation());
            long after =
                    result.dim(axis) + forward.before() - back.spaced(x.shape().dim(axis));
            slides.add(back.padded(forward.extent() - 1 - forward.before(), after));
        }
        return m.replaceWith(convolve(m, window, x, filter, true, slides, groups));
    }

    private static boolean isDepthwise(Match m) {
        return ((Convolution) m.root().def().semantics()).layout() == Convolution.Filter.SPACE_IN_MULTIPLIER;
    }

    /** A depthwise filter as one with a group for each channel. */
    private static Value grouped(Match m, Value filter) {
        Shape shape = filter.shape();
        return m.call(TfArray.RESHAPE, filter, Tensor.ints(shape.dim(0), shape.dim(1), 1, shape.dim(2) * shape.dim(3)));
    }

    private static Draft convolve(
            Match m, Window window, Value x, Value filter, boolean outputsFirst, List<Slide> slides, long groups) {
        int rank = slides.size();
        ConvAxes.Layout images =
                new ConvAxes.Layout(0, window.channelAxis(), axes(window.imageAxis(0), window.imageAxis(0) + rank));
        ConvAxes.Layout kernel =
                new ConvAxes.Layout(outputsFirst ? rank : rank + 1, outputsFirst ? rank + 1 : rank, axes(0, rank));
        return sliding(m.op(HloLinear.CONVOLUTION, x, filter), slides)
                .set(
                        HloAttrs.LHS_DILATION,
                        slides.stream().mapToLong(Slide::spacing).toArray())
                .set(
                        HloAttrs.RHS_DILATION,
                        slides.stream().mapToLong(Slide::dilation).toArray())
                .set(HloAttrs.CONV_AXES, new ConvAxes(images, kernel, images))
                .set(HloAttrs.FEATURE_GROUP_COUNT, groups)
                .set(HloAttrs.BATCH_GROUP_COUNT, 1L);
    }

    static Outcome pool(Match m) {
        Window window = Windows.of(m.root());
        Value x = known(m.operand(0));
        List<Slide> slides = new ArrayList<>(slides(window, x.shape()));
        slides.addFirst(Slide.IDLE);
        slides.add(window.channelAxis(), Slide.IDLE);
        if (((Pooling) m.root().def().semantics()).kind() == Pooling.Kind.MAX)
            return m.replaceWith(reduce(m, Combiner.MAXIMUM, x, slides));
        Value wide = new Emit(m).widened(x);
        Value mean = m.call(
                TfMath.REAL_DIV, reduce(m, Combiner.ADD, wide, slides), Slide.counts(slides, x.shape(), wide.dtype()));
        return m.replaceWith(Moves.cast(m, mean, x.element()));
    }

    static Outcome localResponse(Match m) {
        Value x = new Emit(m).widened(known(m.operand(0)));
        long radius = Math.min(m.get(TfNn.DEPTH_RADIUS), x.shape().dim(3));
        Slide channels = new Slide(2 * radius + 1, 1, radius, radius, 1, 1);
        Value energy = reduce(
                m, Combiner.ADD, m.call(TfMath.MUL, x, x), List.of(Slide.IDLE, Slide.IDLE, Slide.IDLE, channels));
        Value scaled = m.call(TfMath.MUL, energy, Tensor.scalar(x.dtype(), m.get(LRN_ALPHA)));
        Value base = m.call(TfMath.ADD_V2, scaled, Tensor.scalar(x.dtype(), m.get(LRN_BIAS)));
        Value y = m.call(TfMath.MUL, x, m.call(TfMath.POW, base, Tensor.scalar(x.dtype(), -m.get(LRN_BETA))));
        return m.replaceWith(Moves.cast(m, y, m.result().element()));
    }

    private static Value reduce(Match m, Combiner combiner, Value x, List<Slide> slides) {
        return sliding(m.op(HloWindow.REDUCE_WINDOW, x, combiner.identity(x.dtype())), slides)
                .set(
                        HloAttrs.WINDOW_DIMENSIONS,
                        slides.stream().mapToLong(Slide::size).toArray())
                .type(x.tensorType().with(Shape.ofRank(x.rank())))
                .region(new Emit(m).combining(HloMath.of(combiner), x.element()))
                .value();
    }

    private static Draft sliding(Draft draft, List<Slide> slides) {
        long[] amounts = slides.stream()
                .flatMapToLong(slide -> LongStream.of(slide.before(), slide.after()))
                .toArray();
        return draft.set(
                        HloAttrs.WINDOW_STRIDES,
                        slides.stream().mapToLong(Slide::stride).toArray())
                .set(HloAttrs.PADDING, Tensor.ofLongs(DType.I64, Shape.of(slides.size(), 2), amounts));
    }

    private static List<Slide> slides(Window window, Shape images) {
        List<Slide> slides = new ArrayList<>();
        for (Window.Axis axis : window.axes()) {
            long length = images.dim(window.imageAxis(slides.size()));
            slides.add(new Slide(
                    axis.size(), axis.stride(), axis.padBefore(length), axis.padAfter(length), 1, axis.dilation()));
        }
        return slides;
    }
}
