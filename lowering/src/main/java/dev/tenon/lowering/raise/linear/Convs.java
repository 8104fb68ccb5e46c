package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.lowering.nn.Length;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Conv;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Raises convolutions. All are brought to channels-last; the transposes of neighbouring ones cancel later. */
final class Convs {
    private Convs() {}

    static Outcome raise(Match m) {
        Inference op = Inference.of(m.root());
        ConvAxes axes = m.get(HloAttrs.CONV_AXES);
        List<Slide> slides = ((Conv) m.root().def().semantics()).slides(op);
        Shape kernel = m.operand(1).shape();
        m.require(kernel.isStatic(), "the shape of the kernel must be known");
        long[] flags = Conv.reversed(op);
        long[] reversed = LongStream.range(0, flags.length)
                .filter(i -> flags[(int) i] != 0)
                .toArray();
        return Bilinear.raise(m, kernel.remove(axes.kernel().batch()).size(), (input, weights) -> {
            Value x = Moves.transpose(m, input, Conv.channelsLast(axes.input()));
            Value filter = reverse(m, Moves.transpose(m, weights, Conv.outputsLast(axes.kernel())), reversed);
            int batchGroups = Math.toIntExact(m.get(HloAttrs.BATCH_GROUP_COUNT));
            int groups = batchGroups * Math.toIntExact(m.get(HloAttrs.FEATURE_GROUP_COUNT));
            x = withDepth(
                    m,
                    Moves.concat(m, Moves.split(m, x, batchGroups, 0), -1),
                    groups * filter.shape().dim(-2));
            boolean computed = m.root().is(HloLinear.DYNAMIC_CONV) && op.ints(2) == null;
            Value y = computed
                    ? convolve(
                            m,
                            padAsComputed(m, x, slides),
                            filter,
                            slides.stream().map(Taps::bare).toList())
                    : convolve(m, x, filter, slides);
            return Moves.transpose(m, y, Conv.fromChannelsLast(axes.output()));
        });
    }

    private static Value withDepth(Match m, Value x, long depth) {
        if (x.shape().dim(-1) == depth) return x;
        List<Length> lengths = new ArrayList<>();
        for (int axis = 0; axis < x.rank() - 1; axis++) lengths.add(Length.of(x, axis));
        lengths.add(Length.of(depth));
        return Moves.reshape(m, x, lengths);
    }

    private static Value reverse(Match m, Value x, long[] axes) {
        for (long axis : axes) {
            if (x.shape().dim((int) axis) > 1) x = m.call(TfArray.REVERSE_V2, x, Tensor.ints(axis));
        }
        return x;
    }

    private static Value padAsComputed(Match m, Value x, List<Slide> slides) {
        Value amounts = Moves.pad(m, Moves.cast(m, m.operand(2), DType.I32), new long[] {1, 1, 0, 0}, 0);
        Value low = Moves.gather(m, amounts, Tensor.scalar(DType.I32, 0), 1);
        Value high = Moves.gather(m, amounts, Tensor.scalar(DType.I32, 1), 1);
        Tensor gaps = Tensor.ints(Taps.ofImages(slides).stream()
                .mapToLong(slide -> slide.spacing() - 1)
                .toArray());
        Shape known = Shape.ofRank(x.rank())
                .withDim(0, x.shape().dim(0))
                .withDim(-1, x.shape().dim(-1));
        return m.op(HloArray.DYNAMIC_PAD, x, Tensor.scalar(x.dtype(), 0), low, high, gaps)
                .type(x.tensorType().with(known))
                .value();
    }

    private static Value convolve(Match m, Value x, Value filter, List<Slide> slides) {
        if (x.dtype() != DType.F32 || slides.size() > 3) return byTaps(m, x, filter, slides);
        if (slides.size() < 2) {
            List<Slide> more = new ArrayList<>(slides);
            more.addFirst(Slide.IDLE);
            return Moves.squeeze(m, convolve(m, Moves.expandDims(m, x, 1), Moves.expandDims(m, filter, 0), more), 1);
        }
        if (isTransposed(x.shape(), filter.shape(), slides)) return transposed(m, x, filter, slides);
        if (!slides.stream().allMatch(Taps::onlyPads)) {
            x = Taps.pad(m, x, Taps.ofImages(slides), Tensor.scalar(DType.F32, 0));
            slides = slides.stream().map(Taps::bare).toList();
        }
        return Taps.sliding(m.op(slides.size() == 2 ? TfNn.CONV_2D : TfNn.CONV_3D, x, filter), slides)
                .value();
    }

