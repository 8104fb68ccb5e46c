package dev.tenon.lite.fuse;

import dev.tenon.ir.rewrite.Rule;
import java.util.List;

/** The rewrites within {@code tfl} that make a file shorter or faster. */
public final class Fusions {
    public static final List<Rule> RULES = List.of();

    private Fusions() {}
}
