package dev.tenon.keras.layer;

import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.Padding;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * The window that a convolution or a pooling slides over one to three axes.
 *
 * @param causal whether the past is padded, so that no result depends on a later step
 */
public record Sliding(
        Layout layout, List<Long> sizes, List<Long> strides, List<Long> dilations, Padding padding, boolean causal) {
    /** From the options that all convolutions share. */
    public static Sliding ofKernel(Call call, int axes) {
        List<Long> ones = Collections.nCopies(axes, 1L);
        Sliding window = of(
                call,
                positive(call.option("kernel_size"), axes),
                positiveOr(call.option("strides"), ones),
                positiveOr(call.option("dilation_rate"), ones));
        if (!isOnes(window.strides)
                && !isOnes(window.dilations)
                && !call.version().isAtLeast(3, 15))
            throw Refusal.unsupported("its Keras does not define strides together with a dilation_rate");
        return window;
    }

    static Sliding ofPool(Call call, int axes) {
        List<Long> sizes = positive(call.option("pool_size"), axes);
        Sliding window = of(call, sizes, positiveOr(call.option("strides"), sizes), Collections.nCopies(axes, 1L));
        if (window.causal) throw call.option("padding").unsupported();
        return window;
    }

    /** Windows that neither overlap nor leave gaps. */
    static Sliding tiles(Layout layout, List<Long> sizes) {
        return new Sliding(layout, sizes, sizes, Collections.nCopies(sizes.size(), 1L), Padding.VALID, false);
    }

    private static Sliding of(Call call, List<Long> sizes, List<Long> strides, List<Long> dilations) {
        String name = call.option("padding").string("valid").toLowerCase(Locale.ROOT);
        boolean causal = name.equals("causal") && sizes.size() == 1;
        if (!causal && !name.equals("valid") && !name.equals("same"))
            throw call.option("padding").unsupported();
        Padding padding = name.equals("same") ? Padding.SAME : Padding.VALID;
        return new Sliding(Layout.of(call, sizes.size()), sizes, strides, dilations, padding, causal);
    }

    static List<Long> positive(Json option, int axes) {
        List<Long> values = LongStream.of(option.perAxis(axes)).boxed().toList();
        if (values.stream().anyMatch(value -> value < 1 || value > Integer.MAX_VALUE))
            throw option.expected("positive");
        return values;
    }

    private static List<Long> positiveOr(Json option, List<Long> fallback) {
        return option.isNull() ? fallback : positive(option, fallback.size());
    }

    private static boolean isOnes(List<Long> values) {
        return values.stream().allMatch(value -> value == 1);
    }

    /** The same kernel over every position, so that results have the size of their input. */
    public Sliding keepingSize() {
        List<Long> ones = Collections.nCopies(axes(), 1L);
        return new Sliding(layout, sizes, ones, ones, Padding.SAME, false);
    }

    Sliding channelsLast() {
        return new Sliding(new Layout(axes(), false), sizes, strides, dilations, padding, causal);
    }

    public int axes() {
        return sizes.size();
    }

    /** How far the window reaches along an axis. */
    long extent(int axis) {
        return (sizes.get(axis) - 1) * dilations.get(axis) + 1;
    }

    public long[] kernelShape(long inputs, long outputs) {
        return LongStream.concat(sizes.stream().mapToLong(Long::longValue), LongStream.of(inputs, outputs))
                .toArray();
    }

    /** Convolves a tensor in this window's layout. */
    public Value convolve(Graph g, Value x, Value kernel) {
        return layout.asImages(g, x, images -> convolveImages(g, convolution(), images, kernel));
    }

    OpDef convolution() {
        return axes() == 3 ? TfNn.CONV_3D : TfNn.CONV_2D;
    }

    /** Convolves what {@link Layout#asImages} hands out. */
    Value convolveImages(Graph g, OpDef convolution, Value images, Value kernel) {
        if (causal && extent(0) > 1)
            images = g.call(
                    TfArray.PAD,
                    images,
                    Tensor.ints(0, 0, 0, 0, extent(0) - 1, 0, 0, 0).reshape(4, 2));
        return slide(g.op(convolution, images, filter(g, kernel)))
                .set(TfWindows.DILATIONS, attribute(dilations))
                .value();
    }

    /** The transposed convolution of images, whose result has the given sizes. */
    Value scatterImages(Graph g, Value images, Value kernel, List<Value> shape) {
        OpDef transposed = axes() == 3 ? TfNn.CONV_3D_BACKPROP_INPUT_V2 : TfNn.CONV_2D_BACKPROP_INPUT;
        return slide(g.op(transposed, g.stack(shape, 0), filter(g, kernel), images))
                .set(TfWindows.DILATIONS, attribute(dilations))
                .value();
    }

    Value poolImages(Graph g, OpDef pool, Value images) {
        return slide(g.op(pool, images)).set(TfWindows.KSIZE, attribute(sizes)).value();
    }

    private Value filter(Graph g, Value kernel) {
        return axes() == 1 ? g.expand(kernel, 0) : kernel;
    }

    private Draft slide(Draft op) {
        return op.set(TfWindows.STRIDES, attribute(strides))
                .set(TfWindows.PADDING, padding)
                .set(TfWindows.DATA_FORMAT, axes() == 3 ? "NDHWC" : "NHWC");
    }

    private List<Long> attribute(List<Long> perAxis) {
        List<Long> all = new ArrayList<>(Collections.nCopies(axes() == 1 ? 2 : 1, 1L));
        all.addAll(perAxis);
        all.add(1L);
        return all;
    }
}
