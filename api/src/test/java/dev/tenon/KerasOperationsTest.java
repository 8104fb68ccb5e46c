package dev.tenon;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Operations that are refused, or that older releases computed otherwise. {@link KerasLayersTest} has the rest. */
class KerasOperationsTest {
    private static final String X = "{'class_name': '__keras_tensor__', 'config': {'keras_history': ['x', 0, 0]}}";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Eig     |                                  |                        | does not know
            Average |                                  |                        | does not know
            Sum     | , 'axis': 1, 'where': true       |                        | where=true
            Sum     | , 'axis': 3                      |                        | axis
            Exp     |                                  | , 2                    | argument number 2
            Squeeze |                                  |                        | its rank depends on
            Norm    | , 'ord': 'nuc', 'axis': [1, 2]   |                        | ord="nuc"
            Pad     | , 'pad_width': 1, 'mode': 'wrap' |                        | mode="wrap"
            Split   | , 'indices_or_sections': 0       |                        | number of parts
            GetItem |                                  | , [0, [1, 0]]          | a subscript must be
            Add     |                                  | , [[1.0], [2.0]]       | backends disagree
            Add     |                                  | , [[1.0, 2.0], [3.0]]  | rows have one length
            """)
    void refusesKerasOps(String kind, String options, String arguments, String why) throws IOException {
        String layer = """
                'module': 'keras.src.ops.numpy', 'class_name': '%s', 'config': {'name': 'y' %s},
                'inbound_nodes': [{'args': [%s %s], 'kwargs': {}}]
                """.formatted(kind, options == null ? "" : options, X, arguments == null ? "" : arguments);
        assertRefused("3.8.0", layer, why);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            TFOpLambda        | 'function': 'linalg.svd'                 | {}                | "tf.linalg.svd"
            TFOpLambda        | 'function': 'compat.v1.nn.dropout'       | {'rate': 0.5}     | "tf.nn.dropout"
            TFOpLambda        | 'function': 'nn.embedding_lookup'        | {'ids': 0, 'max_norm': 1} | "max_norm"
            TFOpLambda        | 'function': 'gather_nd'                  | {'indices': [0], 'batch_dims': 1} | batch_dims=1
            TFOpLambda        | 'function': 'image.resize'               | {'size': [2, 2]}  | of rank 4
            TensorFlowOpLayer | 'node_def': {'op': 'PyFunc'}             | {}                | the op "PyFunc"
            TensorFlowOpLayer | 'node_def': {'op': 'Neg'}                | {}                | attribute T is missing
            TensorFlowOpLayer | 'node_def': {'op': 'Sub', 'attr': {'T': {'type': 'DT_FLOAT'}}} | {} | takes 2 operands
            TensorFlowOpLayer | 'node_def': {'op': 'Neg', 'attr': {'T': {'type': 'float'}}}    | {} | value of an attribute
            """)
    void refusesFunctions(String kind, String options, String arguments, String why) throws IOException {
        String layer = "'class_name': '%s', 'config': {'name': 'y', %s}, 'inbound_nodes': [['x', 0, 0, %s]]"
                .formatted(kind, options, arguments);
        assertRefused("2.15.0", layer, why);
    }

    @ParameterizedTest
    @CsvSource({"3.3.3, I32, 2", "3.8.0, F32, 2.5"})
    void earlyKerasResizesToTheTypeOfTheImage(String version, DType dtype, double mean) throws IOException {
        String layer = """
                'module': 'keras.src.ops.image', 'class_name': 'Resize', 'config': {'name': 'y', 'size': [1, 1]},
                'inbound_nodes': [{'args': [%s], 'kwargs': {}}]
                """.formatted(X);
        Path file = folder.resolve("model.tflite");
        Tenon.load(model(version, "[1, 1, 2, 1]", "int32", layer)).convert().write(file);
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            Tensors.assertClose(
                    List.of(Tensor.ofDoubles(dtype, Shape.of(1, 1, 1, 1), mean)),
                    interpreter.run(List.of(Tensor.ofLongs(DType.I32, Shape.of(1, 1, 2, 1), 1, 4))));
        }
    }

    /** Only a column that Keras 3.7 would add as a row is in doubt. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3.6.0 | [[1.0], [2.0]] | 1 | 2
            3.7.0 | [1.0, 2.0]     | 2 | 1
            3.7.0 | [[[1.0, 2.0]]] | 2 | 1
            """)
    void addsABias(String version, String bias, float topRight, float bottomLeft) throws IOException {
        String layer = """
                'module': 'keras.src.ops.numpy', 'class_name': 'Add', 'config': {'name': 'y'},
                'inbound_nodes': [{'args': [%s, %s], 'kwargs': {}}]
                """.formatted(X, bias);
        Path file = folder.resolve("model.tflite");
        Tenon.load(model(version, "[null, 2, 2]", "float32", layer)).convert().write(file);
        Shape shape = Shape.of(1, 2, 2);
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            Tensors.assertClose(
                    List.of(Tensor.ofFloats(shape, 11, topRight, bottomLeft, 2)),
                    interpreter.run(List.of(Tensor.ofFloats(shape, 10, 0, 0, 0))));
        }
    }

    private void assertRefused(String version, String layer, String why) throws IOException {
        Path file = model(version, "[null, 2, 2]", "float32", layer);
        assertThatThrownBy(() -> Tenon.load(file).convert())
                .isInstanceOf(TenonException.class)
                .hasMessageContainingAll("layer \"y\"", why);
    }

    /** Puts the layer into a fixture that has no weights. */
    private Path model(String version, String shape, String dtype, String layer) throws IOException {
        Path file = KerasFixtures.unpack("operations/operators.keras3.keras", folder);
        String config = """
                {'class_name': 'Functional', 'config': {'name': 'm', 'layers': [
                  {'class_name': 'InputLayer', 'name': 'x', 'inbound_nodes': [],
                   'config': {'name': 'x', 'batch_input_shape': %s, 'dtype': '%s'}},
                  {'name': 'y', %s}],
                 'input_layers': [['x', 0, 0]], 'output_layers': [['y', 0, 0]]}}
                """.formatted(shape, dtype, layer);
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Files.writeString(zip.getPath("config.json"), config.replace('\'', '"'));
            Files.writeString(zip.getPath("metadata.json"), "{\"keras_version\": \"" + version + "\"}");
        }
        return file;
    }
}
