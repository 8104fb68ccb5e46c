package dev.tenon.lowering.math;

import static dev.tenon.ir.DType.*;
import static dev.tenon.lowering.Conversions.assertConverts;

import dev.tenon.testkit.TestGraph;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GradientsTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @ValueSource(
            strings = {"Sigmoid", "Tanh", "Sqrt", "Rsqrt", "Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus"})
    void elementWise(String op) {
        assertConverts(g, g.op(op + "Grad", g.input("a", F32, -1, 4), g.op("Mul", g.input("b", F32, -1, 4), 9f)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NHWC", "NCHW"})
    void bias(String format) {
        assertConverts(g, g.op("BiasAddGrad", g.input("dy", F32, -1, 2, 4, 6)).attr("data_format", format));
    }

    @Test
    void concatOffsets() {
        var shape = g.op("Shape", g.input("x", F32, 2, -1));
        var starts = g.op("ConcatOffset", -1, List.of(shape, g.ints(2, 4), shape));
        assertConverts(g, starts.output(0), starts.output(1), starts.output(2));
    }
}
