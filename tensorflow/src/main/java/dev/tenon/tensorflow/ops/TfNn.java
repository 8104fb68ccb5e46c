package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Contraction;
import dev.tenon.kernels.Convolution;
import dev.tenon.kernels.Convolution.Filter;
import dev.tenon.kernels.MatrixProduct;
import dev.tenon.kernels.Normalization;
import dev.tenon.kernels.Pooling;
import dev.tenon.kernels.Resize;
import dev.tenon.kernels.Window;

/** Convolutions, pooling, matrix products and normalization. The attributes of windows are in {@link TfWindows}. */
public final class TfNn {
    public static final Attr<Boolean> TRANSPOSE_A = Attr.bool("transpose_a").orElse(false);
    public static final Attr<Boolean> TRANSPOSE_B = Attr.bool("transpose_b").orElse(false);
    public static final Attr<Boolean> ADJ_X = Attr.bool("adj_x").orElse(false);
    public static final Attr<Boolean> ADJ_Y = Attr.bool("adj_y").orElse(false);
    public static final Attr<String> EQUATION = Attr.string("equation");
    public static final Attr<Float> EPSILON = Attr.f32("epsilon").orElse(1e-4f);
    public static final Attr<Boolean> IS_TRAINING = Attr.bool("is_training").orElse(true);
    public static final Attr<Float> AVERAGE_FACTOR =
            Attr.f32("exponential_avg_factor").orElse(1f);
    public static final Attr<Float> VARIANCE_EPSILON = Attr.f32("variance_epsilon");
    public static final Attr<Boolean> SCALES = Attr.bool("scale_after_normalization");
    public static final Attr<Integer> DEPTH_RADIUS = Attr.i32("depth_radius").orElse(5);

    private static final Window.Source WINDOW_2D = op -> TfWindows.ofFilter(op, 4);
    private static final Window.Source WINDOW_3D = op -> TfWindows.ofFilter(op, 5);
    private static final Window.Source POOL_2D = op -> TfWindows.ofPool(op, 4);
    private static final Window.Source POOL_3D = op -> TfWindows.ofPool(op, 5);
    private static final Semantics BATCHED_PRODUCT = new MatrixProduct(ADJ_X, ADJ_Y, true);

    public static final OpDef CONV_2D =
            pure("Conv2D", "Convolves images with an HWIO filter.", Convolution.of(4, Filter.SPACE_IN_OUT, WINDOW_2D));
    public static final OpDef CONV_3D =
            pure("Conv3D", "Convolves volumes with a DHWIO filter.", Convolution.of(5, Filter.SPACE_IN_OUT, WINDOW_3D));
    public static final OpDef CONV =
            pure("Conv", "Conv2D or Conv3D, by the rank of its filter.", op -> op.result(Shape.UNRANKED));
    public static final OpDef DEPTHWISE_CONV_2D_NATIVE = pure(
            "DepthwiseConv2dNative",
            "Convolves each channel alone.",
            Convolution.of(4, Filter.SPACE_IN_MULTIPLIER, WINDOW_2D));
    public static final OpDef CONV_2D_BACKPROP_INPUT = pure(
            "Conv2DBackpropInput",
            "The transpose of Conv2D.",
            Convolution.transposed(4, Filter.SPACE_IN_OUT, WINDOW_2D));
    public static final OpDef DEPTHWISE_CONV_2D_NATIVE_BACKPROP_INPUT = pure(
            "DepthwiseConv2dNativeBackpropInput",
            "The transpose of DepthwiseConv2dNative.",
            Convolution.transposed(4, Filter.SPACE_IN_MULTIPLIER, WINDOW_2D));
    public static final OpDef CONV_3D_BACKPROP_INPUT_V2 = pure(
            "Conv3DBackpropInputV2",
            "The transpose of Conv3D.",
            Convolution.transposed(5, Filter.SPACE_IN_OUT, WINDOW_3D));

    public static final OpDef MAX_POOL =
            pure("MaxPool", "The maximum of each window.", new Pooling(Pooling.Kind.MAX, new TfWindows.OfMaxPool()));
    public static final OpDef MAX_POOL_V2 =
            pure("MaxPoolV2", "MaxPool with its window and strides as operands.", op -> op.result(Shape.ofRank(4)));
    public static final OpDef AVG_POOL =
            pure("AvgPool", "The mean of each window.", new Pooling(Pooling.Kind.MEAN, POOL_2D));
    public static final OpDef MAX_POOL_3D =
            pure("MaxPool3D", "The maximum of each 3-D window.", new Pooling(Pooling.Kind.MAX, POOL_3D));
    public static final OpDef AVG_POOL_3D =
            pure("AvgPool3D", "The mean of each 3-D window.", new Pooling(Pooling.Kind.MEAN, POOL_3D));

