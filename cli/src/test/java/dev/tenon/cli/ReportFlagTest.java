package dev.tenon.cli;

import static dev.tenon.cli.Models.CLASSIFIER;
import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportFlagTest {
    @TempDir
    Path folder;

    private Path page;
    private Path output;

    @BeforeEach
    void name() {
        page = folder.resolve("page.html");
        output = folder.resolve("model.tflite");
    }

    @Test
    void thePageIsTheSameEachTimeAndChangesNoModel() throws IOException {
        tenon("convert", CLASSIFIER, "-o", output).succeeded();
        byte[] plain = Files.readAllBytes(output);
        tenon("convert", CLASSIFIER, "-o", output, "--report", page).succeeded();
        String first = Files.readString(page);
        tenon("convert", CLASSIFIER, "-o", output, "--report", page).succeeded();

        assertThat(output).hasBinaryContent(plain);
        assertThat(Files.readString(page))
                .isEqualTo(first)
                .contains("default-src 'none'", "depthwise_conv_2d")
                .doesNotContain(folder.toString(), "http:", "https:");
    }

    @Test
    void aPageThatFailsLeavesTheModelAndItsSummary() {
        page = folder.resolve("long".repeat(70) + ".html"); // which only the file system refuses

        Run run = tenon("convert", CLASSIFIER, "-o", output, "--report", page);

        assertThat(run.err()).startsWith("error[cannot-write]").contains("longlong");
        assertThat(run.status()).isOne();
        assertThat(run.out()).contains("Wrote " + output);
        assertThat(folder.toFile().list()).containsExactly("model.tflite");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tflite", "stablehlo", "saved-model"})
    void everyKindOfResultHasAPage(String format) throws IOException {
        Path result = folder.resolve(format.equals("stablehlo") ? "result.mlir" : "result");
        String input = "--input-tensor=image=1x32x32x3";
        tenon("convert", CLASSIFIER, "-o", result, "--to", format, input, "--report", page)
                .succeeded();
        assertThat(page).content().contains("Converted from classifier", "float32 1x32x32x3");

        tenon("verify", CLASSIFIER, result, input, "--report", page).succeeded();
        assertThat(page).content().contains("\"passed\":true", "\"kind\":\"input\"");
    }

    @Test
    void inspectDrawsASourceAsItConvertsOrSaysWhyNot() throws IOException {
        tenon("inspect", CLASSIFIER, "--report", page).succeeded();
        assertThat(page).content().contains("as it converts", "\"kind\":\"conv_2d\"", "ReadVariableOp");

        var graph = Models.frozen("x").toBuilder();
        tenon("inspect", Models.save(graph.build(), folder), "--report", page).succeeded();
        assertThat(page).content().contains("likely inputs", "\"kind\":\"logistic\"");

        graph.getNodeBuilder(2).setOp("BiasAdd").addInput("hidden"); // a bias must be a vector
        tenon("inspect", Models.save(graph.build(), folder), "--report", page).succeeded();
        assertThat(page).content().contains("There is no graph", "\"graphs\":[]");
    }

    @Test
    void aMismatchIsReportedAndStillFails() {
        tenon("convert", CLASSIFIER, "-o", output, "--quantize=float16").succeeded();

        Run run = tenon("verify", CLASSIFIER, output, "--tolerance=1e-12", "--report", page);

        assertThat(run.err()).startsWith("error[mismatch]");
        assertThat(run.status()).isOne();
        assertThat(page).content().contains("\"passed\":false");
    }

    @Test
    void aBadPlaceIsRefusedBeforeAnyWork() throws IOException {
        tenon("convert", CLASSIFIER, "-o", page, "--report", folder.resolve("./page.html"))
                .failed(2, "invalid-option", "--output");
        tenon("convert", CLASSIFIER, "-o", output, "--report", folder.resolve("absent/page.html"))
                .failed(1, "cannot-write", "no folder");
        tenon("convert", CLASSIFIER, "-o", output, "--report", folder.resolve("page.txt"))
                .failed(2, "invalid-option", ".html");
        assertThat(folder).isEmptyDirectory();

        Files.createSymbolicLink(page, output);
        tenon("convert", CLASSIFIER, "-o", output, "--report", page).failed(2, "invalid-option", "--output");
        tenon("convert", CLASSIFIER, "-o", output).succeeded();
        tenon("inspect", output, "--report", page).failed(1, "cannot-write", "being read");
        tenon("verify", CLASSIFIER, output, "--report", page).failed(1, "cannot-write", "being read");
    }
}
