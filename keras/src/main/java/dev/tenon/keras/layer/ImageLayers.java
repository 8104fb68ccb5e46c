package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Layers that bring images to one size. */
final class ImageLayers {
    static final List<Layer> LAYERS = List.of(
            Layer.droppingMask(
                    "Resizing", call -> Images.asBatch(call, call.input(), x -> new ImageLayers(call, x).resizing())),
            Layer.droppingMask("CenterCrop", call -> cropping(call, ImageLayers::centerCrop)),
            Layer.droppingMask("RandomCrop", call -> cropping(call, ImageLayers::randomCrop)));

    private final Call call;
    private final Graph g;
    private final Value images;
    private final long height;
    private final long width;

    private ImageLayers(Call call, Value images) {
        this.call = call;
        this.g = call.graph();
        this.images = images;
        this.height = call.option("height").integer();
        this.width = call.option("width").integer();
        if (height < 1 || width < 1) throw Refusal.invalid("its height and width must be positive");
        call.options().ignore("bounding_box_format");
    }

    private static Value cropping(Call call, Function<ImageLayers, Value> crop) {
        DType dtype = call.policy().compute();
        Value x = call.graph().cast(call.input(), dtype);
        return call.graph().cast(Images.asBatch(call, x, batch -> crop.apply(new ImageLayers(call, batch))), dtype);
    }

    private Value resizing() {
        call.options().ignore("fill_mode", "fill_value"); // the only mode is a constant
        Value x = images;
        if (call.option("crop_to_aspect_ratio").bool(false)) x = middle(fitted(1), fitted(2));
        if (call.option("pad_to_aspect_ratio").bool(false)) x = padded();
        Value y = resize(
                x,
                call.option("interpolation").string("bilinear"),
                call.option("antialias").bool(false));
        if (!call.version().isKeras3()) return g.cast(y, call.policy().compute());
        DType dtype = images.dtype();
        if (y.dtype() == dtype || !call.version().isAtLeast(3, 6)) return y;
        if (dtype.isFloat()) return g.cast(y, dtype);
        double levels = Math.pow(2, 8 * dtype.bytes()), lowest = dtype.isUnsigned() ? 0 : -levels / 2;
        return g.cast(Activations.clip(g, g.call(TfMath.ROUND, y), lowest, lowest + levels - 1), dtype);
    }

    /** Images that are too small are enlarged instead. Keras 3 takes those of unknown size to be large enough. */
    private Value centerCrop() {
        long rows = images.shape().dim(1), columns = images.shape().dim(2);
        boolean unknown = rows == Shape.UNKNOWN || columns == Shape.UNKNOWN;
        boolean small = (rows != Shape.UNKNOWN && rows < height) || (columns != Shape.UNKNOWN && columns < width);
        if (small) return resizeMiddle(fitted(1), fitted(2));
        Tensor high = Graph.index(height), wide = Graph.index(width);
        if (!unknown || call.version().isKeras3()) {
            Value y = middle(high, wide);
            y.setType(
                    new TensorType(y.dtype(), images.shape().withDim(1, height).withDim(2, width)));
            return y;
        }
        Value fits = g.call(
                TfMath.LOGICAL_AND,
                g.call(TfMath.GREATER_EQUAL, g.size(images, 1), high),
                g.call(TfMath.GREATER_EQUAL, g.size(images, 2), wide));
        return resizeMiddle(g.where(fits, high, fitted(1)), g.where(fits, wide, fitted(2)));
    }

    private Value randomCrop() {
        if (images.shape().dim(1) == height && images.shape().dim(2) == width) return images;
        if (call.version().isKeras3() || !call.version().isAtLeast(2, 8))
            throw Refusal.unsupported(
                    "what it does in inference depends on the release of Keras; CenterCrop or Resizing does not");
        return resizeMiddle(fitted(1), fitted(2));
    }

    private Value resize(Value x, String method, boolean antialias) {
        return Images.resize(call, x, Tensor.ints(height, width), method, antialias);
    }

    private Value resizeMiddle(Input rows, Input columns) {
        return resize(middle(rows, columns), "bilinear", false);
    }

    /** The size that an axis would have in the target's proportions, given the other. */
    private Value proportional(int axis) {
        Value product = g.mul(g.size(images, 3 - axis), Graph.index(axis == 1 ? height : width));
        return g.call(TfMath.FLOOR_DIV, product, Graph.index(axis == 1 ? width : height));
    }

    private Value fitted(int axis) {
        return g.call(TfMath.MAXIMUM, g.call(TfMath.MINIMUM, g.size(images, axis), proportional(axis)), Graph.index(1));
    }

    private Value halfOfExcess(Input larger, Input smaller) {
        return g.call(TfMath.FLOOR_DIV, g.sub(larger, smaller), Graph.index(2));
    }

    private Value middle(Input rows, Input columns) {
        Value top = halfOfExcess(g.size(images, 1), rows), left = halfOfExcess(g.size(images, 2), columns);
        Tensor zero = Graph.index(0), all = Graph.index(-1);
        Value begin = g.stack(List.of(zero, top, left, zero), 0);
        return keepingOuterSizes(g.call(TfArray.SLICE, images, begin, g.stack(List.of(all, rows, columns, all), 0)));
    }

    private Value padded() {
        List<Input> margins = new ArrayList<>(Collections.nCopies(4, Tensor.ints(0, 0)));
        for (int axis = 1; axis <= 2; axis++) {
            Value margin =
                    g.call(TfMath.MAXIMUM, halfOfExcess(proportional(axis), g.size(images, axis)), Graph.index(0));
            margins.set(axis, g.stack(List.of(margin, margin), 0));
        }
        Tensor filler = Graph.scalar(call.option("fill_value").number(0), images);
        return keepingOuterSizes(g.call(TfArray.PAD_V2, images, g.stack(margins, 0), filler));
    }

    /** The next layer's weights depend on the channels, which inference cannot tell before folding. */
    private Value keepingOuterSizes(Value y) {
        Shape outer = images.shape().withDim(1, Shape.UNKNOWN).withDim(2, Shape.UNKNOWN);
        y.setType(new TensorType(y.dtype(), y.shape().merge(outer)));
        return y;
    }
}
