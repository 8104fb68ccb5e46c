package dev.tenon.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.architecture.Sources.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the code to what docs/architecture.md says of modules and packages. */
class DependenciesTest {
    private static final String PAGE = Sources.read(Sources.ROOT.resolve("docs/architecture.md"));
    private static final Pattern NAME = Pattern.compile("`([a-z.]+)`");

    private final Map<String, Set<String>> packageUses = new TreeMap<>();
    private final Map<String, Set<String>> moduleUses = new TreeMap<>();

    DependenciesTest() {
        for (Source source :
                Stream.concat(Sources.ALL.stream(), Sources.PLUGINS.stream()).toList())
            packageUses
                    .computeIfAbsent(source.inPackage(), _ -> new TreeSet<>())
                    .addAll(source.uses());
        for (String module : Sources.MODULES) {
            String descriptor = Sources.read(Sources.descriptor(module));
            moduleUses.put(
                    module,
                    Set.copyOf(Sources.find(Pattern.compile("requires [a-z ]*dev\\.tenon\\.(\\w+);"), descriptor)));
        }
    }

    @Test
    void aModuleUsesOnlyThoseAboveIt() {
        List<String> order = rows("## Modules").stream()
                .map(row -> Sources.find(NAME, row).getFirst())
                .toList();
        assertThat(order).as("the table of modules").containsAll(Sources.MODULES);
        moduleUses.forEach(
                (module, used) -> assertThat(used).as(module).isSubsetOf(order.subList(0, order.indexOf(module))));
    }

    @ParameterizedTest
    @CsvSource({
        "stablehlo, tensorflow",
        "lite, tensorflow",
        "quantize, tensorflow",
        "quantize, stablehlo",
        "runtime, tensorflow"
    })
    void aModuleDoesNotKnow(String module, String other) {
        assertThat(reached(moduleUses, module)).contains("ir").doesNotContain(other);
    }

    @Test
    void theCommandIsAShellOverApiAndServe() {
        assertThat(moduleUses.get("cli")).containsExactlyInAnyOrder("api", "serve");
    }

    @Test
    void thePluginsUseNoClassOfTheCompiler() {
        assertThat(Sources.PLUGINS)
                .flatMap(Source::uses)
                .isNotEmpty()
                .allMatch(used -> used.startsWith("dev.tenon.plugin"));
    }

    @Test
    void theIrNeedsOnlyTheJdk() {
        assertThat(Sources.read(Sources.descriptor("ir"))).doesNotContainPattern("requires (?!static|java\\.)");
    }

    @Test
    void packagesFormNoCycle() {
        packageUses.forEach((user, used) -> assertThat(used)
                .as("what %s uses", user)
                .noneMatch(other ->
                        !other.equals(user) && reached(packageUses, other).contains(user)));
    }

    private static List<String> rows(String heading) {
        return PAGE.lines()
                .dropWhile(line -> !line.equals(heading))
                .dropWhile(line -> !line.startsWith("| `"))
                .takeWhile(line -> line.startsWith("| `"))
                .toList();
    }

    private static Set<String> reached(Map<String, Set<String>> uses, String start) {
        Set<String> reached = new TreeSet<>();
        Deque<String> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            for (String next : uses.getOrDefault(pending.pop(), Set.of())) if (reached.add(next)) pending.add(next);
        }
        return reached;
    }
}
