package dev.tenon.lite.file;

import dev.tenon.ir.Diagnostic;

/** A .tflite file breaks its format. Whoever knows the file's name turns this into a {@link Diagnostic}. */
final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;

    Malformed(String why) {
        super(why);
    }

    /** Returns an index that is below {@code count}. */
    static int index(String what, long index, int count) {
        if (index >= 0 && index < count) return (int) index;
        throw new Malformed("it refers to " + what + " " + index + ", but has " + count);
    }

    static Diagnostic in(String file, RuntimeException cause) {
        return new Diagnostic(
                "corrupt-file",
                file + " is not a valid .tflite file",
                String.valueOf(cause.getMessage()),
                "check that the file was copied whole, or convert the model again");
    }
}
