package dev.tenon.runtime.vector;

import dev.tenon.runtime.Kernels;

/** Element-wise ops, reductions, pools and depthwise convolutions. */
public final class VectorKernels {
    private VectorKernels() {}

    public static void addTo(Kernels kernels) {}
}
