package dev.tenon.lite.ops;

/** Element-wise operators and reductions. */
public final class TflMath {
    private TflMath() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
