package dev.tenon.keras.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Keras that saved a file, which decides defaults and formulas.
 *
 * @param inTensorFlow whether it ends in {@code -tf}, as tf.keras's did while there was another Keras of that number
 */
public record Version(int major, int minor, int patch, boolean inTensorFlow) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})(?:\\.(\\d{1,3}))?.*");

    /** Such as {@code 3.8.0} or {@code 2.2.4-tf}. */
    public static Optional<Version> parse(String text) {
        Matcher match = FORM.matcher(text.strip());
        if (!match.matches()) return Optional.empty();
        int patch = match.group(3) == null ? 0 : Integer.parseInt(match.group(3));
        return Optional.of(new Version(
                Integer.parseInt(match.group(1)),
                Integer.parseInt(match.group(2)),
                patch,
                match.group().endsWith("-tf")));
    }

    public boolean isKeras3() {
        return major >= 3;
    }

    public boolean isAtLeast(int otherMajor, int otherMinor) {
        return isAtLeast(otherMajor, otherMinor, 0);
    }

    public boolean isAtLeast(int otherMajor, int otherMinor, int otherPatch) {
        if (major != otherMajor) return major > otherMajor;
        return minor != otherMinor ? minor > otherMinor : patch >= otherPatch;
    }
}
