package dev.tenon.cli;

import dev.tenon.NumpyFiles;
import dev.tenon.Tenon;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The training run for the launcher's AOT cache. What it loads and links is ready when a real command starts, so it
 * takes every common path once.
 */
public final class Warmup {
    private Warmup() {}

    /** The argument is the folder of example models. */
    public static void main(String[] args) throws IOException {
        Main.configure();
        Path folder = Files.createTempDirectory("tenon-warmup");
        try {
            run(Path.of(args[0]), folder, new Terminal(System.out, System.err, false));
            Main.runOnStandardStreams("inspect", Path.of(args[0], "classifier").toString());
        } finally {
            for (Path file : children(folder)) Files.delete(file);
            Files.delete(folder);
        }
    }

    /** Returns the exit status of each command. */
    static List<Integer> run(Path examples, Path folder, Terminal terminal) throws IOException {
        Path graph = folder.resolve("graph.pbtxt");
        try (InputStream text = Objects.requireNonNull(Warmup.class.getResourceAsStream("warmup.pbtxt"))) {
            Files.copy(text, graph);
        }
        String frozen = graph.toString();
        String output = folder.resolve("model.tflite").toString();
        String results = folder.resolve("results.npz").toString();
        String arrays = folder.resolve("arrays.npz").toString();

        List<Integer> statuses = new ArrayList<>();
        for (Path example : children(examples)) {
            if (!Files.exists(example.resolve("saved_model.pb"))
                    && !example.toString().matches(".*\\.(keras|h5)")) continue;
            statuses.add(Main.run(terminal, "convert", example.toString(), "-o", output, "--quantize", "dynamic"));
            statuses.add(Main.run(terminal, "convert", example.toString(), "-o", output));
            statuses.add(Main.run(terminal, "inspect", example.toString(), "--json"));
            var signature = Tenon.load(example).inspect().signatures().getFirst();
            NumpyFiles.write(Path.of(arrays), signature.randomInputs(0));
            statuses.add(Main.run(terminal, "run", output, "--inputs", arrays, "-o", results));
        }
        for (String name : List.of("model.mlir", "model.mlirbc")) {
            String source = examples.resolve("classifier").toString();
            String module = folder.resolve(name).toString();
            statuses.add(Main.run(
                    terminal, "convert", source, "-o", module, "--to=stablehlo", "--input-tensor=image=1x32x32x3"));
            statuses.add(Main.run(terminal, "convert", module, "-o", output));
        }
        for (String[] command : new String[][] {
            {"convert", frozen, "-o", output, "--input-tensor=x=1x4", "--output-tensor=y", "--timing"},
            {"convert", frozen, "-o", output, "--output-tensor=y", "--to=mlir"},
            {"inspect", frozen},
            {"convert", "--help"},
            {"--version"},
            {"convert", frozen, "-o", output, "--output-tensor=refused"},
            {"inspect", output},
            {"inspect", arrays},
            {"convert", "--unknown"}
        }) {
            statuses.add(Main.run(terminal, command));
        }
        return statuses;
    }

    private static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        }
    }
}
