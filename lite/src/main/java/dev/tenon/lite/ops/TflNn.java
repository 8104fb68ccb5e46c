package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.kernels.Convolution;
import dev.tenon.kernels.Convolution.Filter;
import dev.tenon.kernels.Fourier;
import dev.tenon.kernels.FullyConnected;
import dev.tenon.kernels.MatrixProduct;
import dev.tenon.kernels.Normalization;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Pooling;
import dev.tenon.kernels.Resize;
import dev.tenon.kernels.Suppression;
import dev.tenon.kernels.Window;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Convolutions, pooling, matrix products and image operators. */
public final class TflNn {
    public static final Attr<Padding> PADDING = Attr.enumeration("padding", Padding.class);
    public static final Attr<Integer> STRIDE_D = Attr.i32("stride_d").orElse(1);
    public static final Attr<Integer> STRIDE_H = Attr.i32("stride_h").orElse(1);
    public static final Attr<Integer> STRIDE_W = Attr.i32("stride_w").orElse(1);
    public static final Attr<Integer> DILATION_D = Attr.i32("dilation_d_factor").orElse(1);
    public static final Attr<Integer> DILATION_H = Attr.i32("dilation_h_factor").orElse(1);
    public static final Attr<Integer> DILATION_W = Attr.i32("dilation_w_factor").orElse(1);
    public static final Attr<Integer> DEPTH_MULTIPLIER =
            Attr.i32("depth_multiplier").orElse(1);
    public static final Attr<Integer> FILTER_H = Attr.i32("filter_height");
    public static final Attr<Integer> FILTER_W = Attr.i32("filter_width");
    public static final Attr<Boolean> KEEP_NUM_DIMS = Attr.bool("keep_num_dims").orElse(false);
    public static final Attr<Boolean> ADJ_X = Attr.bool("adj_x").orElse(false);
    public static final Attr<Boolean> ADJ_Y = Attr.bool("adj_y").orElse(false);
    public static final Attr<Float> BETA = Normalization.BETA;

    /** The strides of depth, height and width; an operator on 2-D images has the last two. */
    public static final List<Attr<Integer>> STRIDES = List.of(STRIDE_D, STRIDE_H, STRIDE_W);

    public static final List<Attr<Integer>> DILATIONS = List.of(DILATION_D, DILATION_H, DILATION_W);

    public static final Window.Source WINDOW_2D =
            op -> window(op, op.shape(1, 4).slice(1, 3));
    private static final Window.Source WINDOW_3D =
            op -> window(op, op.shape(1, 5).slice(0, 3));
    public static final Window.Source POOL_WINDOW = op -> window(op, Shape.of(op.get(FILTER_H), op.get(FILTER_W)));

    public static final TflOp CONV_2D = pure(
                    "conv_2d",
                    3,
                    "Convolves NHWC images with an OHWI filter, and adds a bias.",
                    Activation.after(Convolution.of(4, Filter.OUT_SPACE_IN, WINDOW_2D)))
            .options(1, PADDING, STRIDE_W, STRIDE_H, ACTIVATION, DILATION_W, DILATION_H, TflQuantization.BIAS_TYPE)
            .nonZeroDefaults(DILATION_W, DILATION_H)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(3, I8)
            .quantizedSince(4, I16)
            .needsVersion(QuantizedVersion.CONV)
            .needsVersion(op -> isGrouped(op) ? 6 : 1)
            .runtimes("1.5.0", "1.14.0", "1.14.0", "2.3.0", "2.4.0", "2.9.0", "2.11.0", "2.15.0");

    public static final TflOp DEPTHWISE_CONV_2D = pure(
                    "depthwise_conv_2d",
                    4,
                    "Convolves each channel alone with a 1HWO filter, and adds a bias.",
                    Activation.after(Convolution.of(4, Filter.ONE_SPACE_OUT, WINDOW_2D)))
            .options(2, PADDING, STRIDE_W, STRIDE_H, DEPTH_MULTIPLIER, ACTIVATION, DILATION_W, DILATION_H)
            .nonZeroDefaults(DILATION_W, DILATION_H)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(3, I8)
            .quantizedSince(5, I16)
            .needsVersion(QuantizedVersion.DEPTHWISE_CONV)
            .needsVersion(op -> op.get(DILATION_H) > 1 || op.get(DILATION_W) > 1 ? 2 : 1)
            .runtimes("1.5.0", "1.12.0", "1.14.0", "2.2.0", "2.3.0", "2.3.0");

