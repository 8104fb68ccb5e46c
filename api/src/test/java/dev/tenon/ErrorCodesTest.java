package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ErrorCodesTest {
    private static final Pattern THROWN = Pattern.compile("(?:Diagnostic|TenonException)\\(\\s*\"([a-z-]+)\"");

    @Test
    void everyCodeIsDocumented() throws IOException {
        Set<String> codes = new TreeSet<>();
        for (var module : Path.of("..").toFile().listFiles()) {
            Path sources = module.toPath().resolve("src/main/java");
            if (!Files.isDirectory(sources)) continue;
            try (Stream<Path> files = Files.walk(sources)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    THROWN.matcher(Files.readString(file))
                            .results()
                            .forEach(code -> codes.add("`" + code.group(1) + "`"));
                }
            }
        }
        assertThat(codes).contains("`unsupported-op`");
        assertThat(Path.of("../docs/errors.md")).content().contains(codes);
    }
}
