package dev.tenon.keras.config;

import dev.tenon.ir.Diagnostic;

/** What is wrong with one layer. Whoever knows the layer turns it into a diagnostic. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The way out for anything that Keras can run and Tenon cannot read. */
    public static final String EXPORT =
            "convert a SavedModel instead: keras.models.load_model(path).export(\"saved_model\")";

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

    public String code() {
        return code;
    }

    public Diagnostic.Detail at(String where) {
        return new Diagnostic.Detail(where, String.valueOf(getMessage()), fix);
    }
}
