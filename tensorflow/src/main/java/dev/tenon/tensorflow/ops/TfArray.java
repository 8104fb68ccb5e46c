package dev.tenon.tensorflow.ops;

/** Ops that move elements about. */
public final class TfArray {
    private TfArray() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
