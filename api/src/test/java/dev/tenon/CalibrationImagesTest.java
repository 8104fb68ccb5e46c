package dev.tenon;

import static dev.tenon.CalibrationTest.assertRefused;
import static dev.tenon.CalibrationTest.samples;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CalibrationImagesTest {
    @TempDir
    Path folder;

    private static byte[] encode(String format, int type, int width, int height, int... samples) throws IOException {
        BufferedImage image = new BufferedImage(width, height, type);
        image.getRaster().setPixels(0, 0, width, height, samples);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThat(ImageIO.write(image, format, out)).isTrue();
        return out.toByteArray();
    }

    private Calibration png(int type, int width, int height, int... samples) throws IOException {
        return Calibration.of(Files.write(folder.resolve("image.png"), encode("png", type, width, height, samples)));
    }

    private static float[] pixels(Calibration image, String shape) {
        return samples(image, "f x:" + shape).getFirst().inputs().getFirst().floats();
    }

    @Test
    void channelsGoWhereTheInputHasThem() throws IOException {
        Calibration image = png(BufferedImage.TYPE_INT_ARGB, 2, 1, 10, 20, 30, 255, 40, 50, 60, 7);
        assertThat(pixels(image, "1x1x2x3")).containsExactly(10, 20, 30, 40, 50, 60);
        assertThat(pixels(image, "?x?x?x?")).containsExactly(10, 20, 30, 40, 50, 60);
        assertThat(pixels(image, "1x2x4")).containsExactly(10, 20, 30, 255, 40, 50, 60, 7);
        assertThat(pixels(image, "1x3x1x2")).containsExactly(10, 40, 20, 50, 30, 60);
        assertThat(pixels(image, "?x1x2")).containsExactly(new float[] {18.15f, 48.15f}, within(1e-4f));
        assertThat(pixels(image.and(image), "2x1x2x3")).containsExactly(10, 20, 30, 40, 50, 60, 10, 20, 30, 40, 50, 60);
        assertThat(pixels(image.withNormalization(List.of(10.0, 20.0, 0.0), List.of(10.0)), "1x1x2x3"))
                .containsExactly(0, 0, 3, 3, 3, 6);
    }

    @Test
    void greyImagesKeepTheirStoredValues() throws IOException {
        assertThat(pixels(png(BufferedImage.TYPE_BYTE_GRAY, 1, 1, 100), "1x1x1x4"))
                .containsExactly(100, 100, 100, 255);
        assertThat(pixels(png(BufferedImage.TYPE_USHORT_GRAY, 1, 1, 257 * 100), "1x1x1x1"))
                .containsExactly(100);
        assertThat(pixels(png(BufferedImage.TYPE_BYTE_BINARY, 2, 1, 0, 1), "1x1x2x1"))
                .containsExactly(0, 255);
    }

    @Test
    void resizingWeighsByATriangle() throws IOException {
        assertThat(pixels(png(BufferedImage.TYPE_BYTE_GRAY, 2, 1, 0, 100), "1x1x4x1"))
                .containsExactly(0, 25, 75, 100);
        assertThat(pixels(png(BufferedImage.TYPE_BYTE_GRAY, 1, 4, 0, 70, 140, 210), "1x2x1x1"))
                .containsExactly(50, 160);
    }

    @ParameterizedTest
    @CsvSource({"1, 0123", "2, 1032", "3, 3210", "4, 2301", "5, 0213", "6, 2031", "7, 3120", "8, 1302"})
    void aPhotoIsTurnedAsItsExifSays(int orientation, String quarters) throws IOException {
        int[] stored = IntStream.range(0, 32 * 16)
                .map(i -> 80 * (i / 256 * 2 + i % 32 / 16))
                .toArray();
        byte[] jpeg = encode("jpeg", BufferedImage.TYPE_BYTE_GRAY, 32, 16, stored);
        byte[] exif = HexFormat.of()
                .parseHex("ffe10022457869660000" + "49492a00080000000100" + "12010300010000000" + orientation
                        + "00000000000000");
        byte[] photo = ByteBuffer.allocate(jpeg.length + exif.length)
                .put(jpeg, 0, 2)
                .put(exif)
                .put(jpeg, 2, jpeg.length - 2)
                .array();
        float[] x = pixels(Calibration.of(Files.write(folder.resolve("photo.jpg"), photo)), "1x?x?x1");
        int width = orientation >= 5 ? 16 : 32;
        assertThat(IntStream.of(0, width - 1, x.length - width, x.length - 1)
                        .mapToObj(i -> "" + Math.round(x[i] / 80))
                        .collect(Collectors.joining()))
                .isEqualTo(quarters);
    }

    @Test
    void aFolderIsReadInOrderWithoutItsStrayFiles() throws IOException {
        Path cats = Files.createDirectory(folder.resolve("cats"));
        Files.write(cats.resolve("10.PNG"), encode("png", BufferedImage.TYPE_BYTE_GRAY, 1, 1, 10));
        Files.write(cats.resolve("9.JPG"), encode("png", BufferedImage.TYPE_BYTE_GRAY, 1, 1, 9));
        for (String stray : List.of("._9.JPG", "Thumbs.db", "labels.csv"))
            Files.writeString(cats.resolve(stray), "stray");
        assertThat(pixels(Calibration.of(folder), "2x1x1x1")).containsExactly(9, 10);
    }

    @Test
    void damagedImagesAreNamed() throws IOException {
        int[] noise = new Random(1).ints(64 * 64, 0, 256).toArray();
        for (String format : List.of("jpeg", "png", "bmp")) {
            byte[] bytes = encode(format, BufferedImage.TYPE_BYTE_GRAY, 64, 64, noise);
            Path cut = Files.write(folder.resolve("cut." + format), Arrays.copyOf(bytes, bytes.length / 2));
            assertRefused(Calibration.of(cut), "f x:1x64x64x3", "corrupt-file", "cut." + format);
        }
        Path page = Files.writeString(folder.resolve("page.jpg"), "<html>Not found</html>");
        assertRefused(Calibration.of(page), "f x:1x8x8x3", "unknown-format", "page.jpg");
    }

    @Test
    void modelsAndOptionsThatDoNotFitImagesAreRefused() throws IOException {
        Calibration image = png(BufferedImage.TYPE_BYTE_GRAY, 1, 1, 0);
        assertRefused(image, "f x:1x10", "invalid-input", "it takes x: float32 1x10");
        assertRefused(
                image.withNormalization(List.of(1.0, 2.0), List.of(1.0)),
                "f x:1x8x8x3",
                "invalid-option",
                "it has 3 channels");
    }
}
