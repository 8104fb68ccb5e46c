package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What commands and options do with a Keras model, and how its layers are connected. */
class KerasModelTest {
    /** x, first, inner (deep, last), second, and then the outputs z (after drop) and a. */
    private static final String PLAIN = "plain.keras3.keras";

    private static final ConvertOptions DEFAULTS = ConvertOptions.defaults();
    private static final Map<String, NdArray> X = Map.of("x", NdArray.ofFloats(new float[] {0.5f, -1, 2}, 1, 3));
    private static final String OUTPUT_PADDING = ", \"output_padding\": \\[?1]?";
    private static final String INPUT = """
            {"class_name": "InputLayer", "name": "x", "config": {"batch_input_shape": [null, 3]}, "inbound_nodes": []}""";

    @TempDir
    Path folder;

    @Test
    void inspectShowsOutputsInTheirDeclaredOrder() throws IOException {
        ModelInfo info = fixture(PLAIN).inspect();
        assertThat(info.format()).isEqualTo("keras");
        assertThat(info.signatures().getFirst())
                .hasToString("serving_default(x: float32 ?x3) -> (z: float32 ?x2, a: float32 ?x1)");
        assertThat(info.operatorCounts()).isEqualTo(Map.of("Dense", 6, "Dropout", 1));
        assertThat(info.weightBytes()).isEqualTo(4 * (12 + 20 + 18 + 16 + 10 + 5));
    }

    @Test
    void dictionariesNameTheirTensorsByKey() throws IOException {
        for (String name : List.of("dictionaries.keras3.keras", "dictionaries.keras2.h5")) {
            assertThat(signature(fixture(name), DEFAULTS))
                    .isEqualTo("serving_default(narrow: float32 ?x2, wide: float32 ?x3)"
                            + " -> (first: float32 ?x3, first_1: float32 ?x4, second: float32 ?x3)");
        }
    }

    @Test
    void anInputCanBeNarrowedButNotChanged() throws IOException {
        Model model = fixture(PLAIN);
        assertThat(signature(model, DEFAULTS.withInput("x", 7, -1).withOutput("a")))
                .isEqualTo("serving_default(x: float32 7x3) -> (a: float32 7x1)");
        assertRefuses(model, DEFAULTS.withInput("x", 1, 4)).hasMessageContaining("the model declares it as");
    }

    @Test
    void theHalvesOfACutModelMakeTheWhole() throws IOException {
        Model model = fixture("plain.keras2.h5");
        SequencedMap<String, NdArray> inner =
                run(model, DEFAULTS.withOutput("inner/last").withOutput("inner/deep"), X);
        assertThat(inner.lastEntry().getValue().shape()).containsExactly(1L, 5L);
        Map<String, NdArray> middle = Map.of("inner", inner.firstEntry().getValue());
        assertThat(run(model, DEFAULTS.withInput("inner"), middle)).isEqualTo(run(model, DEFAULTS, X));
    }

    @Test
    void aSequentialModelCanBeCut() throws IOException {
        Model model = fixture("sequential.keras2.keras");
        Map<String, NdArray> first = run(model, DEFAULTS.withOutput("first"), X);
        assertThat(run(model, DEFAULTS.withInput("first"), first)).isEqualTo(run(model, DEFAULTS, X));
    }

    @Test
    void aLayerThatOnlyALossNeedsHasItsWeightsWhenAskedFor() throws IOException {
        NdArray critic = run(fixture("with_loss.keras2.h5"), DEFAULTS.withOutput("critic"), X)
                .firstEntry()
                .getValue();
        assertThat(critic.floats()).hasSize(3).doesNotContain(0);
    }

    @Test
    void aCallOfASharedLayerIsNamedByItsNumber() throws IOException {
        Model model = fixture("nested.keras3.keras");
        assertRefuses(model, DEFAULTS.withOutput("inner/last")).hasMessageContaining("\"inner@1\"");
        assertThat(run(model, DEFAULTS.withOutput("inner@1/last"), X)
                        .firstEntry()
                        .getValue())
                .isEqualTo(run(model, DEFAULTS, X).get("inner_1"));
    }

