package dev.tenon.ir.support;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a mistyped name may have meant. */
public final class Spelling {
    private static final int SUGGESTIONS = 3;

    private Spelling() {}

    /** The closest few names: those that contain what was typed, then by the number of edits. */
    public static List<String> nearest(String typed, Collection<String> names) {
        String wanted = letters(typed);
        return names.stream()
                .distinct()
                .sorted(Comparator.comparing((String name) -> !letters(name).contains(wanted))
                        .thenComparingInt(name -> edits(wanted, letters(name))))
                .limit(SUGGESTIONS)
                .toList();
    }

    /** Those of the nearest that are near enough to be what was meant: it was cut short, or has a slip or two. */
    public static List<String> likely(String typed, Collection<String> names) {
        String wanted = letters(typed);
        int slips = Math.min(wanted.length() / 3, 2);
        List<String> near = names.stream()
                .filter(name -> letters(name).startsWith(wanted) || edits(wanted, letters(name)) <= slips)
                .toList();
        return nearest(typed, near);
    }

    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    }

    /** Levenshtein's distance. */
    private static int edits(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replaced = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[b.length()];
    }
}
