package dev.tenon.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps a committed file equal to what the code that generates it gives. */
public final class Generated {
    private Generated() {}

    /** Fails unless the file holds this text. With {@code -Dtenon.update=true}, writes the text there first. */
    public static void assertCurrent(Path file, String text) {
        try {
            if (Boolean.getBoolean("tenon.update")) {
                Files.createDirectories(file.toAbsolutePath().getParent());
                Files.writeString(file, text);
            }
            assertThat(Files.exists(file) ? Files.readString(file) : "")
                    .as("%s is generated; run this test with -Dtenon.update=true to rewrite it", file)
                    .isEqualTo(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
