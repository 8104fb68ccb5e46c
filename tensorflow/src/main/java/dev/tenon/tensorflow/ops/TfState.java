package dev.tenon.tensorflow.ops;

/** Variables and tables. */
public final class TfState {
    private TfState() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
