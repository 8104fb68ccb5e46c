package dev.tenon.cli;

import dev.tenon.console.ActivityWatch;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** A line on a terminal that says what a long command is doing. It is wiped before anything else is printed. */
final class ProgressLine {
    /** How long a command must have been silent. Shorter work shows nothing. */
    static final Duration PATIENCE = Duration.ofSeconds(1);
    /** A line that wraps cannot be wiped, and Java cannot ask a terminal for its width. */
    private static final int WIDTH = 78;

    private final ActivityWatch watch;
    private String shown = "";
    private @Nullable PrintWriter screen;
    private Duration age = Duration.ZERO;
    private Duration lastPrint = Duration.ZERO;
    private boolean midLine;
    private boolean ended;

    ProgressLine(ActivityWatch watch) {
        this.watch = watch;
    }

    /** Draws the line as it is when the command has run for this long. */
    synchronized void draw(PrintWriter terminal, Duration elapsed) {
        screen = terminal;
        age = elapsed;
        if (ended || midLine || age.minus(lastPrint).compareTo(PATIENCE) < 0) return;
        show(describe(watch.now(Units::bytes), elapsed));
    }

    /** Wipes the line for good. */
    synchronized void end() {
        ended = true;
        show("");
    }

    /** The cursor stays at the left edge, so that even what the JVM prints by itself starts there. */
    private void show(String line) {
        if (screen == null || line.equals(shown)) return;
        screen.print(line + " ".repeat(Math.max(0, shown.length() - line.length())) + "\r");
        screen.flush();
        shown = line;
    }

    /** The innermost work, after as much of the work around it as fits. */
    private static String describe(SequencedSet<String> parts, Duration elapsed) {
        if (parts.isEmpty()) return "";
        String clock = String.format(Locale.ROOT, "[%d:%02d] ", elapsed.toMinutes(), elapsed.toSecondsPart());
        while (parts.size() > 1 && clock.length() + String.join(": ", parts).length() > WIDTH) parts.removeFirst();
        String line = clock + String.join(": ", parts);
        return line.substring(0, Math.min(line.length(), WIDTH));
    }

    /** The same stream, except that it wipes the line before it prints. */
    PrintStream around(PrintStream stream) {
        return new PrintStream(stream, true, stream.charset()) {
            @Override
            public void write(int b) {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                if (length == 0) return;
                synchronized (ProgressLine.this) {
                    show("");
                    lastPrint = age;
                    midLine = bytes[offset + length - 1] != '\n';
                    stream.write(bytes, offset, length);
                    stream.flush();
                }
            }
        };
    }
}
