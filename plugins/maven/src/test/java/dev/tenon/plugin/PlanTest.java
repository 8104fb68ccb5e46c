package dev.tenon.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanTest {
    @TempDir
    Path project;

    private Plan plan(Settings common, Map<String, Settings> byName, String... files) throws IOException {
        Path folder = project.resolve("models");
        for (String file : files) {
            Files.createDirectories(folder.resolve(file).getParent());
            Files.writeString(folder.resolve(file), "");
        }
        return Plan.of(project, folder, common, byName);
    }

    private Flags flags(String... words) throws IOException {
        return plan(Settings.NONE, Map.of("a", new Settings(null, List.of(), null, List.of(words), "a.bin")), "a.h5")
                .conversions()
                .get(0)
                .flags();
    }

    private static Settings arguments(String... words) {
        return new Settings(null, List.of(), null, List.of(words), null);
    }

    private static Settings output(String name) {
        return new Settings(null, List.of(), null, List.of(), name);
    }

    @Test
    void modelsAreKnownByTheirNames() throws IOException {
        String files = "a.1/saved_model.pb b.tar.gz c/7/saved_model.pb d/config.json d/metadata.json e.KERAS";
        Plan plan = plan(Settings.NONE, Map.of("b", output("b.cc")), files.split(" ", -1));
        assertThat(plan.conversions())
                .extracting(Conversion::output)
                .containsExactly(
                        "models/a.1.tflite", "models/b.cc", "models/c.tflite", "models/d.tflite", "models/e.tflite");
        assertThat(plan.notes()).isEmpty();
    }

    @Test
    void otherEntriesAreLeftOutWithANote() throws IOException {
        String files = ".DS_Store ._a.h5 README.md a.h5 a.txt a.weights.h5 labels.pbtxt photos/1/x.png";
        Plan plan = plan(Settings.NONE, Map.of("a", Settings.NONE), files.split(" ", -1));
        assertThat(plan.conversions()).extracting(Conversion::model).containsExactly(project.resolve("models/a.h5"));
        assertThat(plan.notes())
                .extracting(note -> note.split("out |,", -1)[1])
                .containsExactly("README.md", "a.txt", "a.weights.h5", "labels.pbtxt", "photos");
    }

    @Test
    void settingsMakeAnEntryAModelOrData() throws IOException {
        Plan plan = plan(Settings.NONE, Map.of("c", arguments("--weights", "models/c.h5")), "c.json", "c.h5");
        assertThat(plan.conversions()).extracting(Conversion::model).containsExactly(project.resolve("models/c.json"));
        assertThat(plan.notes()).isEmpty();
    }

    @Test
    void aModelsOwnSettingsGoOverTheCommonOnes() throws IOException {
        Settings common =
                new Settings("int8", List.of(project.resolve("data/x.npz")), "gpu", List.of("--verify"), null);
        Settings own = new Settings("none", List.of(), "cpu", List.of("--seed=1"), null);
        assertThat(plan(common, Map.of("b", own), "a.h5", "b.h5").conversions())
                .extracting(conversion -> conversion.flags().words())
                .containsExactly(
                        List.of("--quantize=int8", "--calibration=data/x.npz", "--target=gpu", "--verify"),
                        List.of("--target=cpu", "--verify", "--seed=1"));
    }

    /** A test of the command generates that page from its options, so a new one is seen here. */
    @Test
    void everyOptionOfConvertIsPassedOnAndItsFileIsKnown() throws IOException {
        String help = Files.readString(Path.of("../../docs/cli.md"))
                .split("Usage: tenon convert ", -1)[1]
                .split("```", -1)[0];
        List<MatchResult> options = Pattern.compile("(?m)^ {6}(--[\\w-]+)(\\S*)")
                .matcher(help)
                .results()
                .toList();
        assertThat(options).extracting(option -> option.group(1)).contains("--weights", "--json");
        for (MatchResult option : options) {
            String flag = option.group(1);
            for (String[] words : List.of(new String[] {flag, "x y"}, new String[] {flag + "=x y"})) {
                Flags flags = flags(words);
                assertThat(flags.words()).containsExactly(words);
                boolean namesFile = option.group(2).matches(".*(FILE|PATH|FOLDER|DIR).*");
                assertThat(flag.matches("--save-.*|--report") ? flags.writes() : flags.reads())
                        .as(flag)
                        .isEqualTo(namesFile ? List.of(project.resolve("x y")) : List.of());
            }
        }
    }

    @Test
    void calibrationMayHaveAKey() throws IOException {
        assertThat(flags("--calibration=key=d").reads())
                .containsExactly(project.resolve("key=d"), project.resolve("d"));
    }

    @Test
    void shardsOfWeightsAreInputs() throws IOException {
        Path shard = Files.writeString(project.resolve("w_00000.weights.h5"), "");
        assertThat(flags("--weights=w.weights.json").reads()).containsExactly(project.resolve("w.weights.json"), shard);
    }

    @Test
    void refusesWhatWouldLoseAModelOrASetting() {
        assertThatThrownBy(() -> plan(Settings.NONE, Map.of("b", Settings.NONE), "a.h5"))
                .hasMessageContainingAll("'b'", "[a]");
        assertThatThrownBy(() -> plan(Settings.NONE, Map.of("a", output("../a.tflite"))))
                .hasMessageContaining("must be a file's name");
        assertThatThrownBy(() -> plan(arguments("--to=stablehlo"), Map.of())).hasMessageContaining("no .tflite file");
        assertThatThrownBy(() -> plan(arguments("-o", "b"), Map.of())).hasMessageContaining("Set its output");
        assertThatThrownBy(() -> plan(Settings.NONE, Map.of(), "A.keras")).hasMessageContaining("Rename one");
        assertThatThrownBy(() -> plan(Settings.NONE, Map.of(), "saved_model.pb"))
                .hasMessageContaining("is itself a model");
    }
}