    /** A transposed convolution takes an operator for each group, so a grouped one is better done by spacing the input. */
    private static boolean isTransposed(Shape x, Shape filter, List<Slide> slides) {
        if (x.dim(-1) != filter.dim(-2) || slides.stream().allMatch(slide -> slide.spacing() == 1)) return false;
        for (int i = 0; i < slides.size(); i++) {
            if (slides.get(i).stride() != 1 || reached(slides.get(i)).steps(x.dim(i + 1)) == 0) return false;
        }
        return true;
    }

    /** Without the padding that lies beyond the result of a transposed convolution, and only adds zeros to it. */
    private static Slide reached(Slide slide) {
        long overhang = slide.extent() - 1;
        return slide.padded(
                Math.min(slide.before(), overhang), Math.min(slide.after(), overhang + slide.spacing() - 1));
    }

    /** Sliding over a spaced input is the transpose of a strided convolution with the filter reversed. */
    private static Value transposed(Match m, Value x, Value filter, List<Slide> slides) {
        int rank = slides.size();
        List<Slide> forward = new ArrayList<>();
        List<Value> sizes = new ArrayList<>();
        long[] zeros = new long[2 * rank + 4];
        for (int i = 0; i < rank; i++) {
            Slide slide = slides.get(i), inner = reached(slide);
            long overhang = slide.extent() - 1;
            forward.add(new Slide(
                    slide.size(),
                    slide.spacing(),
                    overhang - inner.before(),
                    Math.max(overhang - inner.after(), 0),
                    1,
                    slide.dilation()));
            zeros[2 * i + 2] = slide.before() - inner.before();
            zeros[2 * i + 3] = slide.after() - inner.after();
            Value spread = Length.of(x, i + 1).times(Length.of(slide.spacing())).emit(m);
            long rest = 1 - slide.spacing() + inner.before() + inner.after() - overhang;
            sizes.add(m.call(TfMath.ADD_V2, spread, Tensor.ofLongs(DType.I32, Shape.SCALAR, rest)));
        }
        sizes.addFirst(Length.of(x, 0).emit(m));
        sizes.add(Length.of(filter, -1).emit(m));
        Value weights =
                Moves.flip(m, reverse(m, filter, LongStream.range(0, rank).toArray()));
        OpDef def = rank == 2 ? TfNn.CONV_2D_BACKPROP_INPUT : TfNn.CONV_3D_BACKPROP_INPUT_V2;
        Draft scatter = m.op(def, m.op(TfArray.PACK, sizes).value(), weights, x);
        return Moves.pad(m, Taps.sliding(scatter, forward).value(), zeros, 0);
    }

    /** For integers and for many axes: a matrix product for each tap. */
    private static Value byTaps(Match m, Value x, Value filter, List<Slide> spatial) {
        List<Slide> slides = Taps.ofImages(spatial);
        Value padded = Taps.pad(m, x, slides, Tensor.scalar(x.dtype(), 0));
        long depth = filter.shape().dim(-2),
                groups = x.shape().dim(-1) / depth,
                outputs = filter.shape().dim(-1);
        Value weights = m.call(TfArray.RESHAPE, filter, Tensor.ints(-1, depth, groups, outputs / groups));
        List<Value> terms = new ArrayList<>();
        List<Length> shape = new ArrayList<>();
        for (long[] offsets : Taps.offsets(m, slides)) {
            Value pixels = Taps.under(m, padded, slides, offsets);
            for (int axis = shape.size(); axis < x.rank() - 1; axis++) shape.add(Length.of(pixels, axis));
            Value rows = m.call(TfArray.RESHAPE, pixels, Tensor.ints(-1, groups, depth));
            Value own = Moves.gather(m, weights, Tensor.scalar(DType.I32, terms.size()), 0);
            terms.add(Dots.einsum(m, "pgi,igo->pgo", rows, own));
        }
        shape.add(Length.of(outputs));
        return Moves.reshape(
                m, terms.stream().reduce((a, b) -> m.call(TfMath.ADD_V2, a, b)).orElseThrow(), shape);
    }
}
