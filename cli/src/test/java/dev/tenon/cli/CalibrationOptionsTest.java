package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Tenon;
import dev.tenon.TensorInfo;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CalibrationOptionsTest {
    @TempDir
    Path folder;

    private Run convert(String output, Object... options) {
        Stream<Object> start =
                Stream.of("convert", Models.CLASSIFIER, "--quantize", "int8", "-o", folder.resolve(output));
        return Run.tenon(Stream.concat(start, Stream.of(options)).toArray());
    }

    private Path photos(String name, int... seeds) throws IOException {
        Path photos = Files.createDirectory(folder.resolve(name));
        for (int seed : seeds) {
            BufferedImage image = new BufferedImage(32, 32, BufferedImage.TYPE_INT_RGB);
            image.setRGB(0, 0, 32, 32, new Random(seed).ints(32 * 32).toArray(), 0, 32);
            ImageIO.write(image, "png", photos.resolve(seed + ".png").toFile());
        }
        return photos;
    }

    @Test
    void meanAndStdDecideTheInputsScale() throws IOException {
        String data = "serving_default=" + photos("photos", 1, 2);
        convert("model.tflite", "--calibration", data, "--mean", "-10,0,0", "--std", "2", "--input-type", "uint8")
                .succeeded();
        TensorInfo input = Tenon.load(folder.resolve("model.tflite"))
                .inspect()
                .signatures()
                .getFirst()
                .inputs()
                .getFirst();
        assertThat(input.scale()).hasValue((float) (265.0 / 2 / 255));
    }

    @Test
    void theOrderOfShardsDoesNotChangeTheModel() throws IOException {
        Path first = folder.resolve("1.stats"), second = folder.resolve("2.stats");
        convert("1.tflite", "--calibration", photos("a", 1, 2), "--save-statistics", first)
                .succeeded();
        convert("2.tflite", "--calibration", photos("b", 3), "--save-statistics", second)
                .succeeded();
        convert("12.tflite", "--calibration", first, "--calibration", second).succeeded();
        convert("21.tflite", "--calibration", second, "--calibration", first).succeeded();
        assertThat(folder.resolve("12.tflite")).hasSameBinaryContentAs(folder.resolve("21.tflite"));
    }

    @Test
    void badOptionsAreRefusedAndWriteNothing() throws IOException {
        Path photos = photos("photos", 1), model = folder.resolve("m.tflite");
        convert("m.tflite", "--mean", "1").failed(2, "invalid-option", "--mean needs --calibration");
        convert("m.tflite", "--calibration", photos, "--std", "0").failed(2, "invalid-option", "no std may be 0");
        convert("m.tflite", "--calibration", photos, "--ranges", "kl").failed(2, "invalid-option", "min-max");
        convert("m.tflite", "--calibration", photos, "--ranges", "0.999").failed(2, "invalid-option", "above 50");
        convert("m.tflite", "--calibration", photos, "--save-statistics", model)
                .failed(2, "invalid-option", "same file");
        convert("photos/1.png", "--calibration", photos.resolve("1.png")).failed(2, "invalid-option", "would replace");
        convert("m.tflite", "--calibration", folder.resolve("none")).failed(1, "missing-file", "none");
        Files.writeString(photos.resolve("2.png"), "text");
        convert("m.tflite", "--calibration", photos).failed(1, "unknown-format", "2.png");
        assertThat(model).doesNotExist();
    }
}
