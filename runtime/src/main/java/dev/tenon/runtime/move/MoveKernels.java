package dev.tenon.runtime.move;

import dev.tenon.runtime.Kernels;

/** Kernels that only move elements. */
public final class MoveKernels {
    private MoveKernels() {}

    public static void addTo(Kernels kernels) {}
}
