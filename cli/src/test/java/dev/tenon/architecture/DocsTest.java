package dev.tenon.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocsTest {
    private static final Path README = Path.of("../README.md");
    private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(README.resolveSibling("docs"))) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    @Test
    void theReadmeLinksEveryPage() throws IOException {
        String readme = Files.readString(README);
        assertThat(pages())
                .filteredOn(page -> !readme.contains("(docs/" + page.getFileName()))
                .isEmpty();
    }

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(Stream.of(README), pages().stream()).toList()) {
            String prose = Files.readString(page).replaceAll("(?s)```.*?```|`[^`]*`", "");
            for (var link : LINK.matcher(prose).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchorsOf(target).contains(link.group(2))))
                    broken.add(page.getFileName() + ": " + link.group());
            }
        }
        assertThat(broken).isEmpty();
    }

    /** As GitHub makes them from the headings. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
