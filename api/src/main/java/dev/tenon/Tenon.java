package dev.tenon;

import dev.tenon.ir.support.Progress;
import dev.tenon.runtime.kernel.Machine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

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
     * Opens a SavedModel's folder, a frozen GraphDef in binary or text form, a Keras model (.keras or .h5),
     * StableHLO as text or bytecode, or a .tflite file. Any of them may be the one model in a .zip, .tar.gz or .tar
     * archive, which is unpacked to a temporary folder. The format is recognised from the content.
     *
     * <p>Weights are mapped rather than copied, so the files must not change while the model, or anything converted
     * from it, is in use.
     *
     * @throws TenonException if there is no model that Tenon reads at this path
     */
    public static Model load(Path path) {
        return load(List.of(path), () -> Source.open(path));
    }

    /**
     * Opens a Keras model whose weights are in a file of their own. Otherwise as {@link #load(Path)}.
     *
     * @param architecture the JSON of {@code to_json()}, or a whole Keras model, whose own weights are then not used
     * @param weights what {@code save_weights()} wrote: an .h5 or .weights.h5 file, or the .weights.json of shards
     * @throws TenonException if either cannot be read, or the weights do not fit the layers
     */
    public static Model load(Path architecture, Path weights) {
        return load(List.of(architecture, weights), () -> Source.open(architecture, weights));
    }

    private static Model load(List<Path> paths, Supplier<Source> opener) {
        try (var _ = Progress.of("reading the model")) {
            long start = System.nanoTime();
            Source source = opener.get();
            return new Model(paths, source, Duration.ofNanos(System.nanoTime() - start));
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
