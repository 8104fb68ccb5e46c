package dev.tenon.keras.file;

import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Variables;
import dev.tenon.keras.config.Version;
import io.jhdf.HdfFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.ZipFile;

/** A model's configuration, and the weights that go with it. */
public record KerasFile(LayerSpec model, Version version, Weights weights) {
    /** The weights in a file. */
    public interface Weights {
        /** Fills every slot, or throws a {@link Diagnostic}. */
        void fill(Variables model);
    }

    /** Whether a path looks like Keras's. This loads none of the libraries that read it. */
    public static boolean isAt(Path path) {
        String name = path.toString().toLowerCase(Locale.ROOT);
        return name.endsWith(".keras") || name.endsWith(".h5") || name.endsWith(".hdf5");
    }

    public static KerasFile open(Path path) {
        try {
            if (!path.toString().endsWith(".keras")) {
                HdfFile file = new HdfFile(path);
                Json model = Json.parse(
                        ((String) file.getAttribute("model_config").getData()).getBytes(StandardCharsets.UTF_8));
                Version version = Version.parse(
                                (String) file.getAttribute("keras_version").getData())
                        .orElseThrow();
                return new KerasFile(new LayerSpec(model), version, new ListedWeights((io.jhdf.api.Group)
                        file.getByPath("model_weights")));
            }
            try (ZipFile zip = new ZipFile(path.toFile())) {
                Json model = Json.parse(bytes(zip, "config.json"));
                Version version = Version.parse(Json.parse(bytes(zip, "metadata.json"))
                                .get("keras_version")
                                .string())
                        .orElseThrow();
                return new KerasFile(
                        new LayerSpec(model),
                        version,
                        new TreeWeights(HdfFile.fromBytes(bytes(zip, "model.weights.h5"))));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] bytes(ZipFile zip, String name) throws IOException {
        return zip.getInputStream(zip.getEntry(name)).readAllBytes();
    }
}
