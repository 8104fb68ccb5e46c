package dev.tenon.architecture;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The product's source files. Unlike class files, they also show the use of a constant. */
final class Sources {
    static final Path ROOT = Path.of("..");

    private static final PathMatcher PRODUCT =
            FileSystems.getDefault().getPathMatcher("glob:**/src/main/java/dev/**/[A-Z]*.java");
    private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
    private static final Pattern QUALIFIED_NAME = Pattern.compile("(?<!\")\\b(dev\\.tenon[a-z0-9.]*)\\.[A-Z]");

    /** {@code uses} lists Tenon's packages. */
    record Source(String module, String inPackage, String name, List<String> uses) {}

    static final List<String> MODULES = modules();
    static final List<Source> ALL = MODULES.stream().flatMap(Sources::in).toList();
    /** They run on Java 17, in class loaders of the build tools, and so are no modules. */
    static final List<Source> PLUGINS = in("plugins").toList();

    private Sources() {}

    static Path descriptor(String module) {
        return ROOT.resolve(module, "src/main/java/module-info.java");
    }

    /** The first group of each match. */
    static List<String> find(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> modules() {
        return find(Pattern.compile("<module>(\\w+)</module>"), read(ROOT.resolve("pom.xml"))).stream()
                .filter(module -> Files.exists(descriptor(module)))
                .toList();
    }

    private static Stream<Source> in(String module) {
        try (Stream<Path> files = Files.walk(ROOT.resolve(module))) {
            List<Path> classes = files.filter(file -> PRODUCT.matches(ROOT.relativize(file)))
                    .sorted()
                    .toList();
            return classes.stream().map(file -> parse(module, file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Source parse(String module, Path file) {
        String text = read(file);
        String name = file.getFileName().toString().replace(".java", "");
        return new Source(module, find(PACKAGE, text).getFirst(), name, find(QUALIFIED_NAME, text));
    }
}
