package dev.tenon.plugin;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;

/** A copy of a project, which is built as a user would build it. */
record Example(Path folder) {
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    static final String VERSION = System.getProperty("tenon.version");
    /** The outer build's repository, which has the libraries. It is only read. */
    static final String LIBRARIES =
            Path.of(System.getProperty("tenon.repository")).toUri().toString();
    /** A JDK 17, or else the one that runs the tests. */
    static final String JDK = Stream.ofNullable(new File("/usr/lib/jvm").listFiles())
            .flatMap(Stream::of)
            .map(File::getPath)
            .filter(jdk -> jdk.contains("-17") && new File(jdk, "bin/javac").exists())
            .sorted()
            .findFirst()
            .orElse(System.getProperty("java.home"));

    /** Leaves out what a build in the original has left behind. */
    static Example copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path path : tree.map(from::relativize).toList())
                if (Stream.of("target", "build", ".gradle").noneMatch(path::startsWith))
                    Files.copy(from.resolve(path), to.resolve(path));
        }
        return new Example(to);
    }

    /** Puts this build's jars in a repository, as {@code install} would. */
    static void install(Path repository) throws IOException {
        install(ROOT.resolve("pom.xml"), repository, "tenon-parent", ".pom");
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path jar = Path.of(entry);
            if (!jar.startsWith(ROOT) || !entry.endsWith(VERSION + ".jar")) continue;
            String artifact = jar.getFileName().toString().replace("-" + VERSION + ".jar", "");
            Path pom = jar;
            while (!Files.exists(pom.resolveSibling("pom.xml"))) pom = pom.getParent();
            install(jar, repository, artifact, ".jar");
            install(pom.resolveSibling("pom.xml"), repository, artifact, ".pom");
        }
    }

    private static void install(Path file, Path repository, String artifact, String ending) throws IOException {
        Path folder = Files.createDirectories(repository.resolve("dev/tenon/" + artifact + "/" + VERSION));
        Files.copy(file, folder.resolve(artifact + "-" + VERSION + ending));
    }

    Path file(String path) {
        return folder.resolve(path);
    }

    void edit(String path, String old, String replacement) throws IOException {
        String text = Files.readString(file(path));
        assertThat(text).contains(old);
        Files.writeString(file(path), text.replace(old, replacement));
    }

    /** Returns all that the command printed. */
    String run(int status, Map<String, String> environment, List<String> command) throws Exception {
        Path log = Files.createTempFile(folder.getParent(), "build", ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("JAVA_HOME", JDK);
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(5, TimeUnit.MINUTES))
                    .as(Files.readString(log))
                    .isTrue();
        } finally {
            process.destroy();
        }
        String output = Files.readString(log);
        assertThat(process.exitValue()).as(output).isEqualTo(status);
        return output;
    }

    /** Writes a .npy file of one image for the classifier. */
    void writeSample(String path, long seed) throws IOException {
        String header = "%-117s\n".formatted("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 32, 32, 3), }");
        ByteBuffer npy = ByteBuffer.allocate(128 + 32 * 32 * 3 * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        npy.put((byte) 0x93).put("NUMPY\1\0".getBytes(US_ASCII));
        npy.putShort((short) header.length()).put(header.getBytes(US_ASCII));
        for (Random random = new Random(seed); npy.hasRemaining(); ) npy.putFloat(random.nextFloat());
        Files.write(file(path), npy.array());
    }

    /** Adds a SavedModel in a folder of versions, and files that are no models. */
    void addVersionsAndLabels() throws IOException {
        copy(ROOT.resolve("examples/classifier"), file("src/main/models/saved net/1"));
        for (String name : List.of(".DS_Store", "README.md", "classifier.txt"))
            Files.writeString(file("src/main/models/" + name), "cat\ndog\n");
    }

    /** Changes that model's weights alone, which its checksums then refuse. */
    void damageVariables() throws IOException {
        Path data = file("src/main/models/saved net/1/variables/variables.data-00000-of-00001");
        Files.write(data, new byte[(int) Files.size(data)]);
    }

    /** Runs both results in the real interpreter. */
    void assertModelsRun(String resources) {
        Tensor scores = infer(resources + "/classifier.tflite", Tensors.uniform(1, DType.F32, 0, 1, 1, 32, 32, 3));
        assertThat(Tensors.values(scores)).hasSize(10);
        assertThat(Arrays.stream(Tensors.values(scores)).sum()).isCloseTo(1, Offset.offset(1e-4));
        Tensor encoded = infer(resources + "/encoder.tflite", Tensors.uniform(1, DType.I32, 0, 63, 1, 12));
        assertThat(Arrays.stream(Tensors.values(encoded))).hasSize(12 * 16).allMatch(Double::isFinite);
    }

    private Tensor infer(String path, Tensor input) {
        try (LiteRt interpreter = LiteRt.load(file(path), LiteRt.Kernels.BUILTIN)) {
            return interpreter.run(List.of(input)).getFirst();
        }
    }
}
