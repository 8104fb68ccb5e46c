package dev.tenon.keras.operation;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Graph;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Resize;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import dev.tenon.tensorflow.ops.TfDerived;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.List;
import java.util.Locale;

/** Operations on images: resizing, windows and colours. */
final class Images {
    /** What is done to a batch of images with their channels last. */
    private interface Filter {
        Value apply(Invocation op, Value images);
    }

    static final List<Row> ROWS = List.of(
            filter("Resize image.resize", Images::resize),
            filter("compat.v1.image.resize_bilinear", (op, x) -> resizeV1(op, TfNn.RESIZE_BILINEAR, x)),
            filter("compat.v1.image.resize_nearest_neighbor", (op, x) -> resizeV1(op, TfNn.RESIZE_NEAREST_NEIGHBOR, x)),
            filter("compat.v1.image.resize_images", Images::resizeV1),
            filter("DepthToSpace nn.depth_to_space", (op, x) -> blocks(op, TfArray.DEPTH_TO_SPACE, x)),
            filter("SpaceToDepth nn.space_to_depth", (op, x) -> blocks(op, TfArray.SPACE_TO_DEPTH, x)),
            filter("ExtractPatches image.extract_patches", Images::patches),
            filter("MaxPool nn.max_pool nn.max_pool2d", (op, x) -> pool(op, TfNn.MAX_POOL, x)),
            filter("AveragePool nn.avg_pool nn.avg_pool2d", (op, x) -> pool(op, TfNn.AVG_POOL, x)),
            filter("Conv nn.conv2d", (op, x) -> convolve(op, TfNn.CONV_2D, x)),
            filter("DepthwiseConv nn.depthwise_conv2d", (op, x) -> convolve(op, TfNn.DEPTHWISE_CONV_2D_NATIVE, x)),
            filter("RGBToGrayscale image.rgb_to_grayscale", Images::grayscale),
            filter("RGBToHSV image.rgb_to_hsv", (op, x) -> op.graph().call(TfDerived.RGB_TO_HSV, x)),
            filter("HSVToRGB image.hsv_to_rgb", (op, x) -> op.graph().call(TfDerived.HSV_TO_RGB, x)),
            filter("image.grayscale_to_rgb", (op, x) -> op.graph().call(TfArray.TILE, x, Tensor.ints(1, 1, 1, 3))),
            filter("image.flip_left_right", (op, x) -> Rearranging.reverse(op.graph(), x, 2)),
            filter("image.flip_up_down", (op, x) -> Rearranging.reverse(op.graph(), x, 1)),
            filter("image.per_image_standardization", Images::standardize),
            filter("image.crop_to_bounding_box", Images::crop));

    private Images() {}

    private static Row filter(String names, Filter filter) {
        return Row.of(names, op -> {
            Graph g = op.graph();
            Value x = op.x();
            if (x.rank() != 4)
                throw Refusal.unsupported("Tenon needs a batch of images, of rank 4, and it has " + x.shape());
            if (!isChannelsFirst(op)) return filter.apply(op, x);
            return g.transpose(filter.apply(op, g.transpose(x, 0, 2, 3, 1)), 0, 3, 1, 2);
        });
    }

    private static boolean isChannelsFirst(Invocation op) {
        Argument format = op.get("data_format");
        return switch (format.string("NHWC")) {
            case "channels_last", "NHWC" -> false;
            case "channels_first", "NCHW" -> true;
            default -> throw format.unsupported();
        };
    }

    private static Value resize(Invocation op, Value x) {
        op.requireOff("crop_to_aspect_ratio", "pad_to_aspect_ratio", "preserve_aspect_ratio");
        op.ignore("fill_mode", "fill_value");
        Argument method = op.get("interpolation", "method");
        boolean smooths = op.get("antialias").bool(false);
        Value y = switch (method.string("bilinear")) {
            case "nearest" -> centred(op, TfNn.RESIZE_NEAREST_NEIGHBOR, x);
            case "bilinear" -> smooths ? resample(op, "triangle", x) : centred(op, TfNn.RESIZE_BILINEAR, x);
            case "bicubic" -> smooths ? resample(op, "keyscubic", x) : centred(op, TfNn.RESIZE_BICUBIC, x);
            case "area" -> op.graph().call(TfNn.RESIZE_AREA, x, op.get("size").indices());
            case "lanczos3", "lanczos5", "gaussian", "mitchellcubic" -> resample(op, method.string(""), x);
            default -> throw method.unsupported();
        };
        boolean keepsType = op.isKerasOp() && !op.call().version().isAtLeast(3, 6);
        return keepsType ? op.graph().cast(y, x.dtype()) : y;
    }

    private static Value centred(Invocation op, OpDef resize, Value x) {
        return op.graph()
                .op(resize, x, op.get("size").indices())
                .set(Resize.HALF_PIXEL_CENTERS, true)
                .value();
    }

    private static Value resample(Invocation op, String kernel, Value x) {
        Graph g = op.graph();
        Value size = op.get("size").indices();
        Value scale =
                g.div(g.cast(size, DType.F32), g.cast(g.stack(List.of(g.size(x, 1), g.size(x, 2)), 0), DType.F32));
        return g.op(TfImage.SCALE_AND_TRANSLATE, x, size, scale, Tensor.ofFloats(Shape.of(2), 0, 0))
                .set(TfImage.KERNEL_TYPE, kernel)
                .set(TfImage.ANTIALIAS, op.get("antialias").bool(false))
                .value();
    }

