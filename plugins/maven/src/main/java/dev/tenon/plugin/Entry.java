package dev.tenon.plugin;

import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/** A file or folder among the models. It uses {@link File}, whose reads Gradle's configuration cache notes. */
record Entry(File file) {
    private static final String MODEL_FILE =
            "(?is).*\\.(keras|(?<!\\.weights\\.)h5|hdf5|pb|mlir|mlirbc|tflite|lite|zip|tar|tar\\.gz|tgz)";

    /** Those that are not hidden, in order. */
    static List<Entry> in(File folder) {
        File[] files = folder.listFiles();
        if (files == null && folder.exists())
            throw new BuildFailure(folder + " is not a readable folder. Name the folder that holds the models.");
        if (files == null) return List.of();
        if (isModelFolder(folder))
            throw new BuildFailure(folder + " is itself a model. Move its files into a folder within it.");
        return Stream.of(files)
                .filter(file -> !file.getName().startsWith("."))
                .sorted()
                .map(Entry::new)
                .toList();
    }

    String name() {
        return file.isDirectory() ? file.getName() : file.getName().replaceFirst("(?i)(\\.tar)?\\.[^.]*$", "");
    }

    /** By names alone, so that a damaged model is an error and not left out. */
    boolean looksLikeModel() {
        File[] children = file.listFiles();
        if (children == null) return file.getName().matches(MODEL_FILE);
        return isModelFolder(file)
                || Stream.of(children).anyMatch(child -> child.getName().matches("\\d+") && isModelFolder(child));
    }

    /** A SavedModel, or an unpacked .keras file. */
    private static boolean isModelFolder(File folder) {
        return Stream.of("saved_model.pb", "saved_model.pbtxt").anyMatch(name -> new File(folder, name).exists())
                || Stream.of("config.json", "metadata.json").allMatch(name -> new File(folder, name).exists());
    }
}
