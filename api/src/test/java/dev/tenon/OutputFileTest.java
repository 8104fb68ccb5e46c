package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputFileTest {
    private static final Path NO_MODEL = Path.of("absent");

    @TempDir
    Path folder;

    private interface Step {
        void run() throws IOException;
    }

    /** Writes "new", then takes a step while the file is still open. */
    private record Writing(Step then) implements Content {
        @Override
        public long size() {
            return 3;
        }

        @Override
        public void writeTo(WritableByteChannel channel) throws IOException {
            channel.write(ByteBuffer.wrap("new".getBytes(StandardCharsets.UTF_8)));
            then.run();
        }
    }

    private static void write(Path file, Step then) {
        OutputFile.at(file, NO_MODEL).write(new Writing(then));
    }

    private Path oldFile() throws IOException {
        return Files.writeString(folder.resolve("model.tflite"), "old and longer");
    }

    private void assertOnlyOldFileIsLeft() {
        assertThat(folder.toFile().list()).containsExactly("model.tflite");
        assertThat(folder.resolve("model.tflite")).hasContent("old and longer");
    }

    @Test
    void replacesTheOldFileOnlyAtTheEnd() throws IOException {
        Path file = oldFile();
        write(file, () -> assertThat(file).hasContent("old and longer"));
        assertThat(file).hasContent("new");
        assertThat(folder.toFile().list()).containsExactly("model.tflite");
    }

    @Test
    void oldFileSurvivesAFullDisk() throws IOException {
        Path file = oldFile();
        assertThatThrownBy(() -> write(file, () -> {
                    throw new IOException("No space left on device");
                }))
                .hasMessageContainingAll("error[cannot-write]", "model.tflite", "No space left");
        assertOnlyOldFileIsLeft();
    }

    @Test
    void oldFileSurvivesAnError() throws IOException {
        Path file = oldFile();
        assertThatThrownBy(() -> write(file, () -> {
                    throw new OutOfMemoryError();
                }))
                .isInstanceOf(OutOfMemoryError.class);
        assertOnlyOldFileIsLeft();
    }

    @Test
    void oldFileSurvivesAnInterrupt() throws IOException {
        Path file = oldFile();
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> write(file, () -> {})).hasMessageContaining("interrupted");
        } finally {
            Thread.interrupted();
        }
        assertOnlyOldFileIsLeft();
    }

    /** Stops its JVM in the middle of a write, as Ctrl-C would. */
    static final class Stopped {
        public static void main(String[] args) {
            write(Path.of(args[0]), () -> System.exit(130));
        }
    }

    @Test
    void aStoppedJvmLeavesNoTemporaryFile() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classpath = System.getProperty("java.class.path");
        Process jvm = new ProcessBuilder(
                        java,
                        "-cp",
                        classpath,
                        Stopped.class.getName(),
                        oldFile().toString())
                .start();
        assertThat(jvm.waitFor()).isEqualTo(130);
        assertOnlyOldFileIsLeft();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void keepsALinkAndThePermissionsOfItsFile() throws IOException {
        Path file = Files.setPosixFilePermissions(oldFile(), PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("latest"), file.getFileName());
        write(link, () -> {});
        assertThat(link).isSymbolicLink();
        assertThat(file).hasContent("new");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void refusesALinkToItself() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
        assertThatThrownBy(() -> OutputFile.at(link, NO_MODEL)).hasMessageContaining("circle");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void writesIntoAPipeRatherThanReplacingIt() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        try (FileChannel reader = FileChannel.open(pipe, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            write(pipe, () -> {});
            assertThat(Files.isRegularFile(pipe)).isFalse();
            assertThat(reader.read(ByteBuffer.allocate(8))).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "m, m/saved_model.pb",
        "m, m/variables/../variables/variables.index",
        "m, m/assets/deep/words.txt",
        "m/saved_model.pb, m/variables/variables.index",
        "., m/saved_model.pb",
        "m/graph.pb, m/./graph.pb"
    })
    void refusesEveryFileOfTheModel(String model, String output) throws IOException {
        Files.createDirectories(folder.resolve(output).normalize().getParent());
        Files.writeString(folder.resolve("m/saved_model.pb"), "model");
        Files.writeString(folder.resolve(output), "model");
        assertThatThrownBy(() -> OutputFile.at(folder.resolve(output), folder.resolve(model)))
                .hasMessageFindingMatch("part of a TensorFlow model|the model that is being read");
    }

    @Test
    void replacesAnEarlierResultInTheModelsFolder() throws IOException {
        Files.writeString(folder.resolve("saved_model.pb"), "model");
        Path file = oldFile();
        OutputFile.at(file, folder).write(new Writing(() -> {}));
        assertThat(file).hasContent("new");
    }
}
