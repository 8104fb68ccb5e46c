package dev.tenon.cli;

import static dev.tenon.cli.Models.CLASSIFIER;
import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that say where a file will run: targets, Flex and custom ops, and C arrays. */
class TargetOptionsTest {
    @TempDir
    Path folder;

    private Path output() {
        return folder.resolve("model.tflite");
    }

    private Path withoutBuiltin() throws IOException {
        TestGraph graph = new TestGraph();
        GraphNode x = graph.input("x", DType.F32, 2, 4);
        graph.op("Tanh", graph.op("Igamma", x, x));
        return Models.save(graph.toGraphDef(), folder);
    }

    @Test
    void anOpWithoutABuiltinIsRefusedWithTheWayOut() throws IOException {
        tenon("convert", withoutBuiltin(), "-o", output()).failed(1, "unsupported-op", "Igamma", "--select-tf-ops");
        assertThat(output()).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"--select-tf-ops, FlexIgamma, Flex delegate", "--allow-custom-ops, Igamma, register a kernel"})
    void anEscapeKeepsTheOpAndSaysWhatTheAppNeeds(String flag, String code, String duty) throws IOException {
        Run run = tenon("convert", withoutBuiltin(), "-o", output(), flag);

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("1 " + code, "1 tanh");
        assertThat(run.err()).startsWith("warning: the file has " + code).contains(duty);
        assertThat(Files.readString(output(), StandardCharsets.ISO_8859_1)).contains(code);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--select-tf-ops", "--allow-custom-ops", "--target=cpu"})
    void anOptionThatIsNotNeededChangesNothing(String flag) {
        Path plain = folder.resolve("plain.tflite");
        tenon("convert", CLASSIFIER, "-o", plain).succeeded();
        tenon("convert", CLASSIFIER, "-o", output(), flag).succeeded();

        assertThat(output()).hasSameBinaryContentAs(plain);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu", "micro"})
    void aDeviceFixesTheBatchAndSaysSo(String target) {
        Run run = tenon("convert", CLASSIFIER, "-o", output(), "--target", target);

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("image: float32 1x32x32x3", "scores: float32 1x10");
        assertThat(run.err()).contains("batch size of 1", "--input-tensor image=1x32x32x3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu", "micro"})
    void aGivenBatchIsKept(String target) {
        Run run = tenon("convert", CLASSIFIER, "-o", output(), "--target", target, "--input-tensor", "image=2x32x32x3");

        assertThat(run.succeeded()).contains("scores: float32 2x10");
    }

    @Test
    void microPrintsTheResolverAndTheArena() {
        assertThat(tenon("convert", CLASSIFIER, "-o", output(), "--target", "micro")
                        .out())
                .contains("MicroMutableOpResolver<7>", "resolver.AddConv2D();", "uint8_t arena[");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu", "micro"})
    void anOpThatDoesNotFitIsNamed(String target) throws IOException {
        Run run = tenon("convert", withoutBuiltin(), "-o", output(), "--target", target, "--allow-custom-ops");

        assertThat(run.status()).isZero();
        assertThat(run.err()).containsPattern("does not fit the target: .*Igamma");
    }

    @Test
    void anUnknownTargetListsTheKnownOnes() {
        tenon("convert", CLASSIFIER, "-o", output(), "--target", "tpu").failed(2, "invalid-option", "cpu, gpu, micro");
    }

    @ParameterizedTest
    @CsvSource({"model.cc, --target=cpu", "model.txt, --to=c-array"})
    void aCArrayHoldsTheBytesOfTheFile(String name, String option) throws IOException {
        tenon("convert", CLASSIFIER, "-o", output()).succeeded();
        tenon("convert", CLASSIFIER, "-o", folder.resolve(name), option).succeeded();

        String digits = Pattern.compile("0x(\\p{XDigit}{2})")
                .matcher(Files.readString(folder.resolve(name)))
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.joining());
        assertThat(output()).hasBinaryContent(HexFormat.of().parseHex(digits));
    }
}
