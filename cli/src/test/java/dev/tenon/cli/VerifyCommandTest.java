package dev.tenon.cli;

import static dev.tenon.cli.Models.CLASSIFIER;
import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import dev.tenon.ir.DType;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyCommandTest {
    @TempDir
    Path folder;

    private Path graph(String middle) throws IOException {
        TestGraph graph = new TestGraph();
        graph.op("Exp", graph.op(middle, graph.input("x", DType.F32, -1, 4)).named("hidden"))
                .named("y");
        return Files.write(folder.resolve(middle + ".pb"), graph.toGraphDef().toByteArray());
    }

    private Path converted(String middle) throws IOException {
        Path file = folder.resolve(middle + ".tflite");
        assertThat(tenon("convert", graph(middle), "-o", file, "--verify").succeeded())
                .contains("Verified", "Wrote");
        return file;
    }

    @Test
    void theErrorOfEachOutputIsShown() throws IOException {
        assertThat(tenon("verify", graph("Sin"), converted("Sin"), "--seed", 5).succeeded())
                .containsPattern("  y  \\S+  within 1.0e-04\n")
                .contains("Verified");
    }

    @Test
    void aMismatchNamesTheFirstTensor() throws IOException {
        Run run = tenon("verify", graph("Sin"), converted("Tanh"));
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).contains("OVER 1.0e-04").doesNotContain("Verified");
        assertThat(run.err()).startsWith("error[mismatch]").contains("departs is \"hidden\", from tanh");
    }

    @Test
    void jsonComesWhetherItPassesOrNot() throws IOException {
        assertThat(tenon("verify", graph("Sin"), converted("Sin"), "--json").succeeded())
                .startsWith("{")
                .contains("\"version\" : 1", "\"passed\" : true", "\"name\" : \"y\"");
        Run wrong = tenon("verify", graph("Sin"), converted("Tanh"), "--json");
        assertThat(wrong.status()).isOne();
        assertThat(wrong.out()).contains("\"passed\" : false").doesNotContain("OVER");
    }

    /** Counts to {@code end} in steps of {@code step}. */
    private Path counter(int end, int step) throws IOException {
        return Files.writeString(folder.resolve("to" + end + "by" + step + ".mlir"), """
                func.func @main(%x: tensor<i32>) -> tensor<i32> {
                  %zero = stablehlo.constant dense<0> : tensor<i32>
                  %n = stablehlo.while(%i = %zero) : tensor<i32> cond {
                    %end = stablehlo.constant dense<END> : tensor<i32>
                    %more = stablehlo.compare NE, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
                    stablehlo.return %more : tensor<i1>
                  } do {
                    %step = stablehlo.constant dense<STEP> : tensor<i32>
                    %next = stablehlo.add %i, %step : tensor<i32>
                    stablehlo.return %next : tensor<i32>
                  }
                  %y = stablehlo.add %n, %x : tensor<i32>
                  return %y : tensor<i32>
                }
                """.replace("END", "" + end)
                .replace("STEP", "" + step));
    }

    @Test
    void aFileThatAloneLoopsForEverIsWrong() throws IOException {
        Path endless = folder.resolve("endless.tflite");
        tenon("convert", counter(3, 2), "-o", endless).succeeded();
        tenon("verify", counter(3, 1), endless).failed(1, "mismatch", "has not ended after 100000 iterations");
        tenon("verify", endless, endless).failed(1, "cannot-verify", "has not ended");
    }

    @Test
    void aLoopMayBeAsLongAsTheSources() throws IOException {
        Path file = folder.resolve("long.tflite"), inputs = folder.resolve("x.npz");
        tenon("convert", counter(150_000, 1), "-o", file).succeeded();
        NumpyFiles.write(inputs, Map.of("x", NdArray.ofInts(new int[] {1})));
        assertThat(tenon("verify", file, file, "--inputs", inputs).succeeded()).contains("Verified");
    }

    @Test
    void theToleranceAndTheInputsDecide() throws IOException {
        Path file = converted("Tanh");
        assertThat(tenon("verify", graph("Sin"), file, "--tolerance", "0.5").succeeded())
                .contains("within 5.0e-01");
        Path zeros = folder.resolve("zeros.npz");
        NumpyFiles.write(zeros, Map.of("x", NdArray.ofFloats(new float[8], 2, 4)));
        assertThat(tenon("verify", graph("Sin"), file, "--inputs", zeros).succeeded())
                .contains("0.0e+00");
    }

    @Test
    void aFailedConversionKeepsTheOldFile() throws IOException {
        Path old = Files.writeString(folder.resolve("old.tflite"), "old");
        tenon("convert", CLASSIFIER, "-o", old, "--verify", "--tolerance", "0")
                .failed(1, "mismatch", "over the tolerance");
        assertThat(old).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("old.tflite");
    }

    @Test
    void badArgumentsGiveOneError() throws IOException {
        Path source = graph("Sin");
        Path file = converted("Sin");
        tenon("verify", source).failed(2, "invalid-option", "CONVERTED");
        tenon("verify", source, file, "--tolerance", "NaN").failed(2, "invalid-option", "tolerance");
        tenon("verify", source, file, "--tolerance", "tight").failed(2, "invalid-option", "not a number");
        tenon("convert", source, "-o", file, "--tolerance", "1").failed(2, "invalid-option", "needs --verify");
        tenon("verify", source, folder.resolve("none.tflite")).failed(1, "missing-file", "none.tflite");
        Path empty = folder.resolve("empty.npz");
        NumpyFiles.write(empty, Map.of());
        tenon("verify", source, file, "--inputs", empty).failed(2, "invalid-option", "no arrays");
        tenon("verify", source, source).failed(1, "unknown-format", "not a .tflite file");
        tenon("verify", file, folder).failed(1, "unknown-format", "not a .tflite file");
    }
}