    public static final TflOp TRANSPOSE_CONV = pure(
                    "transpose_conv",
                    67,
                    "A transposed convolution of (result shape, OHWI filter, images, optional bias).",
                    Activation.after(Convolution.transposed(4, Filter.IN_SPACE_OUT, WINDOW_2D)))
            .options(49, PADDING, STRIDE_W, STRIDE_H, ACTIVATION, TflQuantization.BIAS_TYPE)
            .typedBy(2)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .needsVersion(QuantizedVersion.TRANSPOSE_CONV)
            .operand(0, "result shape", I32)
            .needsVersion(op -> op.get(ACTIVATION) != Activation.NONE
                    ? 4
                    : op.operandCount() > 3 && !op.operand(3).isNone() ? 3 : 1)
            .runtimes("1.9.0", "2.2.0", "2.3.0", "2.13.0", "2.15.0");

    public static final TflOp CONV_3D = volumetric(
                    "conv_3d",
                    132,
                    "Convolves NDHWC volumes with a DHWIO filter, and adds an optional bias.",
                    Convolution.of(5, Filter.SPACE_IN_OUT, WINDOW_3D))
            .limit(op -> isGrouped(
                            op.operand(0).shape().dim(-1), op.operand(1).shape().dim(-2))
                    ? "which has no groups"
                    : null)
            .runtimes("2.5.0");

    public static final TflOp CONV_3D_TRANSPOSE = volumetric(
                    "conv_3d_transpose",
                    141,
                    "A transposed convolution of (result shape, DHWOI filter, volumes, optional bias).",
                    Convolution.transposed(5, Filter.SPACE_IN_OUT, WINDOW_3D))
            .operand(0, "result shape", I32)
            .runtimes("2.6.0");

    public static final TflOp FULLY_CONNECTED = pure(
                    "fully_connected",
                    9,
                    "Multiplies rows by transposed weights, and adds an optional bias.",
                    Activation.after(new FullyConnected(KEEP_NUM_DIMS)))
            .options(
                    8,
                    ACTIVATION,
                    TflQuantization.WEIGHTS_FORMAT,
                    KEEP_NUM_DIMS,
                    TflQuantization.ASYMMETRIC_INPUTS,
                    TflQuantization.BIAS_TYPE)
            .limit(op -> op.get(TflQuantization.WEIGHTS_FORMAT) == TflQuantization.WeightsFormat.DEFAULT
                            || op.operand(0).dtype() == U8
                    ? null
                    : "whose float weights cannot be shuffled")
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(4, I8)
            .quantizedSince(7, I16)
            .needsVersion(QuantizedVersion.FULLY_CONNECTED)
            .limit(op -> op.operand(1).shape().size() == 0 ? "whose weights cannot be empty" : null)
            .needsVersion(op -> op.operandCount() == 2 ? 6 : op.get(KEEP_NUM_DIMS) ? 5 : 1)
            .runtimes(
                    "1.5.0", "1.10.0", "1.14.0", "1.14.0", "2.0.0", "2.1.0", "2.3.0", "2.3.0", "2.3.0", "2.11.0",
                    "2.15.0", "2.17.0");

    public static final TflOp BATCH_MATMUL = pure(
                    "batch_matmul",
                    126,
                    "Multiplies batches of matrices, which broadcast.",
                    new MatrixProduct(ADJ_X, ADJ_Y, true))
            .options(101, ADJ_X, ADJ_Y, TflQuantization.ASYMMETRIC_INPUTS)
            .since(1, F32)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .needsVersion(QuantizedVersion.BATCH_MATMUL)
            .maxRank(5)
            .limit(op -> op.get(ADJ_X)
                            && !mayFlipLeft(op.operand(0).shape(), op.operand(1).shape())
                    ? "whose adj_x is wrong when the right side broadcasts"
                    : null)
            .runtimes("2.3.0", "2.3.0", "2.4.0", "2.5.0");

