package dev.tenon;

import dev.tenon.ir.Diagnostic;
import org.jspecify.annotations.Nullable;

/**
 * Tenon refused a model, an option or a file. The message is meant for people: it says what went wrong, where, why and
 * what to do, and is safe to print to a terminal. Programs should look at the {@link #code}.
 */
public final class TenonException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The stable word for the kind of error. */
    private final String code;

    private TenonException(Diagnostic diagnostic, @Nullable Throwable cause) {
        super(diagnostic.getMessage(), cause);
        code = diagnostic.code();
    }

    TenonException(String code, String what, String why, String fix) {
        this(new Diagnostic(code, what, why, fix), null);
    }

    static TenonException causedBy(Throwable cause, Diagnostic diagnostic) {
        return new TenonException(diagnostic, cause);
    }

    /** What a failure inside Tenon looks like from outside. */
    static TenonException of(RuntimeException failure) {
        return switch (failure) {
            case TenonException known -> known;
            case Diagnostic diagnostic -> new TenonException(diagnostic, diagnostic);
            default -> {
                String fix = "report it, with the model if you can share it";
                yield new TenonException(
                        new Diagnostic("internal-error", "Tenon has a bug", failure.toString(), fix), failure);
            }
        };
    }

    /**
     * Returns the kind of error, such as {@code unsupported-op} or {@code corrupt-file}. A code keeps its meaning;
     * later versions may add more. {@code docs/errors.md} lists them.
     */
    public String code() {
        return code;
    }
}
