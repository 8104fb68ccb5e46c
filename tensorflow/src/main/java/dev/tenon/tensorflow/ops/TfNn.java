package dev.tenon.tensorflow.ops;

/** Convolutions, pooling, matrix products and image ops. */
public final class TfNn {
    private TfNn() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
