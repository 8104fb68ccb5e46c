package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.support.Texts;
import dev.tenon.keras.file.KerasFile;
import dev.tenon.tensorflow.io.MappedFiles;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Opens the one model in an archive, from a temporary folder that lasts as long as the model does. */
final class ModelArchive {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final String MODEL_FILE = "(?is).*\\.(tflite|lite|pb|keras|hdf5|mlir|mlirbc|(?<!\\.weights\\.)h5)";

    private ModelArchive() {}

    static Source open(Path archive, ArchiveKind kind, Function<Path, Source> opener) {
        Temporary scratch;
        try {
            scratch = new Temporary(Files.createTempDirectory("tenon-unpacked-"));
        } catch (IOException e) {
            throw Unpacker.cannotWrite(archive, e);
        }
        try {
            // With the archive's name in their paths, errors about the files inside say where those came from.
            Path root = scratch.path().resolve(nameOf(archive)).normalize();
            new Unpacker(archive, scratch, root).unpack(kind);
            Source source = opener.apply(onlyModel(archive, root));
            // A SavedModel opens its variables and assets anew for each conversion.
            CLEANER.register(source instanceof TensorFlowSource(var model) ? model : source, scratch::close);
            return source;
        } catch (RuntimeException | Error e) {
            scratch.close();
            throw e;
        }
    }

    private static Path onlyModel(Path archive, Path root) {
        List<Path> models = new ArrayList<>(), others = new ArrayList<>();
        if (Files.exists(root)) search(root, models, others);
        if (models.isEmpty()
                && !others.isEmpty()
                && others.stream().allMatch(file -> nameOf(file).endsWith(".npy"))) {
            throw new Diagnostic(
                    "unknown-format",
                    archive + " holds NumPy arrays, not a model",
                    "",
                    "give the model, and this file as --inputs or --calibration");
        }
        // A .pbtxt beside a model is mostly its labels.
        if (models.isEmpty())
            others.stream()
                    .filter(file -> others.size() == 1 || nameOf(file).endsWith(".pbtxt"))
                    .forEach(models::add);
        if (models.size() == 1) return models.getFirst();
        List<String> names = (models.isEmpty() ? others : models)
                .stream()
                        .map(path -> root.relativize(path).toString().replace('\\', '/'))
                        .toList();
        if (models.isEmpty()) {
            throw new Diagnostic(
                    "unknown-format",
                    archive + " holds no model",
                    names.isEmpty() ? "it has no files" : "its files are " + Texts.quoteSome(names),
                    "give an archive with a SavedModel, or with a .tflite, .pb, .keras, .h5 or .mlir file");
        }
        throw new Diagnostic(
                "unknown-format",
                archive + " holds " + models.size() + " models",
                "they are " + Texts.quoteSome(names),
                "unpack it, and give one of them");
    }

    private static void search(Path path, List<Path> models, List<Path> others) {
        if (!Files.isDirectory(path)) {
            (nameOf(path).matches(MODEL_FILE) ? models : others).add(path);
        } else if (isSavedModel(path) || KerasFile.isAt(path)) {
            models.add(path);
        } else {
            List<Path> children = children(path);
            children.stream()
                    .filter(ModelArchive::isVersion)
                    .max(Comparator.comparing(version -> new BigInteger(nameOf(version))))
                    .ifPresent(models::add);
            for (Path child : children) if (!isVersion(child)) search(child, models, others);
        }
    }

    private static boolean isVersion(Path folder) {
        return nameOf(folder).matches("[0-9]+") && isSavedModel(folder);
    }

    private static boolean isSavedModel(Path folder) {
        return Files.exists(folder.resolve("saved_model.pb")) || Files.exists(folder.resolve("saved_model.pbtxt"));
    }

    private static List<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        } catch (IOException e) {
            throw MappedFiles.unreadable(folder, e);
        }
    }

    private static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }
}
