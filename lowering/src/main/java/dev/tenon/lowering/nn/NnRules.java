package dev.tenon.lowering.nn;

import static dev.tenon.lowering.emit.Row.expand;
import static dev.tenon.lowering.emit.Row.lower;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Normalization;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;

/** The rules for convolutions, pooling, matrix products, images and signals. */
public final class NnRules {
    private static final Rule MAX_POOL_V2 = expand(TfNn.MAX_POOL_V2, Pools::windowAsAttributes);
    private static final List<OpDef> CONVOLUTIONS = List.of(TfNn.CONV_2D, TfNn.DEPTHWISE_CONV_2D_NATIVE);
    private static final List<OpDef> TRANSPOSED = List.of(TfNn.CONV_2D_BACKPROP_INPUT, TfNn.CONV_3D_BACKPROP_INPUT_V2);
    private static final List<OpDef> POOLS = List.of(TfNn.MAX_POOL, TfNn.AVG_POOL, TfNn.MAX_POOL_3D, TfNn.AVG_POOL_3D);
    private static final List<OpDef> BATCH_NORMS =
            List.of(TfNn.FUSED_BATCH_NORM, TfNn.FUSED_BATCH_NORM_V2, TfNn.FUSED_BATCH_NORM_V3);
    private static final List<OpDef> PRODUCTS =
            List.of(TfNn.MAT_MUL, TfNn.BATCH_MAT_MUL, TfNn.BATCH_MAT_MUL_V2, TfNn.BATCH_MAT_MUL_V3);

    /** Rewrites within tf that run before any lowering. */
    public static final List<Rule> PREPARE = List.of(MAX_POOL_V2, new FuseDilatedConv());

    /** From tf to tfl, or to simpler tf. For each op, the best lowering comes first. */
    public static final List<Rule> LOWER = List.of(
            Rule.of("lower-conv", CONVOLUTIONS, Convolutions::planar),
            Rule.of("lower-conv-3d", TfNn.CONV_3D, Convolutions::volumetric),
            Rule.of("lower-transposed-conv", TRANSPOSED, Convolutions::transposed),
            MAX_POOL_V2,
            Rule.of("lower-pool", POOLS, Pools::lower),
            Rule.of("lower-bias-add", List.of(TfNn.BIAS_ADD, TfNn.BIAS_ADD_V1), Channels::biasAdd),
            Rule.of("lower-batch-norm", BATCH_NORMS, Channels::batchNorm),
            Rule.of("lower-matmul", PRODUCTS, Products::lower),
            expand(TfNn.EINSUM, Einsums::lower),
            lower(TfNn.SOFTMAX, TflNn.SOFTMAX).set(TflNn.BETA, 1f),
            lower(TfNn.LOG_SOFTMAX, TflNn.LOG_SOFTMAX),
            lower(TfNn.LRN, TflNn.LOCAL_RESPONSE_NORMALIZATION)
                    .rename(TfNn.DEPTH_RADIUS, Normalization.RADIUS)
                    .copy(Normalization.BIAS, Normalization.ALPHA, Normalization.BETA),
            Rule.of("lower-resize-bilinear", TfNn.RESIZE_BILINEAR, Resizes::bilinear),
            Rule.of("lower-resize-nearest", TfNn.RESIZE_NEAREST_NEIGHBOR, Resizes::nearest),
            Rule.of(
                    "expand-resize",
                    List.of(TfNn.RESIZE_NEAREST_NEIGHBOR, TfNn.RESIZE_BICUBIC, TfNn.RESIZE_AREA),
                    Resizes::byTaps));

    private NnRules() {}
}
