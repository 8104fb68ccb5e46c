package dev.tenon.cli;

import static dev.tenon.cli.Models.CLASSIFIER;
import static dev.tenon.cli.Models.EXAMPLES;
import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code convert --quantize} and what goes with it. */
class QuantizeFlagsTest {
    private static final Tensor IMAGES = Tensors.uniform(1, DType.F32, 0, 1, 16, 32, 32, 3);
    private static final Tensor ROWS = Tensors.uniform(2, DType.F32, -1, 1, 32, 64);

    @TempDir
    Path folder;

    private Path output;

    @BeforeEach
    void chooseOutput() {
        output = folder.resolve("model.tflite");
    }

    private Path saved(Tensor samples) {
        Path file = folder.resolve("data.npz");
        NumpyFiles.write(file, Map.of("arr_0", NdArray.ofFloats(samples.floats(), samples.dims())));
        return file;
    }

    private Run convert(Path model, Object... flags) {
        return tenon(Stream.concat(Stream.of("convert", model, "-o", output), Stream.of(flags))
                .toArray());
    }

    private Run int8(Object... flags) {
        return convert(
                CLASSIFIER,
                Stream.concat(Stream.of("--quantize=int8", "--calibration", saved(IMAGES)), Stream.of(flags))
                        .toArray());
    }

    private Path floatFile(Path model) {
        Path file = folder.resolve("float.tflite");
        tenon("convert", model, "-o", file).succeeded();
        return file;
    }

    /** Two dense layers, with an op between them. */
    private Path dense(String between) throws IOException {
        TestGraph graph = new TestGraph();
        GraphNode hidden = graph.op("MatMul", graph.input("x", DType.F32, -1, 64), graph.random(64, 64));
        graph.op("MatMul", graph.op(between, hidden), graph.random(64, 64));
        return Models.save(graph.toGraphDef(), folder);
    }

    private static double firstNumber(String regex, String text) {
        Matcher matcher = Pattern.compile(regex).matcher(text);
        assertThat(matcher.find()).as(text).isTrue();
        return Double.parseDouble(matcher.group(1));
    }

    private static double reportedSnr(String summary) {
        return firstNumber("samples\\s+(\\S+) dB", summary);
    }

