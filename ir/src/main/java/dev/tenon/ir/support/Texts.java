package dev.tenon.ir.support;

import java.util.Collection;
import java.util.HexFormat;
import java.util.StringJoiner;

/** Wording that messages share. */
public final class Texts {
    private static final int MOST_LISTED = 20;

    private Texts() {}

    /** What went wrong, as the first line of a diagnostic says it after its code. */
    public static String headline(Exception failure) {
        String first = String.valueOf(failure.getMessage()).lines().findFirst().orElseThrow();
        return first.substring(first.indexOf("]: ") + "]: ".length());
    }

    public static String join(Iterable<?> items) {
        StringJoiner text = new StringJoiner(", ");
        for (Object item : items) text.add(String.valueOf(item));
        return text.toString();
    }

    /** A name from a model or a user, in quotes, with nothing in it that a terminal would act on. */
    public static String quote(String name) {
        return '"' + printable(name) + '"';
    }

    /** Escapes control and formatting characters. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
                safe.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    /** The first few names, quoted, and how many more there are. */
    public static String quoteSome(Collection<String> names) {
        if (names.isEmpty()) return "none";
        String shown = join(names.stream().limit(MOST_LISTED).map(Texts::quote).toList());
        return names.size() > MOST_LISTED ? shown + " and " + (names.size() - MOST_LISTED) + " more" : shown;
    }

    /** "1 op", "2 ops". */
    public static String count(long n, String noun) {
        return n + " " + noun + (n == 1 ? "" : "s");
    }
}
