package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Tensor;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Converts each fixture, and holds the real interpreter's results against real Keras's. */
class KerasLayersTest {
    @TempDir
    Path folder;

    /** {@code -Dfixtures=core/dense} chooses some. */
    static Stream<String> fixtures() throws IOException {
        return KerasFixtures.names().stream().filter(name -> name.startsWith(System.getProperty("fixtures", "")));
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void agreesWithKeras(String name) throws IOException {
        Path file = folder.resolve("model.tflite");
        Tenon.load(KerasFixtures.unpack(name, folder)).convert().write(file);
        Map<String, NdArray> arrays = NumpyFiles.read(KerasFixtures.unpack(name + ".npz", folder));
        assertThat(arrays).containsKey("0.out.0");
        for (LiteRt.Kernels kernels : LiteRt.Kernels.values()) {
            try (LiteRt interpreter = LiteRt.load(file, kernels)) {
                for (int run = 0; arrays.containsKey(run + ".in.0"); run++)
                    Tensors.assertClose(select(arrays, run + ".out."), interpreter.run(select(arrays, run + ".in.")));
            }
        }
    }

    private static List<Tensor> select(Map<String, NdArray> arrays, String prefix) {
        return arrays.entrySet().stream()
                .filter(array -> array.getKey().startsWith(prefix))
                .map(array -> array.getValue().tensor())
                .toList();
    }
}
