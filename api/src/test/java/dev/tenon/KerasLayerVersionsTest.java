package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Layers without weights, as releases of Keras that made no fixture wrote them, and those that are refused. */
class KerasLayerVersionsTest {
    private static final Tensor IMAGE = Tensor.ofFloats(Shape.of(1, 1, 2, 1), -2, 8);

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2.0.8    | Activation   | 'activation': 'hard_sigmoid'                   | 0.1 1
            2.2.0    | ReLU         | 'max_value': {'type': 'ndarray', 'value': 6.0} | 0 6
            2.0.8    | MaxPooling2D | 'pool_size': [1, 2], 'padding': 'same'         | 8
            3.5.0    | UnitNormalization | 'axis': -1                                | -1 1
            2.0.8    | LeakyReLU    | 'alpha': 0.25                                  | -0.5 8
            2.0.8    | UpSampling2D | 'size': [1, 2]                                 | -2 -2 8 8
            2.3.1    | UpSampling2D | 'size': [1, 2], 'interpolation': 'bilinear'    | -2 3 8 8
            2.3.0-tf | UpSampling2D | 'size': [1, 2], 'interpolation': 'bilinear'    | -2 0.5 5.5 8
            3.8.0    | Rescaling    | 'scale': {'class_name': '__numpy__', 'config': {'value': [0.5]}} | -1 4
            """)
    void computesAsItsVersionDid(String version, String kind, String options, String row) throws IOException {
        Path file = folder.resolve("model.tflite");
        Tenon.load(model(version, kind, options, "{}")).convert().write(file);
        double[] values =
                Arrays.stream(row.split(" ")).mapToDouble(Double::parseDouble).toArray();
        Tensor expected = Tensor.ofDoubles(IMAGE.dtype(), Shape.of(1, 1, values.length, 1), values);
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            Tensors.assertClose(List.of(expected), interpreter.run(List.of(IMAGE)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2.2.4    | Activation     | 'activation': 'gelu'       | {} | "gelu" is not built into
            2.3.1    | Activation     | 'activation': 'leaky_relu' | {} | "leaky_relu" is not built into
            2.15.0   | Activation     | 'activation': 'hard_swish' | {} | "hard_swish" is not built into
            3.8.0    | Activation     | 'activation': {'module': 'builtins', 'class_name': 'function', 'config': 'mish'} | {} | "mish" is not built into
            2.12.0   | Activation     | 'activation': 'mish'       | {} | "mish" is not built into
            2.15.0   | Activation     | 'activation': 'silu'       | {} | "silu" is not built into
            2.15.0   | LayerScale     | 'init_values': 0.1         | {} | custom Python code
            2.15.0   | Dropout        | 'rate': 0.5                | {'training': true} | training=True
            2.2.4-tf | UpSampling2D   | 'size': 2, 'interpolation': 'bilinear' | {} | its interpolation changed
            3.8.0    | RandomCrop     | 'height': 1, 'width': 1    | {} | depends on the release
            2.15.0   | Discretization | 'num_bins': 3              | {} | boundaries were learnt
            3.8.0    | Discretization | 'bin_boundaries': [0], 'sparse': true | {} | sparse=true
            3.8.0    | IntegerLookup  | 'vocabulary': null         | {} | vocabulary is not in
            3.8.0    | IntegerLookup  | 'vocabulary': [-1]         | {} | vocabulary is empty
            3.8.0    | Conv2D         | 'filters': 2, 'kernel_size': 1, 'groups': 2 | {} | a divisor of the channels
            3.8.0    | Conv2D         | 'filters': 1, 'kernel_size': 1, 'padding': 'full' | {} | padding="full"
            2.15.0   | DepthwiseConv2D | 'kernel_size': 1, 'strides': 2, 'dilation_rate': 2 | {} | strides together with
            3.15.0   | Conv2DTranspose | 'filters': 1, 'kernel_size': 2, 'strides': 2, 'padding': 'same', 'output_padding': 0 | {} | output_padding=0
            3.8.0    | AveragePooling2D | 'pool_size': 0           | {} | must be positive
            2.15.0   | BatchNormalization | 'virtual_batch_size': 2 | {} | virtual_batch_size=2
            3.8.0    | GroupNormalization | 'groups': 2            | {} | a divisor of the channels
            3.8.0    | Attention      | 'use_scale': false         | {} | a query, a value
            3.8.0    | Reshape        | 'target_shape': [3]        | {} | cannot reshape
            3.8.0    | Dense          | 'units': 1, 'dtype': {'class_name': 'QuantizedDTypePolicy', 'config': {'mode': 'int8'}} | {} | uantized
            """)
    void refuses(String version, String kind, String options, String arguments, String why) throws IOException {
        Path model = model(version, kind, options, arguments);
        assertThatThrownBy(() -> Tenon.load(model).convert())
                .isInstanceOf(TenonException.class)
                .hasMessageContainingAll(kind + " layer", why);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2.2.4-tf | 'swish' | true
            2.3.1    | 'swish' | true
            2.3.0-tf | 'swish' | false
            2.13.1   | 'mish'  | false
            3.8.0    | 'silu'  | false
            3.8.0    | {'module': 'builtins', 'class_name': 'function', 'config': 'swish'} | true
            """)
    void warnsOfAnActivationThatMayBeTheUsers(String version, String activation, boolean warns) throws IOException {
        Path model = model(version, "Activation", "'activation': " + activation, "{}");
        assertThat(Tenon.load(model).convert().warnings())
                .hasSize(warns ? 1 : 0)
                .allMatch(warning -> warning.contains("read as tf.nn.swish"));
    }

    /** A fixture that has no weights, with one layer for its model. */
    private Path model(String version, String kind, String options, String arguments) throws IOException {
        Path file = KerasFixtures.unpack("reshaping/integers.keras3.keras", folder);
        String config = """
                {'class_name': 'Model', 'config': {'name': 'm', 'layers': [
                  {'class_name': 'InputLayer', 'name': 'x', 'inbound_nodes': [],
                   'config': {'name': 'x', 'batch_input_shape': [1, 1, 2, 1], 'dtype': 'float32'}},
                  {'class_name': '%s', 'name': 'y', 'config': {'name': 'y', %s}, 'inbound_nodes': [[['x', 0, 0, %s]]]}],
                 'input_layers': [['x', 0, 0]], 'output_layers': [['y', 0, 0]]}}
                """.formatted(kind, options, arguments);
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Files.writeString(zip.getPath("config.json"), config.replace('\'', '"'));
            Files.writeString(zip.getPath("metadata.json"), "{\"keras_version\": \"" + version + "\"}");
        }
        return file;
    }
}
