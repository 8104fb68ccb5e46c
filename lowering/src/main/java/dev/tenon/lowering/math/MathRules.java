package dev.tenon.lowering.math;

import dev.tenon.ir.rewrite.Rule;
import java.util.List;

/** The rules for this family of ops. */
public final class MathRules {
    /** Rewrites within tf that run before any lowering. */
    public static final List<Rule> PREPARE = List.of();

    /** From tf to tfl, or to simpler tf. For each op, the best lowering comes first. */
    public static final List<Rule> LOWER = List.of();

    private MathRules() {}
}
