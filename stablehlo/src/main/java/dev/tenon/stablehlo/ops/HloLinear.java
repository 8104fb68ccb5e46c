package dev.tenon.stablehlo.ops;

import static dev.tenon.stablehlo.ops.HloOps.pure;

import dev.tenon.ir.OpDef;
import dev.tenon.kernels.Contraction;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.BatchNorm;
import dev.tenon.stablehlo.linear.Conv;
import dev.tenon.stablehlo.linear.Dot;
import dev.tenon.stablehlo.linear.Fft;
import dev.tenon.stablehlo.linear.Triangular;

/** Products, convolutions and linear algebra. */
public final class HloLinear {
    public static final OpDef BATCH_NORM_GRAD =
            pure("batch_norm_grad", "The gradients of batch_norm_training.", BatchNorm.GRAD);
    public static final OpDef BATCH_NORM_INFERENCE =
            pure("batch_norm_inference", "Normalizes by a given mean and variance.", BatchNorm.INFERENCE);
    public static final OpDef BATCH_NORM_TRAINING =
            pure("batch_norm_training", "Normalizes by the mean and variance of the batch.", BatchNorm.TRAINING);
    public static final OpDef CHOLESKY = pure("cholesky", "The Cholesky factor.", Triangular.CHOLESKY);
    public static final OpDef CONVOLUTION = pure("convolution", "Convolution in any layout.", Conv.STATIC);
    public static final OpDef DOT = pure("dot", "The product of vectors or matrices.", Dot.PLAIN);
    public static final OpDef DOT_GENERAL = pure("dot_general", "Contracts any axes, in batches.", Dot.GENERAL);
    public static final OpDef DYNAMIC_CONV = pure("dynamic_conv", "convolution with computed padding.", Conv.DYNAMIC);
    public static final OpDef EINSUM =
            pure("einsum", "A product given by an equation.", new Contraction(HloAttrs.EINSUM_CONFIG));
    public static final OpDef FFT = pure("fft", "A Fourier transform of the last axes.", new Fft());
    public static final OpDef TRIANGULAR_SOLVE =
            pure("triangular_solve", "Solves triangular systems.", Triangular.SOLVE);

    private HloLinear() {}

    /** Loads the class, which declares its ops. */
    static void declare() {}
}
