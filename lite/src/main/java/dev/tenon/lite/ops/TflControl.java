package dev.tenon.lite.ops;

/** Branches, loops, variables and tables. */
public final class TflControl {
    private TflControl() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
