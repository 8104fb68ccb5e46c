package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
import dev.tenon.lowering.nn.Length;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.linear.Conv;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Takes the maximum, the minimum or the sum of windows of float32 with TensorFlow's pools. */
final class WindowPools {
    private final Match m;
    private final boolean sums;

    private WindowPools(Match m, boolean sums) {
        this.m = m;
        this.sums = sums;
    }

    /** A pool has no dilation, and no infinity to give for a window that holds only padding. */
    static boolean takes(Combiner combiner, List<Slide> slides) {
        boolean sums = combiner == Combiner.ADD;
        if (!sums && combiner != Combiner.MAXIMUM && combiner != Combiner.MINIMUM) return false;
        for (Slide slide : slides) {
            boolean mayBeEmpty = Math.max(Math.max(slide.before(), slide.after()), slide.spacing() - 1) >= slide.size();
            if ((slide.dilation() > 1 && slide.size() > 1) || (mayBeEmpty && !sums)) return false;
        }
        return true;
    }

    static Value apply(Match m, Combiner combiner, Value x, List<Slide> given) {
        if (combiner == Combiner.MINIMUM)
            return m.call(TfMath.NEG, apply(m, Combiner.MAXIMUM, m.call(TfMath.NEG, x), given));
        boolean sums = combiner == Combiner.ADD;
        List<Slide> slides = given.stream()
                .map(slide ->
                        new Slide(slide.size(), slide.stride(), slide.before(), slide.after(), slide.spacing(), 1))
                .toList();
        boolean direct = slides.stream().allMatch(Taps::onlyPads) && (!sums || isSame(slides, x.shape()));
        if (!direct) {
            x = Taps.pad(m, x, slides, Tensor.scalar(DType.F32, sums ? 0 : -Float.MAX_VALUE));
            slides = slides.stream().map(Taps::bare).toList();
        }
        Value y = new WindowPools(m, sums).inAnyLayout(x, slides);
        // A division by the same counts, which makes an average, cancels this when arithmetic is merged.
        return sums ? m.call(TfMath.MUL, y, Slide.counts(slides, x.shape(), DType.F32)) : y;
    }

    /** An average pool pads only as SAME does. */
    private static boolean isSame(List<Slide> slides, Shape shape) {
        for (int axis = 0; axis < slides.size(); axis++) {
            Slide slide = slides.get(axis);
            if (slide.equals(Slide.IDLE)) continue;
            Window.Axis same = new Window.Axis(slide.size(), slide.stride(), 1, Padding.SAME);
            long length = shape.dim(axis);
            if (length == Shape.UNKNOWN
                    || slide.before() != same.padBefore(length)
                    || slide.steps(length) != same.steps(length)) return false;
        }
        return true;
    }

    /** The batch is the first axis, and the channels the last or else the second. Axes are added where those slide. */
    private Value inAnyLayout(Value x, List<Slide> slides) {
        int rank = slides.size();
        if (slides.stream().allMatch(Slide.IDLE::equals)) return x;
        if (!slides.getFirst().equals(Slide.IDLE)) return withAxis(x, slides, 0);
        if (slides.getLast().equals(Slide.IDLE)) return channelsLast(x, slides);
        if (rank < 3 || !slides.get(1).equals(Slide.IDLE)) return withAxis(x, slides, rank);
        ConvAxes.Layout channelsFirst =
                new ConvAxes.Layout(0, 1, IntStream.range(2, rank).boxed().toList());
        Value y = channelsLast(
                Moves.transpose(m, x, Conv.channelsLast(channelsFirst)), Taps.ofImages(slides.subList(2, rank)));
        return Moves.transpose(m, y, Conv.fromChannelsLast(channelsFirst));
    }

    private Value withAxis(Value x, List<Slide> slides, int axis) {
        List<Slide> more = new ArrayList<>(slides);
        more.add(axis, Slide.IDLE);
        return Moves.squeeze(m, inAnyLayout(Moves.expandDims(m, x, axis), more), axis);
    }

    private Value channelsLast(Value x, List<Slide> slides) {
        if (slides.size() < 4) return withAxis(x, slides, 1);
        if (slides.size() > 5) return axisByAxis(x, slides);
        boolean planar = slides.size() == 4;
        OpDef mean = planar ? TfNn.AVG_POOL : TfNn.AVG_POOL_3D, max = planar ? TfNn.MAX_POOL : TfNn.MAX_POOL_3D;
        Draft pool = m.op(sums ? mean : max, x)
                .set(TfWindows.KSIZE, slides.stream().map(Slide::size).toList());
        List<Slide> spatial = slides.subList(1, slides.size() - 1);
        if (!sums || spatial.stream().allMatch(slide -> slide.equals(Taps.bare(slide))))
            return Taps.sliding(pool, spatial).value();
        return Taps.sliding(pool, spatial.stream().map(Taps::bare).toList())
                .set(TfWindows.PADDING, Padding.SAME)
                .value();
    }

    private Value axisByAxis(Value x, List<Slide> slides) {
        for (int axis = 0; axis < slides.size(); axis++) {
            if (slides.get(axis).equals(Slide.IDLE)) continue;
            List<Length> shape = new ArrayList<>();
            for (int i = 0; i < slides.size(); i++) shape.add(Length.of(x, i));
            Length outer = shape.subList(0, axis).stream().reduce(Length.ONE, Length::times);
            Length inner = shape.subList(axis + 1, shape.size()).stream().reduce(Length.ONE, Length::times);
            Value lines = Moves.reshape(m, x, outer, Length.ONE, shape.get(axis), inner);
            Value y = channelsLast(lines, Taps.ofImages(List.of(Slide.IDLE, slides.get(axis))));
            shape.set(axis, Length.of(y, 2));
            x = Moves.reshape(m, y, shape);
        }
        return x;
    }
}
