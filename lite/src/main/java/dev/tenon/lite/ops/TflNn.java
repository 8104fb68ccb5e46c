package dev.tenon.lite.ops;

/** Convolutions, pooling, matrix products and image operators. */
public final class TflNn {
    private TflNn() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
