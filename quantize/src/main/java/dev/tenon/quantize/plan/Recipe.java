package dev.tenon.quantize.plan;

import dev.tenon.ir.Operation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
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

    /** With entries for these patterns, which take precedence. */
    public Recipe with(List<? extends Predicate<Operation>> patterns, Mode mode) {
        List<Entry> more = new ArrayList<>(entries);
        for (Predicate<Operation> pattern : patterns) more.add(new Entry(pattern, mode));
        return new Recipe(fallback, more);
    }

    public Mode modeOf(Operation op) {
        for (Entry entry : entries.reversed()) if (entry.pattern.test(op)) return entry.mode;
        return fallback;
    }

    public Set<Mode> modes() {
        Set<Mode> modes = EnumSet.of(fallback);
        for (Entry entry : entries) modes.add(entry.mode);
        return modes;
    }

    public boolean hasIntegerMode() {
        return modes().stream().anyMatch(Mode::isInteger);
    }
}