    @Test
    void optionsThatDoNotFitAreExplained() throws IOException {
        Model model = fixture(PLAIN);
        assertThat(signature(model, DEFAULTS.withSignature("serving_default"))).isEqualTo(signature(model, DEFAULTS));
        assertRefuses(model, DEFAULTS.withSignature("train")).hasMessageContaining("leave out --signature");
        assertRefuses(model, DEFAULTS.withTags("serve")).hasMessageContaining("leave out --tags");
        assertRefuses(model, DEFAULTS.withOutput("sec")).hasMessageContaining("similar names are \"second\"");
        assertRefuses(model, DEFAULTS.withOutput("first:1")).hasMessageContaining("has no result 1");
        assertRefuses(model, DEFAULTS.withInput("inner/deep")).hasMessageContaining("inside a nested model");
        assertRefuses(fixture("masked.keras2.h5"), DEFAULTS.withInput("embed")).hasMessageContaining("carries a mask");
    }

    @Test
    void verifiesAndConvertsForEachTarget() throws IOException {
        Model model = fixture(PLAIN);
        for (Target target : Target.values()) {
            ConvertOptions options = DEFAULTS.withTarget(target).withInput("x", 1, 3);
            Path file = folder.resolve(target + ".tflite");
            assertThat(model.convertTo(file, options).misfits()).isEmpty();
            assertThat(model.verify(file, options, VerifyOptions.defaults()).passed())
                    .isTrue();
        }
    }

    @Test
    void theExampleIsTheSameModelAsItsSavedModel() {
        Path file = folder.resolve("classifier.tflite");
        Model saved = Tenon.load(Path.of("../examples/classifier"));
        ConvertedModel converted =
                Tenon.load(Path.of("../examples/classifier.keras")).convertTo(file, DEFAULTS);
        assertThat(converted.operatorCounts()).isEqualTo(saved.convert().operatorCounts());
        assertThat(saved.verify(file).passed()).isTrue();
    }

    @Test
    void allLayersWithPythonCodeAreNamedTogether() throws IOException {
        Model model = edited(
                PLAIN,
                config -> withClass(
                        withClass(withClass(config, "first", "keras.layers", "Lambda"), "deep", "my_layers", "Dense"),
                        "a",
                        "keras.layers",
                        "Future"));
        assertRefuses(model, DEFAULTS)
                .hasMessageContainingAll(
                        "3 layers cannot be converted",
                        "Lambda layer \"first\"\n    why: it holds Python code",
                        "Dense layer \"deep\" in \"inner\"\n    why: its class is custom Python code",
                        "Future layer \"a\"\n    why: Tenon does not know this layer")
                .hasMessageEndingWith(PLAIN
                        + "\", custom_objects=globals(), compile=False, safe_mode=False).export(\"saved_model\")");
        assertThat(model.inspect().operatorCounts()).containsEntry("Lambda", 1);
    }

    @Test
    void independentBranchesAreAllTried() throws IOException {
        Model model = edited(PLAIN, config -> config.replaceAll("\"units\": [12],", "$0 \"novel\": 1,"));
        assertRefuses(model, DEFAULTS).hasMessageContainingAll("2 layers", "layer \"z\"", "layer \"a\"", "novel=1");
    }

    @Test
    void aSubclassedModelGetsTheExportLineOfItsKeras() throws IOException {
        assertThatThrownBy(() -> edited(
                        "sequential.keras2.keras",
                        config -> config.replaceFirst("\"module\": \"[^\"]*\"", "\"module\": \"__main__\"")))
                .hasMessageContainingAll("Python code", "tf_keras.models.load_model(", ".save(\"saved_model\")");
    }

