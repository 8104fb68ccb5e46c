package dev.tenon.tensorflow.ops;

/** Calls, branches and loops. */
public final class TfControl {
    private TfControl() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
