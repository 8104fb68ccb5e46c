package dev.tenon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a Keras model is stored, and what can be wrong with them. */
class KerasFilesTest {
    private static final String ARCHIVE = "plain.keras3.keras";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"plain.keras3.keras, model.h5", "plain.keras2.h5, model.keras", "plain.keras2.keras, MODEL"})
    void theNameDoesNotMatter(String fixture, String name) throws IOException {
        assertComputes(fixture, Tenon.load(Files.move(fixture(fixture), folder.resolve(name))));
    }

    @Test
    void anArchiveMayBeUnpackedOrZippedAgainUnderAFolder() throws IOException {
        Path unpacked = unpacked();
        assertComputes(ARCHIVE, Tenon.load(unpacked));
        assertComputes(ARCHIVE, Tenon.load(unpacked.resolve("config.json")));
        assertComputes(ARCHIVE, Tenon.load(zipped(unpacked, "my model/")));
    }

    @ParameterizedTest
    @CsvSource({
        "frozen.keras2.h5, part.keras2.json, part.keras2.h5",
        "frozen.keras2.h5, part.keras2.json, frozen.keras2.h5",
        "frozen.keras2.h5, part.keras2.json, frozen.keras2.keras",
        "shared.keras3.keras, part.keras3.json, part.keras3.weights.h5",
        "shared.keras3.keras, part.keras3.json, part.keras3.weights.json"
    })
    void anArchitectureTakesWeights(String whole, String architecture, String weights) throws IOException {
        try (ZipFile zip = new ZipFile("src/test/keras/files.zip")) {
            for (ZipEntry shard : zip.stream().toList())
                if (shard.getName().contains("_0000")) fixture(shard.getName());
        }
        assertComputes(whole, Tenon.load(fixture(architecture), fixture(weights)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void anArchitectureMayStartWithAByteOrderMark(String charset) throws IOException {
        Path json = fixture("part.keras2.json");
        Files.writeString(json, "\uFEFF\r\n" + Files.readString(json), Charset.forName(charset));
        assertComputes("frozen.keras2.h5", Tenon.load(json, fixture("part.keras2.h5")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"float16", "bfloat16"})
    void halfPrecisionWeightsAreWidened(String dtype) throws IOException {
        Model model = Tenon.load(fixture("part.float32.json"), fixture("part." + dtype + ".weights.h5"));
        Tensor ones = Tensor.ofFloats(Shape.of(1, 4), 1, 1, 1, 1);
        assertThat(run(model, ones).getFirst().floats()).containsExactly(1.5f - 2 + 0.25f + 8);
    }

    @ParameterizedTest
    @CsvSource({
        "part.keras2.h5, unknown-format, 'holds weights, but no model'",
        "part.keras3.weights.h5, unknown-format, 'holds weights, but no model'",
        "part.keras3.weights.json, unknown-format, 'holds weights, but no model'",
        "part.keras3.json, missing-file, add --weights",
        "part.keras1.h5, unknown-format, Keras 1",
        "part.link.h5, unknown-format, is an HDF5 link"
    })
    void whatIsNoWholeModelIsNamed(String name, String code, String words) {
        assertRefused(code, words, () -> Tenon.load(fixture(name)));
    }

    @Test
    void everyWeightMustFitAndBeUsed() {
        assertRefused(
                "invalid-model",
                "Dense layer \"first\"\n    why: its kernel has the shape",
                () -> Tenon.load(withConfig(
                        json -> json.replace("\"units\": 4", "\"units\": 5").replace("[null, 4]", "[null, 5]"))));
        assertRefused(
                "invalid-model",
                "it has 1 weight, and the file has 2",
                () -> Tenon.load(withConfig(json -> json.replace("\"use_bias\": true", "\"use_bias\": false"))));
        assertRefused(
                "invalid-model",
                "it has 1 Dense layer with weights, and the file has 2",
                () -> Tenon.load(fixture("part.float32.json"), fixture(ARCHIVE)));
        assertRefused(
                "invalid-model",
                "it has 1 layer with weights, and the file has 2",
                () -> Tenon.load(fixture("part.float32.json"), fixture("plain.keras2.h5")));
    }

    @ParameterizedTest
    @ValueSource(strings = {ARCHIVE, "plain.keras2.h5"})
    void aCutDownloadIsNoticed(String name) throws IOException {
        Path file = fixture(name);
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length - 30));
        assertRefused("corrupt-file", "is missing", () -> Tenon.load(file));
    }

    @Test
    void theanoIsRefusedOnlyWhereItDiffers() throws IOException {
        assertComputes("plain.keras2.h5", Tenon.load(onTheano(fixture("plain.keras2.h5"))));
        Path withKernels = Files.copy(Path.of("../examples/encoder.h5"), folder.resolve("encoder.h5"));
        assertRefused("unknown-format", "Theano", () -> Tenon.load(onTheano(withKernels)));
    }

    private static Path onTheano(Path file) throws IOException {
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        return Files.writeString(file, bytes.replace("tensorflow\0", "theano\0\0\0\0\0"), StandardCharsets.ISO_8859_1);
    }

    @Test
    void aChangedByteFailsTheChecksum() throws IOException {
        Path file = fixture(ARCHIVE);
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length - 1000] ^= 1;
        assertRefused("corrupt-file", "checksum", () -> Tenon.load(Files.write(file, bytes)));
    }

    @Test
    void anArchiveMayNotUnpackPastTheLimit() throws IOException {
        Path file = zipped(unpacked(), "");
        byte[] bytes = Files.readAllBytes(file);
        // The entry's extra field is made to say that it holds 1 TiB.
        int name = new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("model.weights.h5");
        ByteBuffer listed = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        listed.putInt(name - 22, -1).putShort(name + 16, (short) 1).putLong(name + 20, 1L << 40);
        assertRefused("too-large", "more than 8 GiB", () -> Tenon.load(Files.write(file, bytes)));
    }

    @Test
    void aShardMustBeBesideItsIndex() throws IOException {
        Path index = Files.writeString(folder.resolve("index.json"), "{\"weight_map\": {\"/vars\": \"../a.h5\"}}");
        assertRefused("corrupt-file", "not beside", () -> Tenon.load(fixture("part.keras3.json"), index));
    }

    @Test
    void theOutputDoesNotReplaceWeights() throws IOException {
        Path weights = fixture("part.keras2.h5"), unpacked = unpacked();
        ConvertedModel model = Tenon.load(fixture("part.keras2.json"), weights).convert();
        assertRefused("cannot-write", "being read", () -> model.write(weights));
        assertRefused("cannot-write", "Keras model", () -> model.write(unpacked.resolve("model.weights.h5")));
    }

    @ParameterizedTest
    @ValueSource(strings = {ARCHIVE, "frozen.keras2.h5", "gzip.plain.keras2.h5", "model.weights.h5", "config.json"})
    void damageIsRefusedOrHarmless(String name) throws IOException {
        Path model = name.contains("keras") ? fixture(name) : unpacked();
        Path file = Files.isDirectory(model) ? model.resolve(name) : model;
        byte[] sound = Files.readAllBytes(file);
        int refused = 0;
        for (int seed = 0; seed < Integer.getInteger("mutations", 60); seed++) {
            Random random = new Random(seed);
            byte[] bytes = sound.clone();
            int at = random.nextInt(bytes.length);
            while (bytes[at] == 0) at = random.nextInt(bytes.length); // most of an HDF5 file is padding
            bytes[at] = random.nextBoolean() ? (byte) random.nextInt() : sound[random.nextInt(sound.length)];
            Files.delete(file); // it may still be mapped
            Files.write(file, bytes);
            try {
                Tenon.load(model).convert().write(folder.resolve("model.tflite"));
            } catch (TenonException e) {
                assertThat(e)
                        .as("seed %d", seed)
                        .hasMessageContaining("fix: ")
                        .hasMessageNotContaining("internal-error");
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    private Path fixture(String name) throws IOException {
        Path file = folder.resolve(name);
        return Files.exists(file) ? file : KerasFixtures.unpack("files/" + name, folder);
    }

    private Path unpacked() throws IOException {
        Path unpacked = Files.createTempDirectory(folder, "model");
        try (FileSystem zip = FileSystems.newFileSystem(fixture(ARCHIVE));
                Stream<Path> parts = Files.list(zip.getPath(""))) {
            for (Path part : parts.toList()) Files.copy(part, unpacked.resolve(part.toString()));
        }
        return unpacked;
    }

    private Path withConfig(UnaryOperator<String> edit) throws IOException {
        Path unpacked = unpacked(), config = unpacked.resolve("config.json");
        Files.writeString(config, edit.apply(Files.readString(config)));
        return unpacked;
    }

    /** Each entry gets an extra field of eight bytes that means nothing. */
    private Path zipped(Path unpacked, String prefix) throws IOException {
        Path file = folder.resolve("again.zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file), UTF_8);
                Stream<Path> parts = Files.list(unpacked)) {
            for (Path part : parts.toList()) {
                ZipEntry entry = new ZipEntry(prefix + part.getFileName());
                entry.setExtra(Arrays.copyOf(new byte[] {99, 99, 8}, 12));
                zip.putNextEntry(entry);
                Files.copy(part, zip);
            }
        }
        return file;
    }

    private void assertComputes(String fixture, Model model) throws IOException {
        Map<String, NdArray> arrays = NumpyFiles.read(fixture(fixture + ".npz"));
        Tensors.assertClose(
                List.of(arrays.get("0.out.0").tensor()),
                run(model, arrays.get("0.in.0").tensor()));
    }

    private List<Tensor> run(Model model, Tensor input) {
        Path file = folder.resolve("model.tflite");
        model.convert().write(file);
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            return interpreter.run(List.of(input));
        }
    }

    private static void assertRefused(String code, String words, ThrowingCallable action) {
        assertThatThrownBy(action)
                .isInstanceOf(TenonException.class)
                .hasMessageStartingWith("error[" + code + "]")
                .hasMessageContaining(words);
    }
}
