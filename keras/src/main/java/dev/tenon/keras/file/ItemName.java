package dev.tenon.keras.file;

import dev.tenon.keras.config.Variables;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a .keras file calls a layer in a list, such as {@code integer_lookup_2}: its class, and a rising number. */
record ItemName(String stem, int number) {
    private static final Pattern NUMBERED = Pattern.compile("(.*)_(\\d{1,9})");
    private static final Pattern WORD_START = Pattern.compile("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])");

    static ItemName parse(String name) {
        Matcher numbered = NUMBERED.matcher(name);
        return numbered.matches()
                ? new ItemName(numbered.group(1), Integer.parseInt(numbered.group(2)))
                : new ItemName(name, 0);
    }

    static String stemOf(Variables layer) {
        String kind = Objects.requireNonNull(layer.layer()).kind();
        if (kind.equals("GroupQueryAttention")) kind = "GroupedQueryAttention"; // the class behind the public name
        return WORD_START.matcher(kind).replaceAll("_").toLowerCase(Locale.ROOT);
    }
}
