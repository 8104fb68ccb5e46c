package dev.tenon.cli;

import java.io.Console;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Redraws a {@link ProgressLine}. It looks for a terminal only once a command has proved long, since that takes time. */
final class ProgressTicker extends Thread {
    /** The launcher names the terminal in this property where Java would see none, as with {@code > out.json}. */
    private static final String DEVICE = "tenon.terminal";

    private static final Duration PERIOD = Duration.ofMillis(200);

    private final ProgressLine line;
    private final long start = System.nanoTime();

    ProgressTicker(ProgressLine line) {
        super("tenon-progress");
        this.line = line;
        setDaemon(true);
    }

    /** Whether an argument may name the terminal as a file, whose bytes the line would run into. */
    static boolean isInTheWay(String... args) {
        for (String argument : args)
            if (argument.contains("/dev/std") || argument.contains("/dev/tty") || argument.contains("/fd/"))
                return true;
        return false;
    }

    @Override
    public void run() {
        try {
            Thread.sleep(ProgressLine.PATIENCE);
            PrintWriter terminal = terminal();
            if (terminal == null) return;
            Runtime.getRuntime().addShutdownHook(new Thread(line::end));
            while (true) {
                line.draw(terminal, Duration.ofNanos(System.nanoTime() - start));
                Thread.sleep(PERIOD);
            }
        } catch (InterruptedException | FileNotFoundException | IllegalStateException | OutOfMemoryError _) {
            // The command does without the line. If memory has run out, it will say so itself.
        }
    }

    @SuppressWarnings("SystemConsoleNull") // Java 25 gives null again where there is no terminal
    private static @Nullable PrintWriter terminal() throws FileNotFoundException {
        Console console = System.console();
        if (console != null && console.isTerminal()) return console.writer();
        String device = System.getProperty(DEVICE);
        return device == null ? null : new PrintWriter(new FileOutputStream(device), false, StandardCharsets.US_ASCII);
    }
}
