package dev.tenon.keras.file;

import dev.tenon.ir.Diagnostic;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Variables;
import dev.tenon.keras.config.Version;
import dev.tenon.tensorflow.io.MappedFiles;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A model's configuration, and the weights that go with it. */
public record KerasFile(LayerSpec model, Version version, Weights weights) {
    /** The weights in a file. */
    public interface Weights {
        /** Fills every slot, or throws a {@link Diagnostic}. */
        void fill(Variables model);
    }

    /** Whether a path holds something of Keras's. This loads none of the libraries that read it. */
    public static boolean isAt(Path path) {
        return switch (Container.of(path)) {
            case FOLDER -> Parts.areIn(path) && !Files.exists(path.resolve("saved_model.pb"));
            case ZIP -> isArchive(path);
            case HDF5, JSON -> true;
            case OTHER -> false;
        };
    }

    /** Whether a file belongs to an unpacked archive. */
    public static boolean isPart(Path file) {
        return (file.endsWith(Parts.CONFIG) || Parts.BESIDE_CONFIG.stream().anyMatch(file::endsWith))
                && Parts.areIn(folderOf(file));
    }

    /** An archive that has lost its directory is still known by its first entry, or by its name. */
    private static boolean isArchive(Path path) {
        try {
            Zip zip = zip(path);
            return Parts.folders(zip).stream().anyMatch(folder -> !zip.names().contains(folder + "saved_model.pb"))
                    || zip.names().containsAll(List.of(Parts.METADATA, Parts.WEIGHTS));
        } catch (Diagnostic _) {
            return Container.start(path).contains(Parts.METADATA)
                    || path.toString().toLowerCase(Locale.ROOT).endsWith(".keras");
        }
    }

    /** The {@code weights}, if given, stand in for any that the model has. */
    public static KerasFile open(Path path, @Nullable Path weights) {
        String file = path.toString();
        try {
            return switch (Container.of(path)) {
                case FOLDER -> archive(Parts.in(path), weights);
                case ZIP -> archive(Parts.in(file, zip(path)), weights);
                case HDF5 -> hdf5(Hdf5.open(file, MappedFiles.map(path)), weights);
                case JSON, OTHER -> architecture(path, weights);
            };
        } catch (Refusal e) {
            throw Errors.corrupt(file, String.valueOf(e.getMessage()));
        }
    }

    private static KerasFile archive(Parts parts, @Nullable Path weights) {
        LayerSpec model = Configs.model(parts.name(), parts.json(Parts.CONFIG));
        Version version = parts.reader().apply(Parts.METADATA) == null
                ? Configs.version(parts.name(), model)
                : Configs.version(
                        parts.name(),
                        parts.json(Parts.METADATA).get(Parts.KERAS_VERSION).string());
        return new KerasFile(
                Vocabularies.addTo(model, parts), version, weights == null ? parts.weights() : weightsAt(weights));
    }

    private static KerasFile hdf5(Hdf5 root, @Nullable Path weights) {
        String config = root.text("model_config");
        if (config == null) {
            if (holdsWeights(root)) throw Errors.weightsOnly(root.file());
            throw Errors.unsupported(
                    root.file(), "it is HDF5, but not a Keras model", "give a file that model.save() wrote");
        }
        Version version = Configs.version(root.file(), root.text("keras_version"));
        Json json = Configs.parse(
                "the model_config in " + root.file(), MemorySegment.ofArray(config.getBytes(StandardCharsets.UTF_8)));
        return new KerasFile(
                Configs.model(root.file(), json), version, weights == null ? weightsIn(root) : weightsAt(weights));
    }

    private static KerasFile architecture(Path path, @Nullable Path weights) {
        String file = path.toString();
        LayerSpec model = Configs.model(file, Configs.parse(file, MappedFiles.map(path)));
        if (path.endsWith(Parts.CONFIG) && Parts.areIn(folderOf(path)))
            return archive(Parts.in(folderOf(path)), weights);
        Version version = Configs.version(file, model);
        if (weights != null) return new KerasFile(model, version, weightsAt(weights));
        return new KerasFile(model, version, variables -> {
            if (Assignment.below(variables).isEmpty()) return;
            throw new Diagnostic(
                    "missing-file",
                    file + " holds a model, but no weights",
                    "to_json() leaves them out",
                    "add --weights FILE");
        });
    }

    /** The weights that {@code save_weights} wrote, or those of a whole model. */
    private static Weights weightsAt(Path path) {
        String file = path.toString();
        Container container = Container.of(path);
        if (container == Container.FOLDER) return Parts.in(path).weights();
        if (container == Container.ZIP) return Parts.in(file, zip(path)).weights();
        MemorySegment data = MappedFiles.map(path);
        if (container == Container.HDF5) return weightsIn(Hdf5.open(file, data));
        Json index = container == Container.JSON ? Configs.parse(file, data) : Json.none(file);
        if (index.has("weight_map")) return Parts.in(folderOf(path)).shards(index);
        throw noWeights(file);
    }

    private static Weights weightsIn(Hdf5 root) {
        if (!holdsWeights(root)) throw noWeights(root.file());
        Hdf5 group = Objects.requireNonNullElse(root.group("model_weights"), root);
        if (group == root && root.texts("layer_names") == null) return new TreeWeights(root.file(), List.of(root));
        String stated = group.text("keras_version");
        return new ListedWeights(
                group, Configs.version(root.file(), stated == null ? root.text("keras_version") : stated));
    }

    private static boolean holdsWeights(Hdf5 root) {
        return root.texts("layer_names") != null
                || root.children().stream().anyMatch(name -> name.matches("model_weights|vars|layers.*"));
    }

    private static Diagnostic noWeights(String file) {
        return Errors.unsupported(
                file,
                "it does not hold Keras weights",
                "give the .h5 or .weights.h5 file that model.save_weights() wrote");
    }

    private static Zip zip(Path path) {
        return new Zip(path.toString(), MappedFiles.map(path));
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNullElse(file.getParent(), Path.of("."));
    }
}