    public static final OpDef BIAS_ADD = pure("BiasAdd", "Adds one value to each channel.", TfNn::inferBiasAdd);
    public static final OpDef BIAS_ADD_V1 = pure("BiasAddV1", "BiasAdd along the last axis.", BIAS_ADD.semantics());
    public static final OpDef FUSED_BATCH_NORM = pure("FusedBatchNorm", "Normalizes each channel.", new BatchNorm(5));
    public static final OpDef FUSED_BATCH_NORM_V2 =
            pure("FusedBatchNormV2", "Normalizes each channel.", new BatchNorm(5));
    public static final OpDef FUSED_BATCH_NORM_V3 =
            pure("FusedBatchNormV3", "Normalizes each channel.", new BatchNorm(6));

    public static final OpDef BATCH_NORM_WITH_GLOBAL_NORMALIZATION = pure(
            "BatchNormWithGlobalNormalization",
            "The batch norm of the oldest graphs.",
            op -> op.result(op.shape(0, 4)));

    public static final OpDef MAT_MUL =
            pure("MatMul", "Multiplies two matrices.", new MatrixProduct(TRANSPOSE_A, TRANSPOSE_B, false));
    public static final OpDef BATCH_MAT_MUL = pure("BatchMatMul", "Multiplies batches of matrices.", BATCHED_PRODUCT);
    public static final OpDef BATCH_MAT_MUL_V2 =
            pure("BatchMatMulV2", "BatchMatMul with broadcasting.", BATCHED_PRODUCT);
    public static final OpDef BATCH_MAT_MUL_V3 =
            pure("BatchMatMulV3", "BatchMatMulV2 with a result type.", BATCHED_PRODUCT);
    public static final OpDef EINSUM = pure("Einsum", "Sums products over labelled axes.", new Contraction(EQUATION));

    public static final OpDef SOFTMAX =
            pure("Softmax", "Softmax along the last axis.", new Normalization(Normalization.Kind.SOFTMAX));
    public static final OpDef LOG_SOFTMAX =
            pure("LogSoftmax", "The logarithm of Softmax.", new Normalization(Normalization.Kind.LOG_SOFTMAX));
    public static final OpDef L2_LOSS = pure("L2Loss", "Half the sum of the squares.", op -> op.result(Shape.SCALAR));
    public static final OpDef LRN =
            pure("LRN", "Damps each channel by the energy of its neighbours.", op -> op.result(op.shape(0, 4)));

    public static final OpDef RESIZE_NEAREST_NEIGHBOR =
            pure("ResizeNearestNeighbor", "Resizes images by picking pixels.", new Resize(Resize.Method.NEAREST));
    public static final OpDef RESIZE_BILINEAR =
            pure("ResizeBilinear", "Resizes images by linear interpolation.", new Resize(Resize.Method.BILINEAR));
    public static final OpDef RESIZE_BICUBIC =
            pure("ResizeBicubic", "Resizes images by cubic interpolation.", new Resize(Resize.Method.BICUBIC));
    public static final OpDef RESIZE_AREA =
            pure("ResizeArea", "Resizes images by averaging.", new Resize(Resize.Method.AREA));

    private TfNn() {}

    /** Loading the class declares its ops. */
    static void declare() {
        TfImage.declare();
        TfLinear.declare();
        TfDerived.declare();
    }

    private static void inferBiasAdd(Inference op) {
        int axis = TfWindows.isChannelsFirst(op.get(TfWindows.DATA_FORMAT)) ? 1 : -1;
        Shape x = op.shape(0);
        op.result(x.withDim(
                axis,
                op.requireSame(
                        "the depth",
                        x.dim(axis),
                        "the bias length",
                        op.shape(1, 1).dim(0))));
    }

    /** Of (x, scale, offset, mean, variance). After y come a mean, a variance, and scratch space for the gradient. */
    private record BatchNorm(int results) implements Semantics {
        @Override
        public void infer(Inference op) {
            String format = op.get(TfWindows.DATA_FORMAT);
            Shape x = op.shape(0).isRanked() ? op.shape(0) : Shape.ofRank(format.length());
            int axis = TfWindows.isChannelsFirst(format) ? 1 : -1;
            long channels = op.requireSame(
                    "the depth",
                    x.dim(axis),
                    "the scale's length",
                    op.shape(1, 1).dim(0));
            op.result(x.withDim(axis, channels));
            for (int i = 1; i < results; i++) op.result(op.element(1), i < 3 ? Shape.of(channels) : Shape.UNRANKED);
        }
    }
}