    /** TensorFlow 1 numbers its methods. */
    private static Value resizeV1(Invocation op, Value x) {
        op.requireOff("preserve_aspect_ratio");
        Argument method = op.get("method");
        OpDef resize = switch (method.json().isString() ? method.string("") : String.valueOf(method.integer(0))) {
            case "0", "bilinear" -> TfNn.RESIZE_BILINEAR;
            case "1", "nearest" -> TfNn.RESIZE_NEAREST_NEIGHBOR;
            case "2", "bicubic" -> TfNn.RESIZE_BICUBIC;
            default -> throw method.unsupported();
        };
        return resizeV1(op, resize, x);
    }

    private static Value resizeV1(Invocation op, OpDef resize, Value x) {
        return op.graph()
                .op(resize, x, op.get("size").indices())
                .set(Resize.ALIGN_CORNERS, op.get("align_corners").bool(false))
                .set(Resize.HALF_PIXEL_CENTERS, op.get("half_pixel_centers").bool(false))
                .value();
    }

    private static Value blocks(Invocation op, OpDef move, Value x) {
        return op.graph()
                .op(move, x)
                .set(ArrayAttrs.BLOCK_SIZE, (int) op.get("block_size").integer())
                .value();
    }

    /** One entry for each axis, from one for both spatial axes, one for each of them, or all four. */
    private static List<Long> perAxis(Invocation op, Argument given) {
        long[] n = given.isNone() ? new long[] {1} : given.integers();
        return switch (n.length) {
            case 1, 2 -> List.of(1L, n[0], n[n.length - 1], 1L);
            case 4 -> isChannelsFirst(op) ? List.of(n[0], n[2], n[3], n[1]) : List.of(n[0], n[1], n[2], n[3]);
            default -> throw given.unsupported();
        };
    }

    private static Draft slide(Invocation op, Draft draft, Argument strides) {
        Argument padding = op.get("padding");
        Padding kind = switch (padding.isList() ? "" : padding.string("valid").toLowerCase(Locale.ROOT)) {
            case "valid" -> Padding.VALID;
            case "same" -> Padding.SAME;
            default -> throw padding.unsupported();
        };
        return draft.set(TfWindows.PADDING, kind).set(TfWindows.STRIDES, perAxis(op, strides));
    }

    /** Without strides, the windows lie side by side. */
    private static Draft tile(Invocation op, OpDef def, Value x, Attr<List<Long>> sizes) {
        Argument size = op.get("pool_size", "ksize", "size", "sizes");
        Argument strides = op.get("strides");
        return slide(op, op.graph().op(def, x), strides.isNone() ? size : strides)
                .set(sizes, perAxis(op, size));
    }

    private static Value pool(Invocation op, OpDef pool, Value x) {
        return tile(op, pool, x, TfWindows.KSIZE).value();
    }

    private static Value patches(Invocation op, Value x) {
        return tile(op, TfCompositeArray.EXTRACT_IMAGE_PATCHES, x, TfCompositeArray.KSIZES)
                .set(TfCompositeArray.RATES, perAxis(op, op.get("dilation_rate", "rates")))
                .value();
    }

    private static Value convolve(Invocation op, OpDef convolution, Value x) {
        op.ignore("use_cudnn_on_gpu");
        Value kernel = op.get(1, "kernel", "filters", "filter").tensor(x.dtype());
        return slide(op, op.graph().op(convolution, x, kernel), op.get("strides"))
                .set(TfWindows.DILATIONS, perAxis(op, op.get("dilation_rate", "dilations", "rate")))
                .value();
    }

    private static Value grayscale(Invocation op, Value x) {
        if (!x.dtype().isFloat()) throw Refusal.unsupported("Tenon needs an image of floats, and it has " + x.dtype());
        if (x.shape().dim(-1) == 1) return x;
        Graph g = op.graph();
        return g.matmul(x, g.constant(Tensor.ofDoubles(x.dtype(), Shape.of(3, 1), 0.2989, 0.587, 0.114)));
    }

    /** The deviation of a flat image is raised to one over the root of its size. */
    private static Value standardize(Invocation op, Value images) {
        Graph g = op.graph();
        Value x = g.cast(images, DType.F32);
        long[] axes = {1, 2, 3};
        Value size = g.cast(g.mul(g.mul(g.size(x, 1), g.size(x, 2)), g.size(x, 3)), DType.F32);
        Value deviation = g.call(TfMath.SQRT, Reductions.variance(g, x, true, axes));
        return g.div(
                g.sub(x, g.reduce(TfMath.MEAN, x, true, axes)),
                g.call(TfMath.MAXIMUM, deviation, g.call(TfMath.RSQRT, size)));
    }

    private static Value crop(Invocation op, Value x) {
        Graph g = op.graph();
        Input start = Graph.index(0);
        Input all = Graph.index(-1);
        List<Input> begin = List.of(
                start, op.get("offset_height").indices(), op.get("offset_width").indices(), start);
        List<Input> size = List.of(
                all, op.get("target_height").indices(), op.get("target_width").indices(), all);
        return g.call(TfArray.SLICE, x, g.stack(begin, 0), g.stack(size, 0));
    }
}
