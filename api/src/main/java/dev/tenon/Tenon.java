package dev.tenon;

import dev.tenon.runtime.Machine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;

/**
 * The way in.
 *
 * {@snippet :
 * Tenon.load(Path.of("saved_model")).convert().write(Path.of("model.tflite"));
 * }
 */
public final class Tenon {
    private Tenon() {}

    /**
     * Opens a SavedModel's folder, a frozen GraphDef in binary or text form, or a .tflite file. The format is
     * recognised from the content.
     *
     * <p>Weights are mapped rather than copied, so the files must not change while the model, or anything converted
     * from it, is in use.
     *
     * @throws TenonException if there is no model that Tenon reads at this path
     */
    public static Model load(Path path) {
        try {
            long start = System.nanoTime();
            Source source = Source.open(path);
            return new Model(path, source, Duration.ofNanos(System.nanoTime() - start));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Returns whether models run on the Vector API, which takes {@code --add-modules jdk.incubator.vector}. Without it
     * they give the same results within rounding, but more slowly.
     */
    public static boolean usesVectorApi() {
        return Machine.VECTORS;
    }

    /** Returns the version of this library, such as {@code 0.1.0}. */
    public static String version() {
        try (InputStream text = Objects.requireNonNull(Tenon.class.getResourceAsStream("version.txt"))) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
