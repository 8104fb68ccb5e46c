package dev.tenon.lowering.nn;

import static dev.tenon.lowering.emit.Row.expand;
import static dev.tenon.lowering.emit.Row.lower;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Normalization;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfLinear;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The rules for convolutions, pooling, matrix products, images and signals. */
public final class NnRules {
    private static final Rule MAX_POOL_V2 = expand(TfNn.MAX_POOL_V2, Pools::windowAsAttributes);
    private static final Rule CONV = expand(TfNn.CONV, Convolutions::byRank);
    private static final List<OpDef> CONVOLUTIONS = List.of(TfNn.CONV_2D, TfNn.DEPTHWISE_CONV_2D_NATIVE);
    private static final List<OpDef> TRANSPOSED = List.of(TfNn.CONV_2D_BACKPROP_INPUT, TfNn.CONV_3D_BACKPROP_INPUT_V2);
    public static final List<OpDef> POOLS = List.of(TfNn.MAX_POOL, TfNn.AVG_POOL, TfNn.MAX_POOL_3D, TfNn.AVG_POOL_3D);
    private static final List<OpDef> BATCH_NORMS =
            List.of(TfNn.FUSED_BATCH_NORM, TfNn.FUSED_BATCH_NORM_V2, TfNn.FUSED_BATCH_NORM_V3);
    public static final List<OpDef> PRODUCTS =
            List.of(TfNn.MAT_MUL, TfNn.BATCH_MAT_MUL, TfNn.BATCH_MAT_MUL_V2, TfNn.BATCH_MAT_MUL_V3);

    private static final List<OpDef> SUPPRESSIONS = List.of(
            TfImage.NON_MAX_SUPPRESSION_V2,
            TfImage.NON_MAX_SUPPRESSION_V3,
            TfImage.NON_MAX_SUPPRESSION_V4,
            TfImage.NON_MAX_SUPPRESSION_V5);

    public static final List<OpDef> TRANSFORMS = List.of(
            TfLinear.RFFT,
            TfLinear.RFFT_2D,
            TfLinear.IRFFT,
            TfLinear.IRFFT_2D,
            TfLinear.FFT,
            TfLinear.FFT_2D,
            TfLinear.IFFT,
            TfLinear.IFFT_2D);

    /** Rewrites within tf that run before any lowering. */
    public static final List<Rule> PREPARE = List.of(MAX_POOL_V2, CONV, new FuseDilatedConv());

    private static final List<Rule> EXPANSIONS = List.of(
            MAX_POOL_V2,
            CONV,
            Rule.of("lower-bias-add", List.of(TfNn.BIAS_ADD, TfNn.BIAS_ADD_V1), Channels::biasAdd),
            Rule.of("lower-batch-norm", BATCH_NORMS, Channels::batchNorm),
            expand(TfNn.BATCH_NORM_WITH_GLOBAL_NORMALIZATION, Channels::globalNorm),
            Rule.of("expand-l2-loss", TfNn.L2_LOSS, Products::l2Loss),
            Rule.of(
                    "expand-resize",
                    List.of(TfNn.RESIZE_NEAREST_NEIGHBOR, TfNn.RESIZE_BILINEAR, TfNn.RESIZE_BICUBIC, TfNn.RESIZE_AREA),
                    Resizes::byTaps),
            Rule.of("expand-dilation", TfImage.DILATION_2D, Neighbourhoods::dilate),
            Rule.of("stack-image-patches", TfCompositeArray.EXTRACT_IMAGE_PATCHES, Neighbourhoods::patches),
            expand(TfImage.MAX_POOL_WITH_ARGMAX, Neighbourhoods::maxPoolWithArgmax),
            expand(TfImage.SCALE_AND_TRANSLATE, Resizes::scaleAndTranslate),
            expand(TfImage.CROP_AND_RESIZE, Crops::expand),
            expand(TfImage.COMBINED_NON_MAX_SUPPRESSION, Suppressions::combined),
            expand(TfLinear.MATRIX_DETERMINANT, LinearSystems::determinant),
            expand(TfLinear.LOG_MATRIX_DETERMINANT, LinearSystems::logDeterminant),
            expand(TfLinear.MATRIX_INVERSE, LinearSystems::inverse),
            expand(TfLinear.MATRIX_SOLVE, LinearSystems::general));

    /** The rules that give only simpler tf ops, for any target. */
    public static final List<Rule> WITHIN_TF = widening("widen-half-precision-expansion", EXPANSIONS);

    /** From tf to tfl, or to simpler tf. For each op, the best lowering comes first. */
    public static final List<Rule> LOWER = widening(
            "widen-half-precision-layer",
            Rule.all(
                    List.of(
                            Rule.of("lower-conv", CONVOLUTIONS, Convolutions::planar),
                            Rule.of("lower-conv-3d", TfNn.CONV_3D, Convolutions::volumetric),
                            Rule.of("lower-transposed-conv", TRANSPOSED, Convolutions::transposed),
                            Rule.of(
                                    "expand-transposed-depthwise",
                                    TfNn.DEPTHWISE_CONV_2D_NATIVE_BACKPROP_INPUT,
                                    Convolutions::transposedDepthwise),
                            Rule.of("lower-pool", POOLS, Pools::lower),
                            Rule.of("lower-matmul", PRODUCTS, Products::lower),
                            expand(TfNn.EINSUM, Einsums::lower),
                            lower(TfNn.SOFTMAX, TflNn.SOFTMAX).set(TflNn.BETA, 1f),
                            lower(TfNn.LOG_SOFTMAX, TflNn.LOG_SOFTMAX),
                            lower(TfNn.LRN, TflNn.LOCAL_RESPONSE_NORMALIZATION)
                                    .rename(TfNn.DEPTH_RADIUS, Normalization.RADIUS)
                                    .copy(Normalization.BIAS, Normalization.ALPHA, Normalization.BETA),
                            Rule.of("lower-resize-bilinear", TfNn.RESIZE_BILINEAR, Resizes::bilinear),
                            Rule.of("lower-resize-nearest", TfNn.RESIZE_NEAREST_NEIGHBOR, Resizes::nearest),
                            Rule.of("lower-non-max-suppression", SUPPRESSIONS, Suppressions::lower),
                            Rule.of(
                                    "lower-detection-post-process",
                                    TfImage.DETECTION_POST_PROCESS,
                                    Suppressions::postProcess),
                            lower(TfLinear.RFFT_2D, TflNn.RFFT_2D),
                            Rule.of("lower-rfft", TfLinear.RFFT, Spectra::asImage),
                            Rule.of("expand-fourier-transform", TRANSFORMS, Spectra::byMatrices),
                            Rule.of("pack-complex", TfMath.COMPLEX, Spectra::complex),
                            expand(TfLinear.CHOLESKY, LinearSystems::cholesky),
                            expand(TfLinear.MATRIX_TRIANGULAR_SOLVE, LinearSystems::triangular)),
                    EXPANSIONS));

    private NnRules() {}

    /** The rules, after one that takes each of their ops from 16-bit floats to float32. */
    private static List<Rule> widening(String name, List<Rule> rules) {
        Set<OpDef> roots = new LinkedHashSet<>();
        for (Rule rule : rules) roots.addAll(rule.roots());
        List<Rule> all = new ArrayList<>(rules);
        all.addFirst(Rule.of(name, List.copyOf(roots), HalfPrecision::widen));
        return List.copyOf(all);
    }
}
