package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.kernels.Padding;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Spells a window out: pads the input, and slices what each tap of the window reads from it. */
final class Taps {
    /** Each tap costs a few operators. */
    private static final int MOST = 256;

    private Taps() {}

    /** Spaces and pads each axis as its slide says, with the scalar {@code filler}. */
    static Value pad(Match m, Value x, List<Slide> slides, Input filler) {
        if (slides.stream().allMatch(slide -> slide.equals(bare(slide)))) return x;
        return m.op(HloArray.PAD, x, filler)
                .set(
                        HloAttrs.EDGE_PADDING_LOW,
                        slides.stream().mapToLong(Slide::before).toArray())
                .set(
                        HloAttrs.EDGE_PADDING_HIGH,
                        slides.stream().mapToLong(Slide::after).toArray())
                .set(
                        HloAttrs.INTERIOR_PADDING,
                        slides.stream().mapToLong(slide -> slide.spacing() - 1).toArray())
                .value();
    }

    /** The slide that is left to do after {@link #pad}. */
    static Slide bare(Slide slide) {
        return new Slide(slide.size(), slide.stride(), 0, 0, 1, slide.dilation());
    }

    /** Whether the only thing added to the input is ordinary padding. */
    static boolean onlyPads(Slide slide) {
        return slide.spacing() == 1 && slide.before() >= 0 && slide.after() >= 0;
    }

    /** For each tap in row-major order, how far into the window it lies along each axis. */
    static List<long[]> offsets(Match m, List<Slide> slides) {
        Shape window = Shape.of(slides.stream().mapToLong(Slide::size).toArray());
        m.require(
                window.isStatic() && window.size() <= MOST,
                "no operator slides this window, and spelled out it may have " + MOST + " elements at most");
        List<long[]> all = new ArrayList<>();
        for (long tap = 0; tap < window.size(); tap++) {
            long[] offsets = new long[slides.size()];
            for (int axis = 0; axis < offsets.length; axis++) {
                long pitch = window.slice(axis + 1, offsets.length).size();
                offsets[axis] =
                        tap / pitch % window.dim(axis) * slides.get(axis).dilation();
            }
            all.add(offsets);
        }
        return all;
    }

    /** What one tap reads of a padded input, at each place of the window. */
    static Value under(Match m, Value padded, List<Slide> slides, long[] offsets) {
        long[] ends = new long[offsets.length];
        for (int axis = 0; axis < ends.length; axis++)
            ends[axis] = offsets[axis] + 1 - slides.get(axis).extent();
        return Moves.slice(
                m,
                padded,
                offsets,
                ends,
                slides.stream().mapToLong(Slide::stride).toArray());
    }

    /** The slides of the spatial axes, between idle ones for the batch and the channels. */
    static List<Slide> ofImages(List<Slide> spatial) {
        List<Slide> all = new ArrayList<>(spatial);
        all.addFirst(Slide.IDLE);
        all.add(Slide.IDLE);
        return all;
    }

    /** Gives a tf op with its channels last the strides, dilations and padding of the spatial slides. */
    static Draft sliding(Draft draft, List<Slide> spatial) {
        List<Slide> all = ofImages(spatial);
        List<Long> amounts = all.stream()
                .flatMap(slide -> Stream.of(slide.before(), slide.after()))
                .toList();
        draft.set(TfWindows.DATA_FORMAT, spatial.size() == 2 ? "NHWC" : "NDHWC")
                .set(TfWindows.STRIDES, all.stream().map(Slide::stride).toList());
        if (spatial.stream().anyMatch(slide -> slide.dilation() > 1)) {
            draft.set(TfWindows.DILATIONS, all.stream().map(Slide::dilation).toList());
        }
        if (amounts.stream().allMatch(amount -> amount == 0)) return draft.set(TfWindows.PADDING, Padding.VALID);
        return draft.set(TfWindows.PADDING, Padding.EXPLICIT).set(TfWindows.EXPLICIT_PADDINGS, amounts);
    }
}
