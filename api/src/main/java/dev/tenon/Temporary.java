package dev.tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** A file or folder that is deleted when this is closed, or if the JVM is stopped first, as by Ctrl-C. */
final class Temporary implements AutoCloseable {
    private static final Set<Temporary> OPEN = ConcurrentHashMap.newKeySet();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(Temporary::closeAll, "tenon-cleanup"));
        } catch (IllegalStateException _) {
            // The JVM is stopping already, and the caller may be a hook that it waits for.
        }
    }

    private final Path path;

    interface Action {
        void run() throws IOException;
    }

    Temporary(Path path) {
        this.path = path;
        OPEN.add(this);
    }

    /** Returns once all are deleted, also if another thread has begun with them. */
    static void closeAll() {
        for (Temporary each : OPEN) each.close();
    }

    /** A name for what is to take the target's place. */
    static Temporary beside(Path target) {
        // Files.createTempFile would hide the result from other users, and seeds a SecureRandom, which is slow.
        String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
        return new Temporary(target.resolveSibling(".tenon-" + unique + ".tmp"));
    }

    Path path() {
        return path;
    }

    /** A JVM that is stopped meanwhile waits for the action, and does not delete from under it. */
    synchronized void whileKept(Action action) throws IOException {
        action.run();
    }

    /** Deletes what it can. Links are not followed. */
    static void delete(Path path) {
        try {
            if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                try (Stream<Path> children = Files.list(path)) {
                    children.toList().forEach(Temporary::delete);
                }
            }
            Files.deleteIfExists(path);
        } catch (IOException _) {
            // The failure that left the file behind is the one to report.
        }
    }

    @Override
    public synchronized void close() {
        delete(path);
        OPEN.remove(this);
    }
}
