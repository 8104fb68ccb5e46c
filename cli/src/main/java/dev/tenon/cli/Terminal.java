package dev.tenon.cli;

import java.io.PrintStream;
import java.util.HexFormat;

/** Where a command prints, and whether its errors come with stack traces. */
record Terminal(PrintStream out, PrintStream err, boolean traces) {
    /** Escapes the characters that a terminal would act on. Names in a model can hold any. */
    static String printable(String text) {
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
}
