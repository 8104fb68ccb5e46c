package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** Writes an archive's plain files into a folder, and nowhere else. */
final class Unpacker {
    private static final int MOST_ENTRIES = 10_000;
    private static final int MOST_DEPTH = 32;
    private static final long MOST_BYTES = 32L << 30;
    private static final int MOST_RATIO = 100;
    /** Weights that are all zero pack a thousandfold, so the ratio holds only above this size. */
    private static final long FREE_BYTES = 256L << 20;
    /** A tar entry's long name and attributes are read onto the heap. */
    private static final int MOST_HEADER_BYTES = 256 << 10;

    private static final int BUFFER = 1 << 16;
    private static final Set<ZipMethod> METHODS =
            Set.of(ZipMethod.STORED, ZipMethod.DEFLATED, ZipMethod.ENHANCED_DEFLATED, ZipMethod.BZIP2);
    private static final String BY_HAND = "if you trust it, unpack it yourself, and give the model inside";

    private final Path archive;
    private final Temporary scratch;
    private final Path root;
    private final byte[] buffer = new byte[BUFFER];
    private int entries;
    private long bytes;
    private long headerEnd = Long.MAX_VALUE;

    /** The root is inside the scratch folder. */
    Unpacker(Path archive, Temporary scratch, Path root) {
        this.archive = archive;
        this.scratch = scratch;
        this.root = root;
    }

    void unpack(ArchiveKind kind) {
        try (var _ = Progress.of("unpacking", Progress.BYTES, 0)) {
            if (kind == ArchiveKind.ZIP) unzip();
            else untar(kind == ArchiveKind.GZIPPED_TAR);
        } catch (IOException | IllegalArgumentException _) {
            throw corrupt("it is cut short, or its bytes are damaged");
        }
    }

    private void unzip() throws IOException {
        try (ZipFile zip = ZipFile.builder().setPath(archive).get()) {
            List<ZipArchiveEntry> all = Collections.list(zip.getEntries());
            for (ZipArchiveEntry entry : all) {
                admit(entry, !entry.isUnixSymlink());
                if (entry.getGeneralPurposeBit().usesEncryption()
                        || METHODS.stream().noneMatch(method -> method.getCode() == entry.getMethod()))
                    throw refused(entry, "is encrypted, or packed by a method that Tenon does not read");
            }
            for (ZipArchiveEntry entry : all) {
                try (CheckedInputStream content = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                    extract(entry, content);
                    if (content.getChecksum().getValue() != entry.getCrc())
                        throw corrupt(Texts.quote(entry.getName()) + " fails its checksum");
                }
            }
        }
    }

    private void untar(boolean gzipped) throws IOException {
        try (InputStream file = new BufferedInputStream(Files.newInputStream(archive), BUFFER);
                BoundedInputStream plain = BoundedInputStream.builder()
                        .setInputStream(gzipped ? new GZIPInputStream(file, BUFFER) : file)
                        .get();
                TarArchiveInputStream tar = new TarArchiveInputStream(guarded(plain), "UTF-8")) {
            while (true) {
                long start = Math.ceilDiv(plain.getCount(), ArchiveKind.TAR_RECORD) * ArchiveKind.TAR_RECORD;
                headerEnd = start + MOST_HEADER_BYTES;
                TarArchiveEntry entry = tar.getNextEntry();
                headerEnd = Long.MAX_VALUE;
                if (entry == null) {
                    // The library takes the end of the file for the empty record that ends an archive.
                    if (plain.getCount() < start + ArchiveKind.TAR_RECORD) throw new EOFException();
                    break;
                }
                if (!entry.isCheckSumOK()) throw corrupt("an entry's header fails its checksum");
                charge(plain.getCount() - start);
                admit(entry, isPlain(entry));
                extract(entry, tar);
            }
            // Gzip's checksum comes last.
            for (int read; (read = plain.read(buffer)) >= 0; ) charge(read);
        }
    }

    private static boolean isPlain(TarArchiveEntry entry) {
        return !(entry.isSymbolicLink()
                || entry.isLink()
                || entry.isSparse()
                || entry.isFIFO()
                || entry.isBlockDevice()
                || entry.isCharacterDevice());
    }

