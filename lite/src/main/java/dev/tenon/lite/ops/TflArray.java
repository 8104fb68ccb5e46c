package dev.tenon.lite.ops;

/** Operators that move elements about. */
public final class TflArray {
    private TflArray() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
