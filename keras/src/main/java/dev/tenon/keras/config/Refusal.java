package dev.tenon.keras.config;

import dev.tenon.ir.Diagnostic;

/** What is wrong with one layer. Whoever knows the layer turns it into a diagnostic. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The way out for anything that Keras can run and Tenon cannot read. */
    public static final String EXPORT = "export a SavedModel in Python and convert that";

    private final String code;
    private final String fix;

    private Refusal(String code, String why, String fix) {
        super(why);
        this.code = code;
        this.fix = fix;
    }

    /** Keras would run it. */
    public static Refusal unsupported(String why) {
        return new Refusal("unsupported-layer", why, EXPORT);
    }

    /** Keras would not have written it. */
    public static Refusal invalid(String why) {
        return new Refusal("invalid-model", why, "save the model again");
    }

    /** A SavedModel of it would be no better. */
    public static Refusal unsupported(String why, String fix) {
        return new Refusal("unsupported-layer", why, fix);
    }

    public static Refusal custom() {
        return unsupported("its class is custom Python code, which Tenon never runs");
    }

    public static Refusal tooLarge(String why) {
        return new Refusal("too-large", why, EXPORT);
    }

    public String code() {
        return code;
    }

    public Diagnostic.Detail at(String where) {
        return new Diagnostic.Detail(where, String.valueOf(getMessage()), fix);
    }
}
