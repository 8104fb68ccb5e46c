package dev.tenon.keras.file;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** What a path holds, going by its first bytes. */
enum Container {
    FOLDER,
    ZIP,
    HDF5,
    JSON,
    OTHER;

    private static final int SNIFFED_BYTES = 512;

    static Container of(Path path) {
        if (Files.isDirectory(path)) return FOLDER;
        String start = start(path);
        if (start.startsWith("PK\3\4")) return ZIP;
        if (start.startsWith("\u0089HDF")) return HDF5;
        if (start.indexOf('{') < 0) return OTHER;
        // Less the byte order mark, and the zeros of UTF-16. A GraphDef can start with a newline and a brace too.
        boolean json = Pattern.matches("(?s)[\\xbb-\\xff]*\\s*\\{\\s*\"[\\w-]+\"\\s*:.*", start.replace("\0", ""));
        return json ? JSON : OTHER;
    }

    static String start(MemorySegment content) {
        MemorySegment first = content.asSlice(0, Math.min(content.byteSize(), SNIFFED_BYTES));
        return new String(first.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.ISO_8859_1);
    }

    /** Empty if the file cannot be read, which whoever opens it will report. */
    static String start(Path file) {
        if (!Files.isRegularFile(file)) return "";
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(SNIFFED_BYTES), StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }
}
