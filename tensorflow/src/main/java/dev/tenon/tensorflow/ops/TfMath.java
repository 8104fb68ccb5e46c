package dev.tenon.tensorflow.ops;

/** Element-wise ops and reductions. */
public final class TfMath {
    private TfMath() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
