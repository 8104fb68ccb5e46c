package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WeightsOptionTest {
    @TempDir
    Path folder;

    private Path json, weights;

    @BeforeEach
    void unpack() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(Path.of("../api/src/test/keras/files.zip"))) {
            json = Files.copy(zip.getPath("part.float32.json"), folder.resolve("model.json"));
            weights = Files.copy(zip.getPath("part.float16.weights.h5"), folder.resolve("model.weights.h5"));
        }
    }

    @Test
    void commandsTakeAnArchitectureWithItsWeights() {
        Path output = folder.resolve("model.tflite");
        assertThat(tenon("convert", json, "--weights", weights, "-o", output).status())
                .isZero();
        assertThat(tenon("verify", json, output, "--weights", weights).status()).isZero();
        assertThat(tenon("inspect", json, "--weights", weights).succeeded()).contains("keras");
        tenon("inspect", output, "--weights", weights).failed(2, "invalid-option", "not a Keras model");
    }

    @Test
    void theOutputDoesNotReplaceTheWeights() {
        tenon("convert", json, "--weights", weights, "-o", weights).failed(2, "invalid-option", "replace the weights");
    }
}
