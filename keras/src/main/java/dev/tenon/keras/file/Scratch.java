package dev.tenon.keras.file;

import dev.tenon.ir.Diagnostic;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Room outside the heap for what must be unpacked. It lasts as long as anything refers to it. */
final class Scratch {
    /** The most that the compressed parts of an archive, or of an HDF5 file, may unpack to. */
    static final long LIMIT = 8L << 30;

    private static final long MOST_IN_MEMORY = 1 << 20;

    private long used;

    MemorySegment allocate(String file, long bytes) {
        if (bytes > LIMIT - used) {
            throw Errors.tooLarge(
                    file, "it unpacks to more than " + (LIMIT >> 30) + " GiB", "store it without compression");
        }
        used += bytes;
        if (bytes <= MOST_IN_MEMORY) return Arena.ofAuto().allocate(bytes);
        try {
            Path temporary = Files.createTempFile("tenon", null);
            try (FileChannel channel = FileChannel.open(
                    temporary, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
                if (Files.getFileStore(temporary.toAbsolutePath().resolveSibling(""))
                                .getUsableSpace()
                        < bytes) throw new IOException("the temporary folder is full");
                return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, Arena.ofAuto());
            }
        } catch (IOException e) {
            String fix = "point java.io.tmpdir at a folder with room, or store the model without compression";
            throw new Diagnostic("unreadable-file", "cannot unpack " + file, String.valueOf(e.getMessage()), fix);
        }
    }
}
