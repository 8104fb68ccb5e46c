package dev.tenon.plugin;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The options of one {@code tenon convert}, which runs in the project's folder. */
public record Flags(Path project, List<String> words) {
    static final List<String> READING =
            List.of("--weights", "--decompositions", "--recipe", "--calibration", "--inputs");
    static final List<String> WRITING = List.of("--save-statistics", "--save-recipe", "--report");

    /** The files and folders that the result depends on, whether or not they exist. */
    public List<Path> reads() {
        Stream<String> afterKeys = values("--calibration")
                .filter(value -> value.contains("="))
                .map(value -> value.substring(value.indexOf('=') + 1));
        Stream<Path> named = paths(Stream.concat(READING.stream().flatMap(this::values), afterKeys));
        return Stream.concat(named, paths(values("--weights")).flatMap(Flags::shards))
                .toList();
    }

    /** The files that are written beside the result. */
    List<Path> writes() {
        return paths(WRITING.stream().flatMap(this::values)).toList();
    }

    Stream<String> values(String flag) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i).startsWith(flag + "=")) values.add(words.get(i).substring(flag.length() + 1));
            else if (words.get(i).equals(flag) && i + 1 < words.size()) values.add(words.get(++i));
        }
        return values.stream();
    }

    private Stream<Path> paths(Stream<String> texts) {
        return texts.filter(text -> !text.isEmpty()).flatMap(text -> {
            try {
                return Stream.of(project.resolve(text).normalize());
            } catch (InvalidPathException leftForTheCommand) {
                return Stream.empty();
            }
        });
    }

    /** Keras lists sharded weights in NAME.weights.json, and writes them to NAME_00000.weights.h5 and so on. */
    private static Stream<Path> shards(Path index) {
        if (!index.toString().endsWith(".json")) return Stream.empty();
        return Stream.ofNullable(index.toFile().getParentFile().listFiles())
                .flatMap(Stream::of)
                .filter(file -> file.getName().endsWith(".weights.h5"))
                .map(File::toPath)
                .sorted();
    }
}
