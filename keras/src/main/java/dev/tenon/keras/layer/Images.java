package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.Resize;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.function.UnaryOperator;

/** What the layers that resize images share. */
final class Images {
    private Images() {}

    /** Applies a function of NHWC batches to images in the layer's format, or to a single one. */
    static Value asBatch(Call call, Value x, UnaryOperator<Value> body) {
        Graph g = call.graph();
        if (x.rank() == 3) return g.squeeze(asBatch(call, g.expand(x, 0), body), 0);
        if (x.rank() != 4) throw Refusal.invalid("its input must be images, and is " + x.shape());
        return Layout.of(call, 2).asImages(g, x, body);
    }

    /** {@code tf.image.resize}, which gives float32 unless it only picks pixels. */
    static Value resize(Call call, Value x, Input size, String method, boolean antialias) {
        Graph g = call.graph();
        return switch (method) {
            case "nearest" ->
                g.op(TfNn.RESIZE_NEAREST_NEIGHBOR, x, size)
                        .set(Resize.HALF_PIXEL_CENTERS, true)
                        .value();
            case "area" -> g.call(TfNn.RESIZE_AREA, g.cast(x, DType.F32), size);
            case "bilinear" ->
                antialias ? filter(g, x, size, "triangle", true) : sample(g, TfNn.RESIZE_BILINEAR, x, size);
            case "bicubic" ->
                antialias ? filter(g, x, size, "keyscubic", true) : sample(g, TfNn.RESIZE_BICUBIC, x, size);
            case "lanczos3", "lanczos5", "gaussian", "mitchellcubic" -> filter(g, x, size, method, antialias);
            default -> throw call.option("interpolation").unsupported();
        };
    }

    private static Value sample(Graph g, OpDef op, Value x, Input size) {
        return g.op(op, g.cast(x, DType.F32), size)
                .set(Resize.HALF_PIXEL_CENTERS, true)
                .value();
    }

    private static Value filter(Graph g, Value x, Input size, String kernel, boolean antialias) {
        Value before = g.cast(g.stack(List.of(g.size(x, 1), g.size(x, 2)), 0), DType.F32);
        Value scale = g.div(g.cast(g.valueOf(size), DType.F32), before);
        return g.op(TfImage.SCALE_AND_TRANSLATE, g.cast(x, DType.F32), size, scale, Tensor.ofFloats(Shape.of(2), 0, 0))
                .set(TfImage.KERNEL_TYPE, kernel)
                .set(TfImage.ANTIALIAS, antialias)
                .value();
    }
}
