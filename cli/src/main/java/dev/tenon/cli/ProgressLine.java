package dev.tenon.cli;

import dev.tenon.Calibration;
import java.io.PrintWriter;

/** A line on a terminal that counts the samples, and is wiped at the end. */
final class ProgressLine implements Calibration.Progress {
    private static final long PERIOD_NANOS = 100_000_000;

    private final PrintWriter terminal;
    private String shown = "";
    private long shownAt;

    ProgressLine(PrintWriter terminal) {
        this.terminal = terminal;
    }

    @Override
    public void update(long samples, boolean finished) {
        if (!finished && !shown.isEmpty() && System.nanoTime() - shownAt < PERIOD_NANOS) return;
        String line = finished ? "" : "Calibrating: sample " + samples;
        terminal.print((finished ? " ".repeat(shown.length()) : line) + "\r");
        terminal.flush();
        shown = line;
        shownAt = System.nanoTime();
    }
}
