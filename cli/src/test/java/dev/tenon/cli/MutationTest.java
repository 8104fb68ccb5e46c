package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever the damage to a file, {@code tenon run} succeeds or gives one clear error. */
class MutationTest {
    private static final byte[] TELLING = {0, 1, 2, 0x7f, -128, -1, '9', ',', ')', '\''};

    @TempDir
    Path folder;

    private void assertSurvives(Path file, int tries, Path model, Path inputs) throws IOException {
        byte[] original = Files.readAllBytes(file);
        int refused = 0;
        for (int seed = 0; seed < tries; seed++) {
            Files.delete(file); // An earlier run may still have it mapped.
            Files.write(file, mutate(original, new Random(seed * 1_000_003L)));
            Run run = tenon("run", model, "--inputs", inputs);
            run.succeededOrRefused(seed);
            if (run.status() != 0) refused++;
        }
        assertThat(refused).isPositive();
    }

    private static byte[] mutate(byte[] original, Random random) {
        if (random.nextInt(10) == 0) return Arrays.copyOf(original, random.nextInt(original.length));
        byte[] bytes = original.clone();
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(bytes.length);
            bytes[at] = random.nextBoolean()
                    ? TELLING[random.nextInt(TELLING.length)]
                    : (byte) (bytes[at] ^ 1 << random.nextInt(8));
        }
        return bytes;
    }

    private Path smallInputs(String name) {
        NumpyFiles.write(folder.resolve(name), Map.of("x", NdArray.ofFloats(new float[8], 2, 4)));
        return folder.resolve(name);
    }

    @ParameterizedTest
    @CsvSource({"x.npy", "x.npz"})
    void arrays(String name) throws IOException {
        Path inputs = smallInputs(name);
        assertSurvives(inputs, 400, Models.save(Models.frozen("x"), folder), inputs);
    }

    @Test
    void compressedArrays() throws IOException {
        Path inputs = folder.resolve("compressed.npz");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(inputs))) {
            zip.putNextEntry(new ZipEntry("x.npy"));
            Files.copy(smallInputs("x.npy"), zip);
        }
        assertSurvives(inputs, 400, Models.save(Models.frozen("x"), folder), inputs);
    }

    @Test
    void aTfliteFile() throws IOException {
        Path model = folder.resolve("model.tflite");
        assertThat(tenon("convert", Models.save(Models.frozen("x"), folder), "-o", model)
                        .status())
                .isZero();
        assertSurvives(model, 400, model, smallInputs("x.npy"));
    }

    @ParameterizedTest
    @CsvSource({"saved_model.pb, 100", "variables/variables.index, 40", "variables/variables.data-00000-of-00001, 10"})
    void aSavedModel(String part, int tries) throws IOException {
        Path model = Models.copyOfClassifier(folder), inputs = folder.resolve("image.npy");
        NumpyFiles.write(inputs, Map.of("image", NdArray.ofFloats(new float[32 * 32 * 3], 1, 32, 32, 3)));
        assertSurvives(model.resolve(part), tries, model, inputs);
    }
}
