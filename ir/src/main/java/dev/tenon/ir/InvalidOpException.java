package dev.tenon.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An op's operands or attributes make no sense. Whoever knows the op reports it {@link #at} that. */
public final class InvalidOpException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** A type that Tenon only passes on. If the op needs its values, the model is not at fault. */
    private final transient @Nullable OpaqueType unsupported;

    public InvalidOpException(String why) {
        this(why, null);
    }

    InvalidOpException(String why, @Nullable OpaqueType unsupported) {
        super(why);
        this.unsupported = unsupported;
    }

    /** The error to show for this op. */
    public Diagnostic at(Operation op) {
        if (unsupported == null) return Diagnostic.invalid(op, why());
        Diagnostic.Detail detail =
                new Diagnostic.Detail(op.describe(), "it handles " + unsupported, "use a plain type in the model");
        return new Diagnostic("unsupported-type", "Tenon cannot compute with this type", List.of(detail));
    }

    public String why() {
        return String.valueOf(getMessage());
    }
}
