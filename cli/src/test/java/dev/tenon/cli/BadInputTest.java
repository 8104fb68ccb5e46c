package dev.tenon.cli;

import static dev.tenon.cli.Models.CLASSIFIER;
import static dev.tenon.cli.Run.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.NdArray;
import dev.tenon.NumpyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.GraphDef;

/** Each fault gives one error and exit status 1, and leaves the old output as it was. */
class BadInputTest {
    private static final String DATA = "variables/variables.data-00000-of-00001";

    @TempDir
    Path folder;

    private Path output;

    @BeforeEach
    void writeAnOldOutput() throws IOException {
        output = Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("model.tflite"), "old");
    }

    @AfterEach
    void theOldOutputSurvives() {
        assertThat(output).hasContent("old");
        assertThat(output.getParent().toFile().list()).containsExactly("model.tflite");
    }

    private Run convert(Path model, String... flags) {
        return tenon(Stream.concat(Stream.of("convert", model, "-o", output), Stream.of(flags))
                .toArray());
    }

    @Test
    void aMissingModel() {
        convert(folder.resolve("absent")).failed(1, "missing-file", "absent");
        tenon("inspect", folder.resolve("absent")).failed(1, "missing-file", "absent");
    }

    @ParameterizedTest
    @ValueSource(strings = {"variables/variables.index", DATA})
    void aMissingPart(String part) throws IOException {
        Path model = Models.copyOfClassifier(folder);
        Files.delete(model.resolve(part));
        convert(model).failed(1, "missing-file", "variables");
    }

    @ParameterizedTest
    @CsvSource({"saved_model.pb, 0", "saved_model.pb, 0.5", "variables/variables.index, 0.5", DATA + ", 0.1"})
    void aTruncatedPart(String part, double kept) throws IOException {
        Path model = Models.copyOfClassifier(folder);
        byte[] bytes = Files.readAllBytes(model.resolve(part));
        Files.write(model.resolve(part), Arrays.copyOf(bytes, (int) (bytes.length * kept)));
        convert(model).failed(1, "corrupt-file", Path.of(part).toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"variables/variables.index", DATA})
    void aFailedChecksum(String part) throws IOException {
        Path model = Models.copyOfClassifier(folder);
        byte[] bytes = Files.readAllBytes(model.resolve(part));
        for (int i = 40; i < bytes.length - 100; i += 100) bytes[i] ^= 1; // only what is used gets checked
        Files.write(model.resolve(part), bytes);
        convert(model).failed(1, "corrupt-file", "checksum");
    }

    @ParameterizedTest
    @ValueSource(strings = {"saved_model.pb", "variables/variables.index", DATA})
    void aGitLfsPointer(String part) throws IOException {
        Path model = Models.copyOfClassifier(folder);
        String pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0".repeat(64) + "\nsize 9000\n";
        Files.writeString(model.resolve(part), pointer);
        convert(model).failed(1, "lfs-pointer", "git lfs pull");
    }

    @ParameterizedTest
    @ValueSource(strings = {"variables", "variables/variables", "variables/variables.index"})
    void aCheckpoint(String path) {
        convert(CLASSIFIER.resolve(path)).failed(1, "unknown-format", "checkpoint");
    }

    @ParameterizedTest
    @CsvSource({"a.pb, <!DOCTYPE html>, web page", "a.txt, Hello there!, a.txt"})
    void anotherFormat(String name, String content, String words) throws IOException {
        convert(Files.writeString(folder.resolve(name), content)).failed(1, "unknown-format", words);
    }

    @Test
    void arraysInPlaceOfTheModel() {
        Path arrays = folder.resolve("in.npz");
        NumpyFiles.write(arrays, Map.of("x", NdArray.ofFloats(new float[1], 1)));
        convert(arrays).failed(1, "unknown-format", "in.npz holds NumPy arrays", "--inputs");
    }

    @Test
    void aTfliteWithBadOffsets() throws IOException {
        convert(Files.writeString(folder.resolve("a.tflite"), "....TFL3"))
                .failed(1, "corrupt-file", "not a valid .tflite");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --signature=train               | unknown-signature | "serving_default"
            --tags=serve,gpu                | unknown-tags      | "serve"
            --input-tensor=picture          | unknown-tensor    | "image"
            --output-tensor=logits          | unknown-tensor    | "scores"
            --input-tensor=image=1x64x64x3  | invalid-shape     | [?, 32, 32, 3]
            """)
    void aNameThatTheModelLacksListsThoseItHas(String flag, String code, String words) {
        convert(CLASSIFIER, flag).failed(1, code, words);
    }

    @Test
    void aCycle() throws IOException {
        GraphDef.Builder graph = Models.frozen("x").toBuilder();
        graph.getNodeBuilder(1).setInput(0, "scope/y");
        convert(Models.save(graph.build(), folder), "--output-tensor=scope/y").failed(1, "invalid-model", "cycle");
    }

    @Test
    void unsupportedOpsAreReportedTogether() throws IOException {
        GraphDef.Builder graph = Models.frozen("x").toBuilder();
        graph.getNodeBuilder(1).setOp("MatrixSquareRoot");
        graph.getNodeBuilder(2).setOp("Cholesky");
        convert(Models.save(graph.build(), folder))
                .failed(
                        1,
                        "unsupported-op",
                        "tf.MatrixSquareRoot",
                        "\"hidden\"",
                        "tf.Cholesky",
                        "\"scope/y\"",
                        "why: ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "bench"})
    void onlyAConversionIsAdvisedToKeepTensorFlowOps(String command) throws IOException {
        GraphDef.Builder graph = Models.frozen("x").toBuilder();
        graph.getNodeBuilder(1).setOp("MatrixSquareRoot");
        Path model = Models.save(graph.build(), folder);
        convert(model).failed(1, "unsupported-op", "--select-tf-ops");
        Run run = tenon(command, model);
        run.failed(1, "unsupported-op", "tf.MatrixSquareRoot", "--output-tensor");
        assertThat(run.err()).doesNotContain("--select-tf-ops");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "tf.MaxPool"(%x) {ksize = [1, 1, 1, 2], strides = [1, 1, 1, 2], padding = "VALID"} | 1x2x2x2xui8 | unsupported-op | across channels
            "tf.Bitcast"(%x) | 1x2x2x4x!tf_type.quint8 | unsupported-type | quint8
            """)
    void whatTensorFlowRunsIsNotCalledInvalid(String op, String type, String code, String words) throws IOException {
        String text = """
                func.func @main(%x: tensor<1x2x2x4xui8>) -> tensor<TYPE> {
                  %y = OP : (tensor<1x2x2x4xui8>) -> tensor<TYPE>
                  return %y : tensor<TYPE>
                }
                """.replace("TYPE", type).replace("OP", op);
        convert(Files.writeString(folder.resolve("m.mlir"), text)).failed(1, code, words);
    }

    @Test
    void aBadOutputIsFoundBeforeTheWork() {
        String laterFault = "--signature=train";
        tenon("convert", CLASSIFIER, laterFault, "-o", folder).failed(1, "cannot-write", "it is a folder");
        tenon("convert", CLASSIFIER, laterFault, "-o", folder.resolve("a/b")).failed(1, "cannot-write", "no folder");
    }

    @Test
    void theModelIsNeverOverwritten() throws IOException {
        Path model = Models.copyOfClassifier(folder);
        tenon("convert", model, "-o", model.resolve(DATA)).failed(1, "cannot-write", "part of a TensorFlow model");
        assertThat(model.resolve(DATA)).hasSameBinaryContentAs(CLASSIFIER.resolve(DATA));
    }
}
