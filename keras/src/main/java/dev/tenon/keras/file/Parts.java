package dev.tenon.keras.file;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.support.Texts;
import dev.tenon.keras.config.Json;
import dev.tenon.tensorflow.io.MappedFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a .keras archive, zipped or not.
 *
 * @param name what messages call the whole
 * @param assets lists the files below {@link #ASSETS}, with their sizes
 */
record Parts(String name, Function<String, @Nullable MemorySegment> reader, Supplier<Map<String, Long>> assets) {
    static final String CONFIG = "config.json", METADATA = "metadata.json", ASSETS = "assets";
    static final String WEIGHTS = "model.weights.h5", SHARD_INDEX = "model.weights.json", NUMPY = "model.weights.npz";

    static final String KERAS_VERSION = "keras_version";
    static final List<String> BESIDE_CONFIG = List.of(METADATA, WEIGHTS, SHARD_INDEX);

    static boolean areIn(Path folder) {
        return in(folder).areKeras(name -> Files.exists(folder.resolve(name)));
    }

    /** Model hubs put a config.json and a metadata.json beside any model, so without weights the metadata decides. */
    private boolean areKeras(Predicate<String> exists) {
        if (!exists.test(CONFIG)) return false;
        if (exists.test(WEIGHTS) || exists.test(SHARD_INDEX)) return true;
        // Not parsed, so that damaged metadata of Keras's is reported as such.
        return exists.test(METADATA)
                && Container.start(read(METADATA)).replace("\0", "").contains(KERAS_VERSION);
    }

    static Parts in(Path folder) {
        return new Parts(
                folder.toString(),
                name -> Files.exists(folder.resolve(name)) ? MappedFiles.map(folder.resolve(name)) : null,
                () -> assetsIn(folder));
    }

    private static Map<String, Long> assetsIn(Path folder) {
        Map<String, Long> sizes = new TreeMap<>();
        if (!Files.isDirectory(folder.resolve(ASSETS))) return sizes;
        try (Stream<Path> files = Files.walk(folder.resolve(ASSETS))) {
            for (Path file : files.filter(Files::isRegularFile).toList())
                sizes.put(folder.relativize(file).toString().replace(File.separatorChar, '/'), Files.size(file));
            return sizes;
        } catch (IOException | UncheckedIOException e) {
            throw new Diagnostic(
                    "unreadable-file",
                    "cannot list " + folder.resolve(ASSETS),
                    String.valueOf(e.getMessage()),
                    "check its permissions");
        }
    }

    private static Map<String, Long> assetsIn(Zip zip, String folder) {
        Map<String, Long> sizes = new TreeMap<>();
        for (String name : zip.names())
            if (name.startsWith(folder + ASSETS + "/")) sizes.put(name.substring(folder.length()), zip.size(name));
        return sizes;
    }

    /** The folders of an archive that hold a model. Somebody who zips one again often adds a folder at the top. */
    static List<String> folders(Zip zip) {
        return zip.names().stream()
                .filter(name -> name.equals(CONFIG) || name.endsWith("/" + CONFIG))
                .map(name -> name.substring(0, name.length() - CONFIG.length()))
                .filter(folder ->
                        in(folder, zip, folder).areKeras(name -> zip.names().contains(folder + name)))
                .toList();
    }

    static Parts in(String file, Zip zip) {
        List<String> folders = folders(zip);
        if (folders.isEmpty()) throw Errors.corrupt(file, "it has no " + CONFIG + " with weights beside it");
        if (folders.size() > 1 && !folders.contains(""))
            throw Errors.unsupported(
                    file, "it holds several models", "unpack it, and give one of " + Texts.quoteSome(folders));
        return in(file, zip, folders.contains("") ? "" : folders.getFirst());
    }

    private static Parts in(String file, Zip zip, String folder) {
        return new Parts(file, name -> zip.read(folder + name), () -> assetsIn(zip, folder));
    }

    Json json(String part) {
        return Configs.parse(describe(part), read(part));
    }

    KerasFile.Weights weights() {
        MemorySegment whole = reader.apply(WEIGHTS);
        if (whole != null) return new TreeWeights(name, List.of(Hdf5.open(describe(WEIGHTS), whole)));
        if (reader.apply(SHARD_INDEX) != null) return shards(json(SHARD_INDEX));
        if (reader.apply(NUMPY) == null) throw missing(WEIGHTS);
        throw Errors.unsupported(
                name, "its weights are pickled NumPy objects", "save it again, with weights_format=\"h5\"");
    }

    /** The weights in the files that an index names. */
    KerasFile.Weights shards(Json index) {
        Set<String> files = new LinkedHashSet<>();
        for (Json entry : index.get("weight_map").fields().values())
            for (Json file : entry.isList() ? entry.items() : List.of(entry)) files.add(file.string());
        List<Hdf5> shards = new ArrayList<>();
        for (String file : files) {
            if (!file.matches("[^/\\\\:\\x00]+"))
                throw Errors.corrupt(name, "the shard " + Texts.quote(file) + " is not beside its index");
            shards.add(Hdf5.open(describe(file), read(file)));
        }
        return new TreeWeights(name, shards);
    }

    MemorySegment read(String part) {
        MemorySegment content = reader.apply(part);
        if (content == null) throw missing(part);
        return content;
    }

    private Diagnostic missing(String part) {
        return new Diagnostic(
                "missing-file", name + " has no " + part, "", "copy, download or save the whole model again");
    }

    String describe(String part) {
        return part + " in " + name;
    }
}
