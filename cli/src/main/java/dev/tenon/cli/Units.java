package dev.tenon.cli;

import java.time.Duration;
import java.util.List;

/** Quantities as people read them, the same in every locale. */
final class Units {
    private static final List<String> BYTE_UNITS = List.of("kB", "MB", "GB", "TB", "PB", "EB");

    private Units() {}

    static String bytes(long count) {
        if (count < 1000) return count + " B";
        int unit = 0;
        double size = count / 1000.0;
        for (; size >= 999.95; size /= 1000) unit++;
        return tenths(size) + " " + BYTE_UNITS.get(unit);
    }

    static String time(Duration time) {
        double millis = time.toNanos() / 1e6;
        return millis < 999.5 ? Math.round(millis) + " ms" : tenths(millis / 1000) + " s";
    }

    static String tenths(double value) {
        long tenths = Math.round(value * 10);
        return tenths / 10 + "." + tenths % 10;
    }
}
