package dev.tenon.cli;

import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import dev.tenon.ir.DType;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
    private static final float[] X = {-2, -1, 0, 0.5f, 1, 2, 3, 4};

    @TempDir
    Path folder;

    private Path model, inputs, output;

    @BeforeEach
    void writeAModelAndItsInputs() throws IOException {
        model = Models.save(Models.frozen("x"), folder);
        inputs = save("in.npz", Map.of("x", NdArray.ofFloats(X, 2, 4)));
        output = folder.resolve("out.npz");
    }

    private Path save(String name, Map<String, NdArray> arrays) {
        NumpyFiles.write(folder.resolve(name), arrays);
        return folder.resolve(name);
    }

    private static void assertHolds(NdArray actual, DoubleUnaryOperator function) {
        double[] expected = IntStream.range(0, X.length)
                .mapToDouble(i -> function.applyAsDouble(X[i]))
                .toArray();
        assertThat(actual.shape()).containsExactly(2L, 4L);
        assertThat(actual.doubles()).containsExactly(expected, within(1e-5));
    }

    private static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }

    @Test
    void writesTheOutputsByName() {
        assertThat(tenon("run", model, "--inputs", inputs, "-o", output, "--threads=2")
                        .succeeded())
                .contains("scope/y: float32 2x4", "Wrote " + output);
        assertHolds(NumpyFiles.read(output).get("scope/y"), x -> sigmoid(Math.tanh(x)));
    }

    @Test
    void runsAPartOfAGraphFromNpyToNpy() {
        Path x = save("any.npy", NumpyFiles.read(inputs)), y = folder.resolve("y.npy");
        tenon("run", model, "--inputs", x, "-o", y, "--output-tensor=hidden").succeeded();
        assertHolds(NumpyFiles.read(y).get("y"), Math::tanh);
        tenon("run", model, "--inputs", x, "-o", y, "--input-tensor=hidden=?x4").succeeded();
        assertHolds(NumpyFiles.read(y).get("y"), RunCommandTest::sigmoid);
    }

    @Test
    void runsAConvertedFileAsItsSource() {
        Path file = folder.resolve("model.tflite");
        tenon("convert", model, "-o", file).succeeded();
        tenon("run", file, "--inputs", inputs, "-o", output).succeeded();
        assertHolds(NumpyFiles.read(output).get("scope/y"), x -> sigmoid(Math.tanh(x)));
    }

    @Test
    void printsTheFirstValuesWithoutAnOutputFile() {
        Path zeros = save("zeros.npz", Map.of("x", NdArray.ofFloats(new float[8], 2, 4)));
        assertThat(tenon("run", model, "--inputs", zeros).succeeded())
                .isEqualTo("scope/y: float32 2x4  [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, ...]\n");
    }

    @Test
    void badInputLeavesTheOldOutput() throws IOException {
        Files.writeString(output, "old");
        Path wide = save("wide.npz", Map.of("x", NdArray.ofFloats(X, 1, 8)));
        tenon("run", model, "--inputs", wide, "-o", output)
                .failed(1, "invalid-input", "expected float32 ?x4, got float32 1x8");
        tenon("run", model, "-o", output).failed(1, "invalid-input", "x: float32 ?x4");
        tenon("run", model, "--inputs", folder.resolve("absent"), "-o", output).failed(1, "missing-file", "absent");
        tenon("run", model, "--inputs", folder, "-o", output).failed(1, "unreadable-file", "folder");
        tenon("run", model, "--inputs", model, "-o", output).failed(1, "unknown-format", "numpy.savez");
        assertThat(output).hasContent("old");
    }

    @Test
    void refusesWrongUsage() {
        tenon("run", model, "--inputs", inputs, "--threads=0").failed(2, "invalid-option", "1 to 1024");
        tenon("run", model, "--inputs", inputs, "--inputs", inputs).failed(2, "invalid-option", "two files");
        tenon("run", model, "--signature=a", "--signature=b").failed(2, "invalid-option", "one signature");
        tenon("run", model, "--inputs", inputs, "-o", model).failed(2, "invalid-option", "replace the model");
        tenon("run", model, "--inputs", inputs, "-o", inputs).failed(2, "invalid-option", "replace the inputs");
        tenon("convert", model, "--verify", "--inputs", inputs, "-o", inputs)
                .failed(2, "invalid-option", "replace the inputs");
    }

    @Test
    void saysWhereArraysWentByPosition() throws IOException {
        TestGraph graph = new TestGraph();
        graph.op("Sub", graph.input("a", DType.F32), graph.input("b", DType.F32))
                .named("y");
        Path difference = Models.save(graph.toGraphDef(), Files.createDirectory(folder.resolve("two")));
        NdArray five = NdArray.ofFloats(new float[] {5}), two = NdArray.ofFloats(new float[] {2});
        Path unnamed = save("unnamed.npz", new TreeMap<>(Map.of("arr_0", five, "arr_1", two)));
        assertThat(tenon("run", difference, "--inputs", unnamed).succeeded())
                .isEqualTo("By position: arr_0 is a, arr_1 is b\ny: float32 scalar  [3.0]\n");
        Path b = save("b.npy", Map.of("b", five)), a = save("a.npy", Map.of("a", two));
        assertThat(tenon("run", difference, "--inputs", b, "--inputs", a).succeeded())
                .isEqualTo("y: float32 scalar  [-3.0]\n");
    }

    @Test
    void aCustomOperatorIsNamed() throws IOException {
        TestGraph graph = new TestGraph();
        graph.op("BesselI0e", graph.input("x", DType.F32, 2, 4));
        Path source = Models.save(graph.toGraphDef(), Files.createDirectory(folder.resolve("custom")));
        Path file = folder.resolve("custom.tflite");
        assertThat(tenon("convert", source, "-o", file, "--allow-custom-ops").status())
                .isZero();
        tenon("run", file, "--inputs", inputs, "-o", output)
                .failed(1, "unsupported-op", "BesselI0e", "custom operator");
        assertThat(output).doesNotExist();
    }
}
