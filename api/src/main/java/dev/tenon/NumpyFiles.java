package dev.tenon;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Reads and writes NumPy's files: .npy, which holds one array, and .npz, which holds several by name. */
public final class NumpyFiles {
    static final String NPY = ".npy";
    static final String HOW_TO_SAVE = "save the arrays with numpy.savez or numpy.save";

    private NumpyFiles() {}

    /**
     * Returns a file's arrays in their order. That of a .npy is named after the file, without the extension. The format
     * is recognised from the content. Each array may take up to 2 GiB; unicode strings become UTF-8.
     *
     * @throws TenonException if the file cannot be read, is corrupt, or holds pickled or structured arrays
     */
    public static SequencedMap<String, NdArray> read(Path file) {
        String subject = Texts.quote(file.toString());
        if (!Files.exists(file)) {
            throw new TenonException("missing-file", "there is no file " + subject, "", "check the path");
        }
        SequencedMap<String, NdArray> arrays = new LinkedHashMap<>();
        try (var _ = Progress.of("reading arrays");
                InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            in.mark(Long.BYTES);
            byte[] start = in.readNBytes(Long.BYTES);
            in.reset();
            if (NpyHeader.isAt(start)) {
                arrays.put(nameOf(String.valueOf(file.getFileName())), NdArray.of(NpyReader.read(in, subject)));
            } else if (isArchive(start)) {
                if (Files.isRegularFile(file) && file.getFileSystem().equals(FileSystems.getDefault()))
                    readArchive(file, subject, arrays);
                else readCopy(in, subject, arrays);
            } else {
                String why = start.length == 0 ? "it is empty" : "it starts as neither a .npy nor a .npz does";
                throw new TenonException("unknown-format", subject + " is not a NumPy file", why, HOW_TO_SAVE);
            }
        } catch (IOException | IllegalArgumentException e) {
            throw failure(file, e, HOW_TO_SAVE);
        }
        return Collections.unmodifiableSequencedMap(arrays);
    }

    /** Why a file could not be read. The remedy is for one that is corrupt. */
    static TenonException failure(Path file, Exception e, String remedy) {
        String subject = Texts.quote(file.toString());
        // ZipFile reports a name that is not UTF-8 as an illegal argument.
        if (e instanceof NpyReader.Malformed
                || e instanceof ZipException
                || e instanceof EOFException
                || e instanceof IllegalArgumentException) {
            String why = Objects.requireNonNullElse(e.getMessage(), "it ends early");
            return new TenonException("corrupt-file", subject + " is corrupt", why, remedy);
        }
        String why = Files.isDirectory(file) ? "it is a folder" : e.toString();
        return new TenonException("unreadable-file", "cannot read " + subject, why, "name a file that you may read");
    }

    /** An archive's index is at its end, which a pipe or an entry of a jar cannot seek to. */
    private static void readCopy(InputStream in, String subject, Map<String, NdArray> arrays) throws IOException {
        Path copy = Files.createTempFile("tenon-", ".npz");
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            readArchive(copy, subject, arrays);
        } finally {
            Files.delete(copy);
        }
    }

    private static void readArchive(Path file, String subject, Map<String, NdArray> arrays) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = nameOf(entry.getName());
                try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                    Tensor tensor = NpyReader.read(in, "array " + Texts.quote(name) + " in " + subject);
                    checkEnd(in, entry);
                    if (arrays.put(name, NdArray.of(tensor)) != null) throw new NpyReader.Malformed("it occurs twice");
                } catch (NpyReader.Malformed e) {
                    throw new NpyReader.Malformed("array " + Texts.quote(name) + ": " + e.getMessage());
                }
            }
        }
    }

    static boolean isArchive(byte[] start) {
        return start.length >= 2 && start[0] == 'P' && start[1] == 'K';
    }

    static void checkEnd(CheckedInputStream in, ZipEntry entry) throws IOException {
        if (in.read() >= 0 || in.getChecksum().getValue() != entry.getCrc())
            throw new NpyReader.Malformed("it fails its checksum");
    }

    static String nameOf(String fileName) {
        return fileName.endsWith(NPY) ? fileName.substring(0, fileName.length() - NPY.length()) : fileName;
    }

    /**
     * Writes a .npy if the file's name ends so, and else a .npz. The file is replaced all at once or not at all. NumPy
     * has no {@code bfloat16}, which is written as {@code float32}, and drops zero bytes at the end of a string.
     *
     * @throws TenonException if the file cannot be written, or is a .npy and there is not exactly one array
     */
    public static void write(Path file, Map<String, NdArray> arrays) {
        boolean single = file.toString().endsWith(NPY);
        if (single && arrays.size() != 1) {
            throw new TenonException(
                    "cannot-write",
                    "cannot write " + Texts.quote(file.toString()),
                    "a .npy holds one array, and there are " + arrays.size() + ": " + Texts.quoteSome(arrays.keySet()),
                    "name a .npz file");
        }
        OutputFile.at(file).write(channel -> {
            try (var _ = Progress.of("writing arrays");
                    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel))) {
                if (single) NpyWriter.write(arrays.values().iterator().next().tensor(), out);
                else NpyWriter.writeArchive(arrays, out);
            }
        });
    }
}
