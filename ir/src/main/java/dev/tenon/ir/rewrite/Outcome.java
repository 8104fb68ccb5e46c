package dev.tenon.ir.rewrite;

import dev.tenon.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a rule did. Only a {@link Match} makes one. */
public final class Outcome {
    /** The values that stand in for the root's results, or null if the rule declined. */
    final @Nullable List<Value> replacements;

    final String reason;

    Outcome(@Nullable List<Value> replacements, String reason) {
        this.replacements = replacements;
        this.reason = reason;
    }
}
