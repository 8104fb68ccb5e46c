package dev.tenon.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs the {@code tenon} command in a JVM of its own, from the project's folder. */
public record TenonProcess(Path jdk, List<File> classPath) {
    /** The oldest Java that runs Tenon. */
    public static final int JAVA = 25;

    /** Passes on the summary and the warnings line by line, or fails with all that the command printed. */
    public void convert(Path model, Path output, Flags flags, Consumer<String> info, Consumer<String> warn)
            throws IOException, InterruptedException {
        Files.createDirectories(output.getParent());
        for (Path file : flags.writes()) Files.createDirectories(file.resolveSibling(""));
        Path log = Files.createTempFile("tenon", ".log");
        try {
            int status = run(command(model, output, flags), flags.project(), log);
            List<String> lines = new String(Files.readAllBytes(log), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("WARNING: Using incubator modules"))
                    .toList();
            if (status != 0 || !Files.exists(output))
                throw new BuildFailure("Tenon could not convert " + model + " (exit status " + status + "):\n"
                        + String.join("\n", lines));
            for (String line : lines) (line.startsWith("warning: ") ? warn : info).accept(line);
        } finally {
            log.toFile().delete();
        }
    }

    private static int run(List<String> command, Path project, Path log) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(project.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            process.getOutputStream().close();
            return process.waitFor();
        } finally {
            process.destroy(); // if the build was cancelled
        }
    }

    private List<String> command(Path model, Path output, Flags flags) {
        List<String> command = new ArrayList<>();
        command.add(jdk.resolve("bin/java").toString());
        command.addAll(List.of("-XX:MaxRAMPercentage=75", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"));
        // Only calibration runs for long enough to repay compiling the vector kernels.
        boolean calibrates = flags.values("--calibration").findAny().isPresent();
        command.add(calibrates ? "--add-modules=jdk.incubator.vector" : "-XX:TieredStopAtLevel=1");
        // The command's errors advise this variable, as for a larger heap.
        for (String flag : System.getenv().getOrDefault("TENON_JAVA_OPTS", "").split("\\s+", -1))
            if (!flag.isEmpty()) command.add(flag);
        command.add("-cp");
        command.add(classPath.stream().map(File::getPath).collect(Collectors.joining(File.pathSeparator)));
        command.addAll(List.of("dev.tenon.cli.Main", "convert", model.toString(), "-o", output.toString()));
        command.addAll(flags.words());
        return command;
    }
}
