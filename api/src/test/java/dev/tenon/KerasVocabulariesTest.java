package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where an IntegerLookup's vocabulary is found, and what can be wrong with it. KerasLayersTest checks the results. */
class KerasVocabulariesTest {
    private static final String TABULAR = "tabular.keras3.keras", NESTED = "nested.keras3.keras";
    private static final String FIRST = "assets/layers/integer_lookup/vocabulary.txt";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {NESTED, "nested.keras2.keras"})
    void anArchiveMayBeUnpackedOrZippedAgainUnderAFolder(String name) throws IOException {
        byte[] expected = converted(Tenon.load(fixture(name)));
        Path unpacked = unpacked(name), again = folder.resolve("again.zip");
        try (FileSystem zip = FileSystems.newFileSystem(again, Map.of("create", true))) {
            copy(unpacked, zip.getPath("my model"));
        }
        for (Path model : List.of(unpacked, unpacked.resolve("config.json"), again))
            assertThat(converted(Tenon.load(model))).isEqualTo(expected);
    }

    @Test
    void linesMayEndAsOnWindows() throws IOException {
        Path unpacked = unpacked(TABULAR), file = unpacked.resolve(FIRST);
        Files.writeString(file, Files.readString(file).replace("\n", "\r\n") + "\r\n\r\n");
        assertThat(converted(Tenon.load(unpacked))).isEqualTo(converted(Tenon.load(fixture(TABULAR))));
    }

    @Test
    void otherWeightsLeaveTheVocabulary() throws IOException {
        Path other = unpacked(TABULAR);
        Files.writeString(other.resolve(FIRST), "-1\n1\n2\n3\n4\n5\n6\n7");
        byte[] expected = converted(Tenon.load(fixture(TABULAR)));
        assertThat(converted(Tenon.load(other))).isNotEqualTo(expected);
        for (Path weights : List.of(other, other.resolve("model.weights.h5")))
            assertThat(converted(Tenon.load(fixture(TABULAR), weights))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "part.adapted.keras3.h5, vocabulary is not in the file",
        "part.file.keras2.keras, only the path of its vocabulary"
    })
    void aFileWithoutTheVocabularyIsRefused(String name, String why) {
        assertRefused("unsupported-layer", why, () -> Tenon.load(fixture(name)).convert());
    }

    @ParameterizedTest
    @CsvSource({
        "-1 7 seven, line 3 is not a 64-bit integer",
        "-1 9223372036854775808, line 2 is not a 64-bit integer",
        "-1 7 0, 'it has 3 tokens, and IntegerLookup layer \"ids\" has 8'",
        "'', it has 0 tokens"
    })
    void aDamagedVocabularyIsRefused(String tokens, String why) throws IOException {
        Path unpacked = unpacked(TABULAR);
        Files.writeString(unpacked.resolve(FIRST), tokens.replace(' ', '\n'));
        assertRefused("corrupt-file", why, () -> Tenon.load(unpacked));
    }

    @Test
    void noLayerGetsItsNeighboursVocabulary() throws IOException {
        Path unpacked = unpacked("modes.keras3.keras");
        Files.delete(unpacked.resolve(FIRST));
        assertRefused("corrupt-file", "one vocabulary for each", () -> Tenon.load(unpacked));
    }

    @Test
    void vocabulariesMayNotUnpackPastTheLimit() throws IOException {
        Path file = fixture(TABULAR);
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Files.write(zip.getPath(FIRST), new byte[(16 << 20) + 1]);
        }
        assertRefused("too-large", "16 MiB of vocabularies", () -> Tenon.load(file));
    }

    private Path fixture(String name) throws IOException {
        Path file = folder.resolve(name);
        return Files.exists(file) ? file : KerasFixtures.unpack("vocabularies/" + name, folder);
    }

    private Path unpacked(String name) throws IOException {
        Path unpacked = folder.resolve("unpacked");
        try (FileSystem zip = FileSystems.newFileSystem(fixture(name))) {
            copy(zip.getPath("/"), unpacked);
        }
        return unpacked;
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList())
                Files.copy(file, to.resolve(from.relativize(file).toString()));
        }
    }

    private byte[] converted(Model model) throws IOException {
        Path file = folder.resolve("model.tflite");
        model.convert().write(file);
        return Files.readAllBytes(file);
    }

    private static void assertRefused(String code, String words, ThrowingCallable action) {
        assertThatThrownBy(action)
                .isInstanceOf(TenonException.class)
                .hasMessageStartingWith("error[" + code + "]")
                .hasMessageContaining(words);
    }
}