    @Test
    void layersThatCannotBeConvertedCanBeCutOff() throws IOException {
        Model whole = fixture("plain.keras3.keras");
        SequencedMap<String, NdArray> second = run(whole, DEFAULTS.withOutput("second"), X);
        Model model = edited(PLAIN, config -> withClass(config, "drop", "keras.layers", "Lambda"));
        assertThat(run(model, DEFAULTS.withOutput("second"), X)).isEqualTo(second);
        assertRefuses(model, DEFAULTS.withInput("drop")).hasMessageContaining("--input-tensor drop=");
        assertThat(run(
                        model,
                        DEFAULTS.withInput("drop", -1, 4).withOutput("z"),
                        Map.of("drop", second.firstEntry().getValue())))
                .isEqualTo(run(whole, DEFAULTS.withOutput("z"), X));
    }

    @Test
    void trainingIsRefusedWhereItChangesTheResult() throws IOException {
        Model model = edited("training.keras2.keras", config -> config.replace("\"rate\": 0.0", "\"rate\": 0.5"));
        assertRefuses(model, DEFAULTS).hasMessageContainingAll("\"drop\" in \"inner\"", "training=True");
    }

    @Test
    void anOutputPaddingThatWasNotSavedIsFoundFromTheNextLayersInput() throws IOException {
        for (String name : List.of("upsampled.keras3.keras", "upsampled_graph.keras3.keras")) {
            Model model = edited(name, config -> {
                assertThat(config).containsPattern(OUTPUT_PADDING);
                return config.replaceAll(OUTPUT_PADDING, "");
            });
            assertThat(signature(model, DEFAULTS)).endsWith("float32 ?x8x1)");
        }
    }

    @Test
    void aResultOfAnotherShapeThanTheRecordedOneIsRefused() throws IOException {
        Model model = edited(
                "upsampled_graph.keras3.keras", config -> config.replace("\"strides\": [2]", "\"strides\": [3]"));
        assertRefuses(model, DEFAULTS).hasMessageContainingAll("Conv1DTranspose", "the model was built for");
    }

    @Test
    void anOldSequentialModelIsAListThatStartsWithItsInputShape() throws IOException {
        Model model = described("""
                {"class_name": "Sequential", "keras_version": "2.0.8", "config": [{"class_name": "Activation",
                  "config": {"name": "act", "activation": "relu", "dtype": "float32", "batch_input_shape": [null, 3]}}]}""");
        assertThat(signature(model, DEFAULTS))
                .isEqualTo("serving_default(act_input: float32 ?x3) -> (act: float32 ?x3)");
    }

    @Test
    void aSequentialModelTakesItsShapeFromItsBuildOrFromTheUser() throws IOException {
        String config = """
                {"class_name": "Sequential", "keras_version": "2.2.4-tf", "config": {%s"layers": [
                  {"class_name": "Activation", "config": {"name": "act", "activation": "relu"}}]}}""";
        assertThat(signature(described(config.formatted("\"build_input_shape\": [null, 5], ")), DEFAULTS))
                .contains("act_input: float32 ?x5");
        Model unbuilt = described(config.replace("%s", ""));
        assertThat(unbuilt.inspect().signatures().getFirst().inputs().getFirst().shape())
                .isEmpty();
        assertRefuses(unbuilt, DEFAULTS).hasMessageContaining("--input-tensor act_input=");
        assertThat(signature(unbuilt, DEFAULTS.withInput("act_input", 2, 4))).contains("act: float32 2x4");
    }

    @Test
    void aLongChainNeedsNoStack() throws IOException {
        int length = 20_000;
        String layers = IntStream.iterate(length, i -> i > 0, i -> i - 1)
                .mapToObj(i -> linear("n" + i, i == 1 ? "x" : "n" + (i - 1)))
                .collect(Collectors.joining(", "));
        Model model = described(functional("chain", layers, "\"n" + length + "\", 0", ""));
        assertThat(model.inspect().operatorCounts()).containsEntry("Activation", length);
        assertThat(run(model, DEFAULTS, X).values()).containsExactly(X.get("x"));
    }

    @Test
    void brokenConnectionsAreInvalid() throws IOException {
        Model cycle = described(functional("m", linear("p", "q") + ", " + linear("q", "p"), "\"p\", 0", ""));
        assertRefuses(cycle, DEFAULTS).hasMessageContaining("depends on itself");
        assertThatThrownBy(() -> described(functional("m", linear("p", "gone"), "\"p\", 0", "")))
                .hasMessageContainingAll("invalid-model", "\"gone\"");
    }

