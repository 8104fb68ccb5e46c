package dev.tenon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipEncodingHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ModelArchiveTest {
    private static final Path EXAMPLES = Path.of("../examples"), CLASSIFIER = EXAMPLES.resolve("classifier");
    private static final byte[] TEXT = "cat\ndog\n".getBytes(UTF_8);
    /** No ending, since the content decides. */
    private static final String NAME = "download-of-ModelArchiveTest";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"ZIP, ''", "ZIP, my model\\", "TAR, module/", "GZIPPED_TAR, ./", "GZIPPED_TAR, ./model/3/"})
    void aSavedModelGivesTheSameBytesAsItsFolder(ArchiveKind kind, String prefix) throws IOException {
        Map<String, byte[]> files = savedModel(prefix);
        files.put("__MACOSX/x/._saved_model.pb", TEXT);
        files.put("._model.tflite", TEXT);
        files.put("README.md", TEXT);
        Model model = Tenon.load(save(pack(kind, files)));
        System.gc(); // The unpacked files must outlast it.
        assertThat(converted(model)).isEqualTo(converted(Tenon.load(CLASSIFIER)));
    }

    @Test
    void theHighestVersionCounts() throws IOException {
        Map<String, byte[]> files = savedModel("m/10/");
        files.put("m/9/saved_model.pb", TEXT);
        assertThat(converted(Tenon.load(save(pack(ArchiveKind.ZIP, files)))))
                .isEqualTo(converted(Tenon.load(CLASSIFIER)));
    }

    @ParameterizedTest
    @CsvSource({"ZIP, classifier.keras", "GZIPPED_TAR, classifier.keras", "TAR, encoder.h5"})
    void aKerasFileIsFound(ArchiveKind kind, String name) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>(Map.of(name, Files.readAllBytes(EXAMPLES.resolve(name))));
        files.put("best.weights.h5", TEXT);
        assertThat(converted(Tenon.load(save(pack(kind, files)))))
                .isEqualTo(converted(Tenon.load(EXAMPLES.resolve(name))));
    }

    @Test
    void aTfliteFileWithPackedLabelsIsNoArchive() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(converted(Tenon.load(CLASSIFIER)));
        bytes.write(pack(ArchiveKind.ZIP, Map.of("labels.txt", TEXT)));
        assertThat(Tenon.load(save(bytes.toByteArray())).inspect().format()).isEqualTo("tflite");
        Map<String, byte[]> files = new LinkedHashMap<>(Map.of("metadata.json", TEXT));
        files.putAll(Map.of("1.tflite", bytes.toByteArray(), "labels.pbtxt", TEXT));
        assertThat(Tenon.load(save(pack(ArchiveKind.ZIP, files))).inspect().format())
                .isEqualTo("tflite");
    }

    @ParameterizedTest
    @CsvSource({"ZIP, '', '{\"licence\": \"MIT\"}'", "ZIP, hub/, '[1]'", "TAR, hub/, not JSON"})
    void aHubsOwnJsonFilesAreNotKeras(ArchiveKind kind, String prefix, String metadata) throws IOException {
        Map<String, byte[]> files = Map.of(
                prefix + "config.json", "{\"labels\": 10}".getBytes(UTF_8),
                prefix + "metadata.json", metadata.getBytes(UTF_8),
                prefix + "model.tflite", converted(Tenon.load(CLASSIFIER)));
        assertThat(Tenon.load(save(pack(kind, files))).inspect().format()).isEqualTo("tflite");
    }

    @Test
    void aKerasArchiveWithoutWeightsIsStillKeras() throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        try (FileSystem zip = FileSystems.newFileSystem(EXAMPLES.resolve("classifier.keras"))) {
            for (String name : List.of("config.json", "metadata.json"))
                files.put(name, Files.readAllBytes(zip.getPath(name)));
        }
        assertRefused(pack(ArchiveKind.ZIP, files), "missing-file", "model.weights.h5");
    }

    @Test
    void zerosMayComeBeforeAZip() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(new byte[2]);
        bytes.write(pack(ArchiveKind.ZIP, Map.of("detector.tflite", converted(Tenon.load(CLASSIFIER)))));
        assertThat(Tenon.load(save(bytes.toByteArray())).inspect().format()).isEqualTo("tflite");
    }

    @Test
    void otherPackingsAreNamed() throws IOException {
        for (String start : List.of("425a6839314159265359", "fd377a585a00", "28b52ffd", "377abcaf271c", "526172211a07"))
            assertRefused(HexFormat.of().parseHex(start), "unknown-format", "packed with", "unpack it");
    }

    @Test
    void thereMustBeOneModel() throws IOException {
        Map<String, byte[]> files = savedModel("m/");
        files.put("frozen.pb", TEXT);
        assertRefused(pack(ArchiveKind.TAR, files), "unknown-format", "2 models", "\"frozen.pb\"", "\"m\"");
        assertRefused(pack(ArchiveKind.ZIP, Map.of("a.txt", TEXT, "b.txt", TEXT)), "unknown-format", "a.txt");
        assertRefused(pack(ArchiveKind.ZIP, Map.of()), "unknown-format", "it has no files");
        byte[] inner = pack(ArchiveKind.ZIP, savedModel(""));
        assertRefused(pack(ArchiveKind.TAR, Map.of("inner.zip", inner)), "unknown-format", "a zip archive");
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsWrittenOutsideTheRoot(ArchiveKind kind) throws IOException {
        Path outside = folder.resolve("outside.pb");
        for (String name : List.of("../x.pb", "a/../../x.pb", "..\\x.pb", "C:/x.pb", outside.toString()))
            assertRefused(pack(kind, Map.of(name, TEXT)), "unknown-format", "outside the archive's root");
        assertThat(outside).doesNotExist();
        assertRefused(pack(kind, Map.of("link", TEXT)), "unknown-format", "is a link");
        assertRefused(pack(kind, Map.of("a.pb", TEXT, "./a.pb", TEXT)), "unknown-format", "another entry");
    }

    @ParameterizedTest
    @EnumSource
    void aTruncatedArchiveIsOneError(ArchiveKind kind) throws IOException {
        byte[] whole = pack(kind, savedModel(""));
        for (int length : new int[] {300, 512, whole.length / 2, whole.length - (kind == ArchiveKind.TAR ? 1024 : 3)})
            assertRefused(Arrays.copyOf(whole, length), "corrupt-file", NAME + " is not a whole archive");
    }

    @ParameterizedTest
    @EnumSource(names = {"ZIP", "GZIPPED_TAR"})
    void aChangedByteIsFound(ArchiveKind kind) throws IOException {
        byte[] bytes = pack(kind, Map.of("m.h5", Files.readAllBytes(EXAMPLES.resolve("encoder.h5"))));
        bytes[bytes.length / 2] ^= 1;
        assertRefused(bytes, "corrupt-file", "not a whole archive");
    }

    @Test
    void limitsAreKept() throws IOException {
        Map<String, byte[]> many = new LinkedHashMap<>();
        for (int i = 0; i <= 10_000; i++) many.put("f" + i, new byte[0]);
        assertRefused(pack(ArchiveKind.ZIP, many), "too-large", "10000 entries");
        assertRefused(pack(ArchiveKind.TAR, Map.of("a/".repeat(32) + "m.pb", TEXT)), "too-large", "32 parts");
        assertRefused(pack(ArchiveKind.GZIPPED_TAR, Map.of("long name", new byte[300_000])), "too-large", "256 KiB");
        assertRefused(headerOf(257L << 20), "too-large", "100 times");
        assertRefused(headerOf(33L << 30), "too-large", "32 GiB");
    }

    @Test
    void theFilesGoWithTheModel() throws IOException, InterruptedException {
        Model model = Tenon.load(Files.write(folder.resolve(NAME + 2), pack(ArchiveKind.TAR, savedModel(""))));
        try {
            assertThat(unpacked(NAME + 2)).hasSize(1);
        } finally {
            Reference.reachabilityFence(model);
        }
        model = null;
        for (int i = 0; i < 500 && !unpacked(NAME + 2).isEmpty(); i++) {
            System.gc();
            Thread.sleep(10);
        }
        assertThat(unpacked(NAME + 2)).isEmpty();
    }

    private void assertRefused(byte[] archive, String code, String... words) throws IOException {
        Path file = save(archive);
        List<Path> before = unpacked(NAME);
        assertThatThrownBy(() -> Tenon.load(file))
                .isInstanceOfSatisfying(
                        TenonException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code))
                .hasMessageContainingAll(words);
        assertThat(unpacked(NAME)).isSubsetOf(before);
    }

    private static List<Path> unpacked(String name) throws IOException {
        try (Stream<Path> all = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return all.filter(each -> each.toString().contains("tenon-unpacked-") && Files.exists(each.resolve(name)))
                    .toList();
        }
    }

    private Path save(byte[] bytes) throws IOException {
        return Files.write(Files.createTempDirectory(folder, "").resolve(NAME), bytes);
    }

    private static byte[] converted(Model model) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        model.convert().write(bytes);
        return bytes.toByteArray();
    }

    private static Map<String, byte[]> savedModel(String prefix) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        try (Stream<Path> all = Files.walk(CLASSIFIER)) {
            for (Path file : all.filter(Files::isRegularFile).sorted().toList())
                files.put(prefix + CLASSIFIER.relativize(file), Files.readAllBytes(file));
        }
        return files;
    }

    private static byte[] headerOf(long size) {
        TarArchiveEntry entry = new TarArchiveEntry("m.pb");
        entry.setSize(size);
        byte[] header = new byte[512];
        assertThatCode(() -> entry.writeEntryHeader(header, ZipEncodingHelper.getZipEncoding(UTF_8), true))
                .doesNotThrowAnyException();
        return header;
    }

    /** An entry named "link" or "long name" is one. A zip is not compressed, so that what is inside shows in its first bytes. */
    private static byte[] pack(ArchiveKind kind, Map<String, byte[]> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        if (kind == ArchiveKind.ZIP) zip(files, bytes);
        else tar(files, kind == ArchiveKind.TAR ? bytes : new GZIPOutputStream(bytes));
        return bytes.toByteArray();
    }

    private static void zip(Map<String, byte[]> files, OutputStream out) throws IOException {
        try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(out)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                ZipArchiveEntry entry = new ZipArchiveEntry(file.getKey());
                if (file.getKey().equals("link")) entry.setUnixMode(UnixStat.LINK_FLAG);
                zip.putArchiveEntry(entry);
                zip.write(file.getValue());
                zip.closeArchiveEntry();
            }
        }
    }

    private static void tar(Map<String, byte[]> files, OutputStream out) throws IOException {
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(out)) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                byte type = switch (file.getKey()) {
                    case "link" -> TarConstants.LF_SYMLINK;
                    case "long name" -> TarConstants.LF_GNUTYPE_LONGNAME;
                    default -> TarConstants.LF_NORMAL;
                };
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey(), type, true);
                entry.setSize(file.getValue().length);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
    }
}
