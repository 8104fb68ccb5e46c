package dev.tenon;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The models that the scripts in src/test/keras saved with real Keras, named {@code family/case.keras3.keras}. */
final class KerasFixtures {
    private static final Path FOLDER = Path.of("src/test/keras");

    private KerasFixtures() {}

    static List<String> names() throws IOException {
        List<String> names = new ArrayList<>();
        try (Stream<Path> files = Files.list(FOLDER)) {
            for (Path archive :
                    files.filter(file -> file.toString().endsWith(".zip")).toList()) {
                String family = archive.getFileName().toString().replace(".zip", "");
                try (FileSystem zip = FileSystems.newFileSystem(archive);
                        Stream<Path> entries = Files.list(zip.getPath("/"))) {
                    entries.map(entry -> family + entry)
                            .filter(name -> !name.endsWith(".npz") && !name.contains("/part."))
                            .forEach(names::add);
                }
            }
        }
        return names.stream().sorted().toList();
    }

    static Path unpack(String name, Path folder) throws IOException {
        String[] parts = name.split("/", 2);
        try (FileSystem zip = FileSystems.newFileSystem(FOLDER.resolve(parts[0] + ".zip"))) {
            return Files.copy(zip.getPath(parts[1]), folder.resolve(parts[1]));
        }
    }
}
