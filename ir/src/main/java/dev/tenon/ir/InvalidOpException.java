package dev.tenon.ir;

/** An op's operands or attributes make no sense. Whoever knows the op turns this into a {@link Diagnostic}. */
public final class InvalidOpException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidOpException(String why) {
        super(why);
    }

    public String why() {
        return String.valueOf(getMessage());
    }
}