    @Test
    void nestingAndUnfoldingAreLimited() {
        String once = "[[\"x\", 0, 0]]";
        assertThatThrownBy(() -> described(nested(51, once, 1))).hasMessageContaining("nested more than 50 deep");
        assertThatThrownBy(() -> described(nested(40, once + ", [[\"m\", 1, 0]]", 2)))
                .hasMessageContaining("more than 200,000 calls");
    }

    @Test
    void aDamagedConfigurationIsNeverABug() throws IOException {
        Pattern value = Pattern.compile("(?<=[\\[ ])(-?\\d+|\"\\w+\"|null|\\[[^\\[\\]{}]*])(?=[,\\]}])");
        List<String> damage = List.of("null", "-1", "0", "2", "99999999999", "[]", "[[]]", "{}", "\"x\"");
        Random random = new Random(1);
        for (String name : List.of("nested.keras2.keras", "dictionaries.keras3.keras", "built_late.keras3.keras")) {
            for (int i = 0; i < 40; i++) {
                try {
                    edited(name, config -> {
                                List<MatchResult> all =
                                        value.matcher(config).results().toList();
                                MatchResult at = all.get(random.nextInt(all.size()));
                                return config.substring(0, at.start())
                                        + damage.get(random.nextInt(damage.size()))
                                        + config.substring(at.end());
                            })
                            .convert();
                } catch (TenonException e) {
                    if (e.code().equals("internal-error")) throw e;
                }
            }
        }
    }

    private static String nested(int depth, String calls, int last) {
        String model = functional("m", linear("p", "x"), "\"p\", 0", calls);
        for (int i = 1; i < depth; i++) model = functional("m", model, "\"m\", " + last, calls);
        return model;
    }

    private static String functional(String name, String layers, String output, String calls) {
        return """
                {"class_name": "Model", "keras_version": "2.2.4", "name": "%s", "inbound_nodes": [%s], "config":
                  {"layers": [%s, %s], "input_layers": [["x", 0, 0]], "output_layers": [[%s, 0]]}}""".formatted(name, calls, INPUT, layers, output);
    }

    private static String linear(String name, String input) {
        return """
                {"class_name": "Activation", "name": "%s", "config": {"activation": "linear"},
                  "inbound_nodes": [[["%s", 0, 0]]]}""".formatted(name, input);
    }

    private static String withClass(String config, String layer, String module, String kind) {
        return config.replaceFirst(
                "\"module\": \"keras.layers\", \"class_name\": \"\\w+\"(, \"config\": \\{\"name\": \"" + layer + "\")",
                "\"module\": \"" + module + "\", \"class_name\": \"" + kind + "\"$1");
    }

    private Model fixture(String name) throws IOException {
        return Tenon.load(KerasFixtures.unpack("models/" + name, Files.createTempDirectory(folder, "")));
    }

    private Model edited(String name, UnaryOperator<String> change) throws IOException {
        Path file = KerasFixtures.unpack("models/" + name, Files.createTempDirectory(folder, ""));
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Path config = zip.getPath("config.json");
            Files.writeString(config, change.apply(Files.readString(config)));
        }
        return Tenon.load(file);
    }

    private Model described(String json) throws IOException {
        return Tenon.load(Files.writeString(Files.createTempFile(folder, "", ".json"), json));
    }

    private static String signature(Model model, ConvertOptions options) {
        return model.convert(options).signatures().getFirst().toString();
    }

    private static SequencedMap<String, NdArray> run(Model model, ConvertOptions options, Map<String, NdArray> inputs) {
        return model.compile(options).newSession().run(inputs);
    }

    private static AbstractThrowableAssert<?, ?> assertRefuses(Model model, ConvertOptions options) {
        return assertThatThrownBy(() -> model.convert(options)).isInstanceOf(TenonException.class);
    }
}
