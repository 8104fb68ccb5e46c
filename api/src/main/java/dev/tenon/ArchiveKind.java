package dev.tenon;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** The archives that model hubs hand out. Recognising one loads no library that reads it. */
enum ArchiveKind {
    ZIP,
    TAR,
    GZIPPED_TAR;

    static final int TAR_RECORD = 512;
    private static final int TAR_MAGIC_AT = 257;

    static Optional<ArchiveKind> of(Path file) {
        if (!Files.isRegularFile(file)) return Optional.empty();
        try (InputStream stream = Files.newInputStream(file)) {
            String start = start(stream);
            if (isTar(start)) return Optional.of(TAR);
            // Zeros may come first, to align the first entry.
            // PyTorch's files are zips too, and have an error of their own.
            if (start.matches("(?s)\0{0,8}PK(\3\4|\5\6).*") && !file.toString().matches("(?is).*\\.pth?"))
                return Optional.of(ZIP);
            return start.startsWith("\u001f\u008b") && mayHoldTar(file) ? Optional.of(GZIPPED_TAR) : Optional.empty();
        } catch (IOException _) {
            return Optional.empty(); // The next reader will fail too, and say why.
        }
    }

    private static boolean mayHoldTar(Path gzip) {
        try (InputStream packed = Files.newInputStream(gzip);
                InputStream stream = new GZIPInputStream(packed)) {
            return isTar(start(stream));
        } catch (IOException _) {
            return true; // Unpacking reports the damage.
        }
    }

    /** POSIX's magic, or GNU's. */
    private static boolean isTar(String start) {
        return start.startsWith("ustar\0", TAR_MAGIC_AT) || start.startsWith("ustar  \0", TAR_MAGIC_AT);
    }

    private static String start(InputStream stream) throws IOException {
        return new String(stream.readNBytes(TAR_RECORD), StandardCharsets.ISO_8859_1);
    }
}