    /** Of the output file against a float one, both in the real interpreter. */
    private double realSnr(Path exactFile, Tensor input) {
        try (LiteRt exact = LiteRt.load(exactFile, LiteRt.Kernels.BUILTIN);
                LiteRt quantized = LiteRt.load(output, LiteRt.Kernels.BUILTIN)) {
            double[] expected = exact.run(List.of(input)).getFirst().doubles();
            double[] actual = quantized.run(List.of(input)).getFirst().doubles();
            double signal = 0;
            double noise = 0;
            for (int i = 0; i < expected.length; i++) {
                signal += expected[i] * expected[i];
                noise += Math.pow(expected[i] - actual[i], 2);
            }
            return 10 * Math.log10(signal / noise);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"float16", "weights", "dynamic", "int4", "int8", "int16x8"})
    void theReportedRatioIsTheRealInterpreters(String mode) throws IOException {
        Path model = dense("Relu");
        String summary =
                convert(model, "--quantize", mode, "--calibration", saved(ROWS)).succeeded();

        Path exact = floatFile(model);
        assertThat(summary)
                .contains(
                        "Quantized to " + mode + ": " + Math.round(100.0 * Files.size(output) / Files.size(exact))
                                + "%",
                        "on 32 calibration samples");
        assertThat(reportedSnr(summary)).isCloseTo(realSnr(exact, ROWS), within(0.5));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classifier", "classifier.keras"})
    void aTfliteFileKeepsItsInterface(String example) {
        Path exact = floatFile(EXAMPLES.resolve(example));
        convert(exact, "--quantize=int8", "--calibration", saved(IMAGES)).succeeded();

        try (LiteRt before = LiteRt.load(exact, LiteRt.Kernels.BUILTIN);
                LiteRt after = LiteRt.load(output, LiteRt.Kernels.BUILTIN)) {
            assertThat(after.signatureKeys()).isEqualTo(before.signatureKeys());
            assertThat(after.inputNames()).isEqualTo(before.inputNames());
            assertThat(after.outputNames()).isEqualTo(before.outputNames());
        }
        assertThat(realSnr(exact, IMAGES)).isGreaterThan(20);
    }

    @ParameterizedTest
    @CsvSource({
        "float16, weights are float16",
        "weights, weights are integers",
        "dynamic, weights are integers",
        "int4, weights are integers",
        "int8, computes in int8",
        "int16x8, computes in int16"
    })
    void aQuantizedModelIsNamedAsSuch(String mode, String how) throws IOException {
        convert(dense("Relu"), "--quantize", mode, "--calibration", saved(ROWS)).succeeded();
        Path quantized = Files.move(output, folder.resolve("quantized.tflite"));

        convert(quantized, "--quantize=int8").failed(1, "already-quantized", how);
        assertThat(output).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --per-tensor                             | --per-tensor needs --quantize or --recipe
            --keep-float=add                         | --keep-float needs --quantize
            --calibration=data.npz                   | --calibration needs --quantize
            --quantize=float                         | not one of float16, weights
            --quantize=int8 --recipe=r.json          | does not go with --recipe
            --quantize=int8                          | need calibration data
            --quantize=float16 --per-tensor          | --per-tensor has no effect
            --quantize=dynamic --strict-integer      | --strict-integer does not go with the mode dynamic
            --quantize=dynamic --input-type=uint8    | --input-type uint8 does not go with the mode dynamic
            --quantize=int8 --output-type=int16      | use --quantize int16x8
            --quantize=dynamic --target=micro        | does not go with --target micro
            --quantize=dynamic --min-snr=30          | there are no samples
            --quantize=dynamic --min-snr=NaN         | cannot be NaN
            --quantize=dynamic --keep-float=sofmax   | the nearest are "softmax"
            --quantize=dynamic --keep-float=stem_rel | the nearest are "stem_relu
            --quantize=dynamic --save-recipe=no/r    | a folder that exists
            --quantize=dynamic --json --timing       | --timing does not go with --json
            """)
    void optionsThatContradictOrDoNothingAreRefused(String flags, String words) {
        convert(CLASSIFIER, (Object[]) flags.split(" ", -1)).failed(2, "invalid-option", words);
        assertThat(output).doesNotExist();
    }

    @Test
    void aModeThatFindsNothingToDoSaysSo() throws IOException {
        Run run = convert(Models.save(Models.frozen("x"), folder), "--quantize=dynamic");

        assertThat(run.status()).isZero();
        assertThat(run.err()).startsWith("warning: nothing was quantized");
    }

    @Test
    void aSearchThatKeepsEverythingFloatSaysSo() throws IOException {
        Run run = convert(dense("Relu"), "--quantize=dynamic", "--calibration", saved(ROWS), "--min-snr=100");
        assertThat(run.err()).contains("nothing was quantized", "kept in float");
    }

    @Test
    void rangesAndStatisticsAreOnlyForIntegerActivations() {
        String data = "--calibration=" + saved(IMAGES);
        convert(CLASSIFIER, "--quantize=dynamic", data, "--ranges=min-max")
                .failed(2, "invalid-option", "--ranges does not go with the mode dynamic");
        convert(CLASSIFIER, "--quantize=int4", data, "--save-statistics", folder.resolve("s"))
                .failed(2, "invalid-option", "--save-statistics does not go with the mode int4");
    }

    @Test
    void anInputThatIsAlwaysZeroIsPointedOut() throws IOException {
        Path zeros = saved(Tensor.ofFloats(Shape.of(4, 64), new float[256]));
        Run run = convert(dense("Relu"), "--quantize=int8", "--calibration", zeros);
        assertThat(run.status()).isZero();
        assertThat(run.err()).contains("warning: input \"x\" is zero in every calibration sample");
    }

    @Test
    void anOpThatStaysFloatIsNamedOrRefusedUnlessItWasAskedFor() throws IOException {
        Path model = dense("Sin");
        String data = "--calibration=" + saved(ROWS);

        assertThat(convert(model, "--quantize=int8", data).succeeded()).contains("Stayed float\n  1 sin: ");
        assertThat(convert(model, "--quantize=int8", data, "--json").succeeded())
                .contains(
                        "\"mode\" : \"int8\"", "\"kind\" : \"sin\"", "\"bytes\" : " + Files.size(output), "\"snr\" : ");
        convert(model, "--quantize=int8", data, "--strict-integer").failed(1, "not-integer", "tfl.sin");
        assertThat(convert(model, "--quantize=int8", data, "--strict-integer", "--keep-float=sin")
                        .succeeded())
                .contains("float for sin")
                .doesNotContain("Stayed float");
    }

    @Test
    void keptOpsAreFloatInTheFile() {
        int8("--keep-float=softmax,stem*", "--to=mlir").succeeded();

        assertThat(output)
                .content()
                .containsPattern("tfl.softmax.*xf32>\\) -> tensor<\\?x10xf32>")
                .containsPattern("tfl.conv_2d.*-> tensor<\\?x32x32x8xf32>")
                .containsPattern("tfl.conv_2d.*-> tensor<\\?x16x16x8x!quant");
    }

    @Test
    void aSearchReachesItsGoalAndItsRecipeGivesTheSameFile() throws IOException {
        double goal = reportedSnr(int8("--input-type=uint8").succeeded()) + 4;
        Path recipe = folder.resolve("recipe.json");

        String summary = int8("--input-type=uint8", "--min-snr", goal, "--save-recipe", recipe)
                .succeeded();
        Path searched = Files.move(output, folder.resolve("searched.tflite"));
        convert(CLASSIFIER, "--recipe", recipe, "--calibration", saved(IMAGES)).succeeded();

        assertThat(reportedSnr(summary)).isGreaterThanOrEqualTo(goal - 0.05);
        assertThat(summary).contains("  float for /");
        assertThat(output).hasSameBinaryContentAs(searched);
    }

    @Test
    void aGoalOutOfReachWritesNothing() {
        int8("--output-type=int8", "--min-snr=100").failed(1, "low-snr", "cannot reach 100.0 dB");
        assertThat(output).doesNotExist();
    }

    @Test
    void verificationUsesACalibrationSampleRatherThanValuesOutsideTheRanges() throws IOException {
        Path narrow = saved(Tensors.uniform(5, DType.F32, 0, 0.01, 32, 64));
        Path model = dense("Relu");

        assertThat(convert(model, "--quantize=int8", "--input-type=int8", "--calibration", narrow, "--verify")
                        .succeeded())
                .contains("Verified");
        convert(model, "--quantize=int8", "--calibration", narrow, "--verify", "--tolerance=1e-5")
                .failed(1, "mismatch", "--keep-float");
    }

    @Test
    void anIntegerModelFitsAMicrocontroller() {
        Run run = int8("--target=micro", "--input-tensor=image=1x32x32x3", "--input-type=int8", "--output-type=int8");

        assertThat(run.succeeded())
                .contains("image: int8", "scores: int8", "resolver.AddConv2D();")
                .doesNotContain("AddQuantize");
    }
}
