package dev.tenon.tensorflow.io;

/** Bytes do not mean what they should. Whoever knows which file they are from turns this into a diagnostic. */
final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MalformedException(String why) {
        super(why);
    }

    String why() {
        return String.valueOf(getMessage());
    }
}
