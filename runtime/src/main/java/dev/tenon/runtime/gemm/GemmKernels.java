package dev.tenon.runtime.gemm;

import dev.tenon.runtime.Kernels;

/** Convolutions and matrix products. */
public final class GemmKernels {
    private GemmKernels() {}

    public static void addTo(Kernels kernels) {}
}
