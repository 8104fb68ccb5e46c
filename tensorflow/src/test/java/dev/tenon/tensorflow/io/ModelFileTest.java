package dev.tenon.tensorflow.io;

import static dev.tenon.tensorflow.io.Imports.CLASSIFIER;
import static dev.tenon.tensorflow.io.Imports.assertRefused;
import static dev.tenon.tensorflow.io.Imports.load;
import static dev.tenon.tensorflow.io.Imports.variables;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.TextFormat;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.SavedModel;

class ModelFileTest {
    private static final String GRAPH = "saved_model.pb";
    private static final String INDEX = "variables/variables.index";
    private static final String DATA = "variables/variables.data-00000-of-00001";

    @TempDir
    Path folder;

    private Path classifier() throws IOException {
        return Imports.copy(CLASSIFIER, folder.resolve("model"));
    }

    private static GraphDef graph() {
        TestGraph g = new TestGraph();
        g.op("AddV2", g.input("x", DType.F32, 2), g.random(2)).named("y");
        return g.toGraphDef();
    }

    @Test
    void theHighestVersionIsTaken() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("9")).resolve(GRAPH), "");
        Imports.copy(CLASSIFIER, folder.resolve("10"));
        assertThat(variables(load(folder))).isEqualTo(variables(load(CLASSIFIER.resolve(GRAPH))));
    }

    @Test
    void aSavedModelMayBeText() throws IOException {
        Path model = classifier();
        Files.writeString(
                model.resolve("saved_model.pbtxt"),
                TextFormat.printer().printToString(SavedModel.parseFrom(Files.readAllBytes(model.resolve(GRAPH)))));
        Files.delete(model.resolve(GRAPH));
        assertThat(variables(load(model))).isEqualTo(variables(load(CLASSIFIER)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF", "\r\n# a comment\r\n"})
    void aGraphIsRecognisedByItsContent(String start) throws IOException {
        Path text = Files.writeString(
                folder.resolve("text.pb"), start + TextFormat.printer().printToString(graph()));
        Path binary = Files.write(folder.resolve("binary.pbtxt"), graph().toByteArray());
        assertThat(TfModel.open(text).describe(Set.of()))
                .isEqualTo(TfModel.open(binary).describe(Set.of()));
    }

    @Test
    void theWeightsOfALargeGraphStayInTheFile() throws IOException {
        TestGraph g = new TestGraph();
        Tensor weights = Tensors.random(1, DType.F32, 1 << 21);
        g.op("AddV2", g.input("x", DType.F32), g.constant(weights));
        IrModule module =
                load(Files.write(folder.resolve("graph.pb"), g.toGraphDef().toByteArray()));
        Tensor read = Imports.ops(module, "tf.Const").getFirst().result().constant();
        assertThat(read).isEqualTo(weights);
        assertThat(read.data().isMapped()).isTrue();
    }

    @Test
    void aFaultInTextHasItsLine() throws IOException {
        Path file = Files.writeString(folder.resolve("graph.pbtxt"), "node {\n  name 'x'\n}");
        assertRefused("corrupt-file", () -> load(file)).hasMessageContaining("at 2:");
    }

    @Test
    void deeplyNestedTextIsRefused() throws IOException {
        Path file =
                Files.writeString(folder.resolve("graph.pbtxt"), "node { " + "attr { value { func { ".repeat(20_000));
        assertRefused("corrupt-file", () -> load(file));
    }

    static Stream<Arguments> otherFormats() {
        return Stream.of(
                Arguments.of("model.bin", "\34\0\0\0TFL3", "already a .tflite"),
                Arguments.of("model.zip", "PK\3\4", "zip archive"),
                Arguments.of("model.tgz", "\37\213\10", "gzip"),
                Arguments.of("model.pb", "\10\7\22\7pytorch", "ONNX"),
                Arguments.of("model.pb", "\n<!DOCTYPE html>", "web page"),
                Arguments.of("model.ckpt.index", "\0", "checkpoint"),
                Arguments.of("checkpoint", "model_checkpoint_path: \"a\"", "checkpoint"),
                Arguments.of("notes.txt", "Dear reader", "not a TensorFlow model"),
                Arguments.of("photo.jpg", "\377\330\377\340\0\20JFIF", "not a TensorFlow model"));
    }

    @ParameterizedTest
    @MethodSource("otherFormats")
    void anotherFormatIsNamed(String name, String content, String what) throws IOException {
        Path file = Files.writeString(folder.resolve(name), content, StandardCharsets.ISO_8859_1);
        assertRefused("unknown-format", () -> load(file)).hasMessageContaining(what);
    }

    @Test
    void aPathThatIsNoModelSaysWhatItIs() throws IOException {
        Path model = classifier();
        assertRefused("missing-file", () -> load(folder.resolve("absent")));
        assertRefused("unknown-format", () -> load(folder)).hasMessageContaining("\"model\"");
        assertRefused("unknown-format", () -> load(model.resolve("variables"))).hasMessageContaining("a checkpoint");
        assertRefused("unknown-format", () -> load(model.resolve("variables/variables")))
                .hasMessageContaining("a checkpoint");
    }

    @ParameterizedTest
    @ValueSource(strings = {GRAPH, INDEX, DATA})
    void aDamagedFileIsNamed(String name) throws IOException {
        Path model = classifier();
        Path file = model.resolve(name);
        byte[] whole = Files.readAllBytes(file);
        for (int length : new int[] {0, 1, 7, whole.length / 3}) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertRefused("corrupt-file", () -> load(model)).hasMessageContaining(file.toString());
        }
        Files.writeString(file, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n");
        assertRefused("lfs-pointer", () -> load(model)).hasMessageContaining(file.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {INDEX, DATA})
    void checkpointsMustBeThereAndPassTheirChecksums(String name) throws IOException {
        Path model = classifier();
        byte[] bytes = Files.readAllBytes(model.resolve(name));
        for (int i = 20; i < bytes.length - 200; i += 16) bytes[i] ^= 1;
        Files.write(model.resolve(name), bytes);
        assertRefused("corrupt-file", () -> load(model)).hasMessageContaining("checksum");
        Files.delete(model.resolve(name));
        assertRefused("missing-file", () -> load(model)).hasMessageContaining(name);
    }

    @Test
    void aChangedByteGivesAModuleOrADiagnostic() throws IOException {
        Path model = classifier();
        byte[] whole = Files.readAllBytes(model.resolve(GRAPH));
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 200; i++) {
            byte[] changed = whole.clone();
            changed[random.nextInt(changed.length)] = (byte) random.nextInt(128);
            Files.write(model.resolve(GRAPH), changed);
            try {
                load(model);
                TfModel.open(model).describe(Set.of());
            } catch (Diagnostic e) {
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void snappyCopiesMayOverlap() {
        byte[] compressed = {11, 1 << 2, 'a', 'b', 2 << 2 | 1, 2, 2 << 2 | 2, 1, 0};
        assertThat(Snappy.decompress(Message.of(compressed)).text()).isEqualTo("ababababbbb");
        compressed[5] = 3;
        assertThatThrownBy(() -> Snappy.decompress(Message.of(compressed))).isInstanceOf(MalformedException.class);
    }
}
