package dev.tenon.keras.layer;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.Padding;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Convolutions: plain, transposed, depthwise and separable. */
final class ConvolutionLayers {
    static final List<Layer> LAYERS = List.of(
            layer("Conv1D", 1, ConvolutionLayers::plain),
            layer("Conv2D", 2, ConvolutionLayers::plain),
            layer("Conv3D", 3, ConvolutionLayers::plain),
            layer("Conv1DTranspose", 1, ConvolutionLayers::transposed),
            layer("Conv2DTranspose", 2, ConvolutionLayers::transposed),
            layer("Conv3DTranspose", 3, ConvolutionLayers::transposed),
            layer("DepthwiseConv1D", 1, ConvolutionLayers::depthwise),
            layer("DepthwiseConv2D", 2, ConvolutionLayers::depthwise),
            layer("SeparableConv1D", 1, ConvolutionLayers::separable),
            layer("SeparableConv2D", 2, ConvolutionLayers::separable),
            Layer.droppingMask("LocallyConnected1D", call -> LocallyConnected.call(call, 1)),
            Layer.droppingMask("LocallyConnected2D", call -> LocallyConnected.call(call, 2)));

    /** What a layer does to images before it adds its bias. */
    private interface Body {
        Value apply(Call call, Sliding window, Value images);
    }

    private ConvolutionLayers() {}

    private static Layer layer(String kind, int axes, Body body) {
        return Layer.droppingMask(kind, call -> {
            // Keras 2 writes groups for the kinds that do not use it too. LoRA's factors are saved within the kernel.
            call.options().ignore("groups", "lora_rank", "lora_alpha");
            Graph g = call.graph();
            Sliding window = Sliding.ofKernel(call, axes);
            Value y = window.layout()
                    .asImages(g, g.cast(call.input(), call.policy().compute()), images -> {
                        Value sums = body.apply(call, window, images);
                        return call.option("use_bias").bool(true)
                                ? g.add(sums, call.weight("bias", depth(sums)))
                                : sums;
                    });
            return Activations.apply(call, call.option("activation"), y);
        });
    }

    private static Value plain(Call call, Sliding window, Value images) {
        long groups = call.option("groups").integer(1);
        long filters = call.option("filters").integer();
        if (groups < 1 || depth(images) % groups != 0 || filters % groups != 0)
            throw call.option("groups").expected("a divisor of the channels and of the filters");
        Value kernel = call.weight("kernel", window.kernelShape(depth(images) / groups, filters));
        return window.convolveImages(call.graph(), window.convolution(), images, kernel);
    }

    private static Value depthwise(Call call, Sliding window, Value images) {
        long multiplier = call.option("depth_multiplier").integer(1);
        Value kernel = call.weight("depthwise_kernel", window.kernelShape(depth(images), multiplier));
        return window.convolveImages(call.graph(), TfNn.DEPTHWISE_CONV_2D_NATIVE, images, kernel);
    }

    private static Value separable(Call call, Sliding window, Value images) {
        Value filtered = depthwise(call, window, images);
        Sliding point = Sliding.tiles(window.layout(), Collections.nCopies(window.axes(), 1L));
        Value kernel = call.weight(
                "pointwise_kernel",
                point.kernelShape(depth(filtered), call.option("filters").integer()));
        return point.convolveImages(call.graph(), TfNn.CONV_2D, filtered, kernel);
    }

    private static Value transposed(Call call, Sliding window, Value images) {
        if (window.causal()) throw call.option("padding").unsupported();
        Graph g = call.graph();
        long filters = call.option("filters").integer();
        Value kernel = call.weight("kernel", window.kernelShape(filters, depth(images)));
        int first = images.rank() - 1 - window.axes();
        List<Value> shape = new ArrayList<>(g.sizes(images, 0).subList(0, first));
        for (int axis = 0; axis < window.axes(); axis++) {
            long stride = window.strides().get(axis);
            long known = images.shape().dim(first + axis);
            long margin = lastStep(call, window, axis, known) - stride;
            shape.add(
                    known == Shape.UNKNOWN
                            ? g.add(g.mul(g.size(images, first + axis), (double) stride), (double) margin)
                            : g.constant(Graph.index(known * stride + margin)));
        }
        shape.add(g.constant(Graph.index(filters)));
        return window.scatterImages(g, images, kernel, shape);
    }

    /** What the last position adds to the length of a transposed convolution. Each other one adds a stride. */
    private static long lastStep(Call call, Sliding window, int axis, long length) {
        Json outputPadding = call.option("output_padding");
        long stride = window.strides().get(axis);
        long extent = window.extent(axis);
        boolean same = window.padding() == Padding.SAME;
        long unpadded = same ? extent % 2 : extent;
        if (!call.options().has("output_padding") && length != Shape.UNKNOWN) {
            // Keras 3 leaves the option out before 3.15, but the length of the result shows it.
            long step = recordedLength(call, window, axis) - (length - 1) * stride;
            if (step > 0 && step >= unpadded && step < unpadded + stride) return step;
        }
        if (outputPadding.isNull()) return same ? stride : Math.max(extent, stride);
        long extra = outputPadding.perAxis(window.axes())[axis];
        if (extra < 0 || extra >= stride) throw outputPadding.expected("less than the strides");
        long step = unpadded + extra;
        if (step == 0) throw outputPadding.unsupported(); // TensorFlow cannot run it either
        return step;
    }

    private static long recordedLength(Call call, Sliding window, int axis) {
        Shape result = call.recordedShape();
        if (!result.isRanked() || result.rank() != window.axes() + 2) return Shape.UNKNOWN;
        return result.dim(axis + (window.layout().channelsFirst() ? 2 : 1));
    }

    private static long depth(Value images) {
        long depth = images.shape().dim(-1);
        if (depth == Shape.UNKNOWN) throw Refusal.invalid("the number of its input's channels is not known");
        return depth;
    }
}
