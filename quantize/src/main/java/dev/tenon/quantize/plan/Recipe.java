package dev.tenon.quantize.plan;

import dev.tenon.ir.Operation;
import java.util.List;
import java.util.function.Predicate;

/** A mode for each op. It goes by kind and name alone, so it holds for any copy or rewrite of a module. */
public record Recipe(Mode fallback, List<Entry> entries) {
    /** The last entry that an op matches decides. */
    public record Entry(Predicate<Operation> pattern, Mode mode) {}

    public Recipe {
        entries = List.copyOf(entries);
    }

    public static Recipe of(Mode mode) {
        return new Recipe(mode, List.of());
    }

    public Mode modeOf(Operation op) {
        for (Entry entry : entries.reversed()) if (entry.pattern.test(op)) return entry.mode;
        return fallback;
    }

    public boolean hasIntegerMode() {
        return fallback.isInteger() || entries.stream().anyMatch(entry -> entry.mode.isInteger());
    }
}
