package dev.tenon.tensorflow.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads sliding windows from TensorFlow's attributes, which have an entry for the batch and the channels too. */
public final class TfWindows {
    public static final Attr<Padding> PADDING = Attr.enumeration("padding", Padding.class);
    public static final Attr<String> DATA_FORMAT = Attr.string("data_format").orElse("NHWC");
    public static final Attr<List<Long>> STRIDES = Attr.i64("strides").list();
    public static final Attr<List<Long>> DILATIONS =
            Attr.i64("dilations").list().orElse(List.of());
    public static final Attr<List<Long>> EXPLICIT_PADDINGS =
            Attr.i64("explicit_paddings").list().orElse(List.of());
    public static final Attr<List<Long>> KSIZE = Attr.i64("ksize").list();

    private TfWindows() {}

    public static boolean isChannelsFirst(String format) {
        if (format.equals("NCHW_VECT_C")) throw new InvalidOpException("the layout " + format + " is for GPUs only");
        return format.startsWith("NC");
    }

    /** The window of a convolution, whose second operand is a filter that starts with its spatial axes. */
    static Window ofFilter(Inference op, int rank) {
        return of(op, op.shape(1, rank).slice(0, rank - 2), op.get(STRIDES), op.get(DILATIONS));
    }

    static Window ofPool(Inference op, int rank) {
        return of(op, Shape.of(spatial(op, op.get(KSIZE), rank)), op.get(STRIDES), List.of());
    }

    /** TensorFlow's MaxPool alone may pool channels in place of pixels. */
    static final class OfMaxPool implements Window.Source {
        @Override
        public Window of(Inference op) {
            op.require(!crossesChannels(op), "it pools across channels; reshape and use reduce_max instead");
            return ofPool(op, 4);
        }

        @Override
        public boolean crossesChannels(Inference op) {
            List<Long> sizes = op.get(KSIZE);
            return sizes.size() == 4 && sizes.get(isChannelsFirst(op.get(DATA_FORMAT)) ? 1 : 3) > 1;
        }
    }

    /** The window of ExtractImagePatches. */
    public static Window ofPatches(Inference op) {
        Shape sizes = Shape.of(spatial(op, op.get(TfCompositeArray.KSIZES), 4));
        return of(op, sizes, op.get(STRIDES), op.get(TfCompositeArray.RATES));
    }

    static Window of(Inference op, Shape sizes, List<Long> allStrides, List<Long> allDilations) {
        int rank = sizes.rank() + 2;
        boolean channelsFirst = isChannelsFirst(op.get(DATA_FORMAT));
        long[] strides = spatial(op, allStrides, rank);
        long[] dilations = spatial(op, allDilations.isEmpty() ? Collections.nCopies(rank, 1L) : allDilations, rank);
        Padding padding = op.get(PADDING);
        List<Long> pads = padding == Padding.EXPLICIT ? op.get(EXPLICIT_PADDINGS) : Collections.nCopies(2 * rank, 0L);
        op.require(pads.size() == 2 * rank, "explicit_paddings must have two entries for each axis");
        List<Window.Axis> axes = new ArrayList<>();
        for (int i = 0; i < sizes.rank(); i++) {
            int at = 2 * (i + (channelsFirst ? 2 : 1));
            axes.add(new Window.Axis(sizes.dim(i), strides[i], dilations[i], padding, pads.get(at), pads.get(at + 1)));
        }
        return new Window(axes, channelsFirst);
    }

    /** The entries of the spatial axes. The other two must be 1. */
    static long[] spatial(Inference op, List<Long> entries, int rank) {
        boolean channelsFirst = isChannelsFirst(op.get(DATA_FORMAT));
        if (entries.size() != rank || entries.getFirst() != 1 || entries.get(channelsFirst ? 1 : rank - 1) != 1) {
            throw new InvalidOpException(
                    "expected " + rank + " entries, with 1 for the batch and the channels, not " + entries);
        }
        long[] spatial = new long[rank - 2];
        for (int i = 0; i < spatial.length; i++) spatial[i] = entries.get(i + (channelsFirst ? 2 : 1));
        return spatial;
    }
}