    public static final TflOp MAX_POOL_2D = pool("max_pool_2d", 17, "The maximum of each window.", Pooling.Kind.MAX)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16);
    public static final TflOp AVERAGE_POOL_2D = pool(
                    "average_pool_2d", 1, "The mean of each window.", Pooling.Kind.MEAN)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16);
    public static final TflOp L2_POOL_2D =
            pool("l2_pool_2d", 12, "The root mean square of each window.", Pooling.Kind.ROOT_MEAN_SQUARE);

    public static final TflOp SOFTMAX = pure(
                    "softmax", 25, "Softmax along the last axis.", new Normalization(Normalization.Kind.SOFTMAX))
            .options(9, BETA)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(3, I16)
            .runtimes("1.5.0", "1.14.0", "2.3.0");

    public static final TflOp LOG_SOFTMAX = pure(
                    "log_softmax", 50, "The logarithm of softmax.", new Normalization(Normalization.Kind.LOG_SOFTMAX))
            .options(36)
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .runtimes("1.14.0", "1.14.0");

    /** Its options have an activation, but the kernel rejects any. */
    public static final TflOp L2_NORMALIZATION = pure(
                    "l2_normalization",
                    11,
                    "Divides each row by its length, or by 1e-6 if that is more.",
                    new Normalization(Normalization.Kind.L2))
            .options(12, ACTIVATION)
            .limit(op -> op.get(ACTIVATION) == Activation.NONE ? null : "which takes no activation")
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .maxRank(4)
            .runtimes("1.5.0", "1.14.0");

    public static final TflOp LOCAL_RESPONSE_NORMALIZATION = pure(
                    "local_response_normalization",
                    13,
                    "Damps each channel by the energy of its neighbours.",
                    new Normalization(Normalization.Kind.LOCAL_RESPONSE))
            .options(13, Normalization.RADIUS, Normalization.BIAS, Normalization.ALPHA, BETA)
            .since(1, F32)
            .runtimes("1.5.0");

    public static final TflOp RESIZE_BILINEAR = pure(
                    "resize_bilinear",
                    23,
                    "Resizes images by linear interpolation.",
                    new Resize(Resize.Method.BILINEAR))
            .options(
                    15,
                    List.of(
                            Slot.UNUSED,
                            Slot.UNUSED,
                            Slot.of(Resize.ALIGN_CORNERS),
                            Slot.of(Resize.HALF_PIXEL_CENTERS)))
            .since(1, F32)
            .quantizedSince(1, U8)
            .quantizedSince(2, I8)
            .quantizedSince(4, I16)
            .needsVersion(op -> op.get(Resize.HALF_PIXEL_CENTERS) ? 3 : 1)
            .runtimes("1.7.0", "1.14.0", "2.2.0", "2.5.0");

    public static final TflOp RESIZE_NEAREST_NEIGHBOR = pure(
                    "resize_nearest_neighbor",
                    97,
                    "Resizes images by picking pixels.",
                    new Resize(Resize.Method.NEAREST))
            .options(74, Resize.ALIGN_CORNERS, Resize.HALF_PIXEL_CENTERS)
            .since(1, F32, U8)
            .since(2, I8)
            .since(4, I16)
            .orQuantized()
            .needsVersion(op -> op.get(Resize.HALF_PIXEL_CENTERS) || op.get(Resize.ALIGN_CORNERS) ? 3 : 1)
            .runtimes("1.13.1", "1.14.0", "2.3.0", "2.4.0");

    public static final TflOp NON_MAX_SUPPRESSION_V4 = pure(
                    "non_max_suppression_v4",
                    120,
                    "The best boxes that overlap little, padded to the limit, and their number.",
                    new Suppression(false, true, null))
            .options(95)
            .since(1, F32)
            .runtimes("2.1.0");

    public static final TflOp NON_MAX_SUPPRESSION_V5 = pure(
                    "non_max_suppression_v5",
                    121,
                    "Soft non-maximum suppression: indices, scores and their number.",
                    new Suppression(true, true, null))
            .options(96)
            .since(1, F32)
            .runtimes("2.1.0");

    public static final TflOp RFFT_2D = pure(
                    "rfft2d",
                    131,
                    "The spectrum of the last two axes of a real signal.",
                    new Fourier(Fourier.Kind.REAL_TO_COMPLEX, 2))
            .options(105)
            .since(1, F32)
            .limit(op -> arePowersOfTwo(op.operand(1).constantInts())
                    ? null
                    : "whose lengths must be constant powers of two")
            .runtimes("2.5.0");

    private TflNn() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    /**
     * Whether XNNPACK may misplace the window of a 2-D convolution. Where the last SAME window stops short of the end of
     * an axis, it pads by a negative amount in place of none. Only a 1x1 filter is spared.
     */
    public static boolean misleadsXnnpack(Window window, Shape images) {
        if (window.padding() != Padding.SAME
                || (window.axis(0).size() == 1 && window.axis(1).size() == 1)) return false;
        for (int i = 0; i < 2; i++) {
            Window.Axis axis = window.axis(i);
            // A filter of unknown size is not constant, and so is not XNNPACK's to run.
            if (axis.size() == Shape.UNKNOWN) return false;
            for (long length : axis.telling(images.dim(i + 1))) {
                if ((axis.steps(length) - 1) * axis.stride() + axis.extent() < length) return true;
            }
        }
        return false;
    }

    /**
     * Whether {@link #ADJ_X} is safe. Where the right side's last batch axis is 1, the kernel merges the left side's into
     * its rows, and overlooks that they are transposed.
     */
    public static boolean mayFlipLeft(Shape left, Shape right) {
        return left.rank() <= 2 || right.rank() <= 2 || left.dim(-3) == 1 || right.dim(-3) > 1;
    }

    /**
     * Whether a right side with rows of this depth is safe only with {@link #ADJ_Y}. On first-generation Zen processors
     * XNNPACK pads the depth to a multiple of 4, and without the flag leaves old data in the padding.
     */
    public static boolean mustFlipRight(Value right, long depth) {
        return right.element() == F32 && right.constant() == null && (depth == Shape.UNKNOWN || depth % 4 != 0);
    }

    private static TflOp volumetric(String name, int code, String summary, Convolution semantics) {
        return pure(name, code, summary, Activation.after(semantics))
                .options(106, PADDING, STRIDE_D, STRIDE_W, STRIDE_H, ACTIVATION, DILATION_D, DILATION_W, DILATION_H)
                .nonZeroDefaults(DILATION_D, DILATION_W, DILATION_H)
                .typedBy(semantics.transposed() ? 2 : 0)
                .since(1, F32);
    }

    private static TflOp pool(String name, int code, String summary, Pooling.Kind kind) {
        return pure(name, code, summary, Activation.after(new Pooling(kind, POOL_WINDOW)))
                .options(5, PADDING, STRIDE_W, STRIDE_H, FILTER_W, FILTER_H, ACTIVATION)
                .since(1, F32)
                .runtimes("1.5.0", "1.14.0", "2.3.0");
    }

    private static Window window(Inference op, Shape sizes) {
        op.require(op.get(PADDING) != Padding.EXPLICIT, "the padding must be SAME or VALID");
        List<Window.Axis> axes = new ArrayList<>();
        for (int i = -sizes.rank(); i < 0; i++) {
            axes.add(new Window.Axis(
                    sizes.dim(i), op.get(STRIDES.get(3 + i)), op.get(DILATIONS.get(3 + i)), op.get(PADDING)));
        }
        return new Window(axes, false);
    }

    private static boolean isGrouped(Operation conv) {
        return isGrouped(
                conv.operand(0).shape().dim(-1), conv.operand(1).shape().dim(-1));
    }

    private static boolean isGrouped(long channels, long filterDepth) {
        return filterDepth > 0 && channels > filterDepth;
    }

    private static boolean arePowersOfTwo(long @Nullable [] lengths) {
        return lengths != null && Long.bitCount(lengths[0]) == 1 && Long.bitCount(lengths[1]) == 1;
    }
}
