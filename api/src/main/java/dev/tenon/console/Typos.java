package dev.tenon.console;

import dev.tenon.ir.support.Spelling;
import java.util.Collection;
import java.util.List;

/** Guesses which command or option was meant. */
public final class Typos {
    private Typos() {}

    /** The closest few names, or none if none is close. */
    public static List<String> meant(String typed, Collection<String> names) {
        return Spelling.likely(typed, names);
    }
}