    private InputStream guarded(BoundedInputStream plain) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(plain)
                .setAfterRead(_ -> {
                    if (plain.getCount() > headerEnd)
                        throw tooLarge("an entry's header is longer than " + (MOST_HEADER_BYTES >> 10) + " KiB");
                })
                .get();
    }

    /** Judges an entry by its header, before any of it is unpacked. */
    private void admit(ArchiveEntry entry, boolean isPlain) throws IOException {
        if (++entries > MOST_ENTRIES) throw tooLarge("it has more than " + MOST_ENTRIES + " entries");
        if (entry.getSize() < 0) throw corrupt(Texts.quote(entry.getName()) + " has no size");
        charge(entry.getSize());
        if (placeOf(entry) != null && !isPlain) throw refused(entry, "is a link or a special file");
    }

    private void charge(long more) throws IOException {
        if (more > MOST_BYTES - bytes) throw tooLarge("it unpacks to more than " + (MOST_BYTES >> 30) + " GiB");
        bytes += more;
        if (bytes > FREE_BYTES && bytes / MOST_RATIO > Files.size(archive))
            throw tooLarge("it unpacks to more than " + MOST_RATIO + " times its size");
    }

    /** Null for the root itself, and for what macOS adds. */
    private @Nullable Path placeOf(ArchiveEntry entry) {
        // Some Windows tools separate with backslashes.
        String name = entry.getName().replace('\\', '/');
        List<String> parts = Stream.of(name.split("/", -1))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .toList();
        if (parts.isEmpty()) return null;
        if (name.matches("(?s)(/|[A-Za-z]:).*") || parts.contains(".."))
            throw refused(entry, "is outside the archive's root");
        if (parts.size() > MOST_DEPTH) throw tooLarge("a path in it has more than " + MOST_DEPTH + " parts");
        if (parts.stream().anyMatch(part -> part.matches("(?s)__MACOSX|\\.DS_Store|\\._.*"))) return null;
        try {
            Path place = root.resolve(String.join("/", parts)).normalize();
            if (place.startsWith(root)) return place;
        } catch (InvalidPathException _) {
            throw refused(entry, "has a name that this system does not allow");
        }
        throw refused(entry, "is outside the archive's root");
    }

    private void extract(ArchiveEntry entry, InputStream content) throws IOException {
        Path place = placeOf(entry);
        boolean isFolder = entry.isDirectory() || entry.getName().endsWith("\\");
        if (place != null) write(entry, () -> create(place, isFolder));
        try (OutputStream out = place == null || isFolder
                ? OutputStream.nullOutputStream()
                : Files.newOutputStream(place, StandardOpenOption.WRITE)) {
            long left = entry.getSize();
            for (int read; left >= 0 && (read = content.read(buffer)) >= 0; left -= read) {
                int length = read;
                write(entry, () -> out.write(buffer, 0, length));
                Progress.add(Progress.BYTES, length);
            }
            if (left != 0) throw corrupt(Texts.quote(entry.getName()) + " does not have the size that it states");
        }
    }

    private void create(Path place, boolean isFolder) throws IOException {
        if (!Files.exists(scratch.path())) throw new IOException("the program is stopping");
        Files.createDirectories(isFolder ? place : place.resolveSibling(""));
        if (!isFolder) Files.createFile(place);
    }

    /** Tells a failure to write from one to read. */
    private void write(ArchiveEntry entry, Temporary.Action action) {
        try {
            scratch.whileKept(action);
        } catch (FileAlreadyExistsException _) {
            throw refused(entry, "has the name of another entry");
        } catch (IOException e) {
            throw cannotWrite(archive, e);
        }
    }

    static Diagnostic cannotWrite(Path archive, IOException cause) {
        return new Diagnostic(
                "cannot-write",
                "cannot unpack " + archive + " to " + System.getProperty("java.io.tmpdir"),
                String.valueOf(cause.getMessage()),
                "make room there, or name another folder with -Djava.io.tmpdir");
    }

    private Diagnostic refused(ArchiveEntry entry, String why) {
        return new Diagnostic(
                "unknown-format",
                "cannot unpack " + archive,
                "its entry " + Texts.quote(entry.getName()) + " " + why,
                BY_HAND);
    }

    private Diagnostic tooLarge(String why) {
        return new Diagnostic("too-large", archive + " is too large to unpack", why, BY_HAND);
    }

    private Diagnostic corrupt(String why) {
        return new Diagnostic("corrupt-file", archive + " is not a whole archive", why, "copy or download it again");
    }
}
