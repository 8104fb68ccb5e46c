package dev.tenon.testkit;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.testkit.Tensors.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.proto.DataType;

class RealTensorFlowTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @EnumSource(names = {"BOOL", "I8", "U16", "I64", "F16", "BF16", "F32", "F64", "C64", "C128", "STRING"})
    void passesFeedsAndConstants(DType dtype) {
        for (long[] dims : new long[][] {{}, {0, 2}, {3, 5}}) {
            Tensor value = Tensors.random(1, dtype, dims);
            var x = g.input("x" + g.inputs().size(), dtype, dims);
            assertClose(
                    List.of(value, value), g.run(Map.of(x.name(), value), g.op("Identity", x), g.constant(value)), 0);
        }
    }

    @Test
    void derivesAttributesFromOperands() {
        var x = g.input("x", F32, -1, 6, 8, 4);
        var y = g.op("Conv2D", x, g.random(3, 3, 4, 6))
                .attr("strides", List.of(1, 2, 1, 1))
                .attr("padding", "SAME");
        var halves = g.op("Split", 3, y).attr("num_split", 2);
        var joined = g.op("ConcatV2", List.of(halves, halves.output(1)), 0);
        assertThat(g.run(g.randomFeeds(1), joined).getFirst().dims()).containsExactly(4, 3, 8, 3);
    }

    @Test
    void runsLoopsAndBranches() {
        var small = g.function("small", f -> List.of(f.op("Less", f.input("i", I32), 100)));
        var twice = g.function("twice", f -> List.of(f.op("Mul", f.input("i", I32), 2)));
        var negate = g.function("negate", f -> List.of(f.op("Neg", f.input("i", I32))));
        var loop = g.op("While", List.of(3)).attr("cond", small).attr("body", twice);
        var branch = g.op("If", false, List.of(loop)).attr("then_branch", twice).attr("else_branch", negate);
        assertThat(Tensors.values(g.run(Map.of(), branch).getFirst())).containsExactly(-192);
    }

    @Test
    void keepsStateBetweenRuns() {
        var counter =
                g.op("VarHandleOp").attr("dtype", F32).attr("shape", List.of()).attr("shared_name", "counter");
        var start = g.op("Identity", 0f).after(g.op("AssignVariableOp", counter, 5f));
        var increment = g.function("increment", f -> {
            var handle = f.input("handle", DataType.DT_RESOURCE);
            return List.of(
                    f.op("ReadVariableOp", handle).attr("dtype", F32).after(f.op("AssignAddVariableOp", handle, 1f)));
        });
        var next = g.op("StatefulPartitionedCall", List.of(counter)).attr("f", increment);
        try (var tensorFlow = RealTensorFlow.load(g.toGraphDef())) {
            tensorFlow.run(Map.of(), List.of(start.name()));
            tensorFlow.run(Map.of(), List.of(next.name()));
            assertThat(Tensors.values(
                            tensorFlow.run(Map.of(), List.of(next.name())).getFirst()))
                    .containsExactly(7);
        }
    }

    @Test
    void failsWithTensorFlowsMessage() {
        var sum = g.op("AddV2", g.random(2), g.random(3));
        assertThatThrownBy(() -> g.run(Map.of(), sum)).hasMessageContaining("Dimensions must be equal");
    }

    @Test
    void runsTheExamples() {
        try (var classifier = RealTensorFlow.load(Path.of("../examples/classifier"));
                var encoder = RealTensorFlow.load(Path.of("../examples/encoder"))) {
            assertThat(classifier.signatureKeys()).containsExactly("serving_default");
            Tensor image = Tensors.random(1, F32, 3, 32, 32, 3);
            Tensor scores =
                    classifier.run("serving_default", Map.of("image", image)).get("scores");
            assertThat(Arrays.stream(Tensors.values(scores)).sum()).isCloseTo(3, within(1e-5));
            Tensor tokens = Tensors.uniform(1, I32, 0, 64, 2, 12);
            assertThat(encoder.run("serving_default", Map.of("tokens", tokens))
                            .get("features")
                            .dims())
                    .containsExactly(2, 12, 16);
        }
    }
}
