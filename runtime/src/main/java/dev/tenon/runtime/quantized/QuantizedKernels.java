package dev.tenon.runtime.quantized;

import dev.tenon.runtime.Kernels;

/** Kernels on quantized values. */
public final class QuantizedKernels {
    private QuantizedKernels() {}

    public static void addTo(Kernels kernels) {}
}
