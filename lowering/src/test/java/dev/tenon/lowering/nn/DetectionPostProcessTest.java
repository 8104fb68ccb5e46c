package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.TextFormat;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.target.MicroReport;
import dev.tenon.lowering.Conversions;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.InputTensor;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestFunction;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;

/** The Object Detection API ends an SSD with a function that returns zeros, and marks it as TFLite's operator. */
class DetectionPostProcessTest {
    private static final String OPERATOR = "TFLite_Detection_PostProcess";
    private static final Tensor ANCHORS = Tensors.of(F32, new double[] {1, 1, 2, 2, 1, 1, 2, 2, 5, 5, 2, 2}, 3, 4);

    private final PassContext context = PassContext.checked();

    @Test
    void theMarkedFunctionBecomesTheOperator() throws IOException {
        Conversions.Converted converted = convert(mark(OPERATOR, 2, 1, true), ANCHORS);
        Tensor offsets = Tensors.of(F32, new double[] {0, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 0}, 1, 3, 4);
        Tensor scores = Tensors.of(F32, new double[] {0, 0.9, 0, 0, 0.8, 0, 0, 0, 0.6}, 1, 3, 3);
        // The second box is the first again, and the third moves down by half its height.
        List<Tensor> expected = List.of(
                Tensors.of(F32, new double[] {0, 0, 2, 2, 5, 4, 7, 6}, 1, 2, 4),
                Tensors.of(F32, new double[] {0, 1}, 1, 2),
                Tensors.of(F32, new double[] {0.9, 0.6}, 1, 2),
                Tensors.of(F32, new double[] {2}, 1));
        Conversions.assertComputes(converted, List.of(List.of(offsets, scores)), List.of(expected));
        assertThat(MicroReport.of(converted.module()).toString()).contains("AddDetectionPostprocess");
    }

    @Test
    void anotherMarkLeavesTheBody() throws IOException {
        assertThat(convert(mark("other", 2, 1, true), ANCHORS).ops()).doesNotContain("custom");
        assertThat(context.warnings()).isEmpty();
    }

    @Test
    void aBodyThatMayBeAPlaceholderIsWarnedOf() throws IOException {
        String mark = "func { name: 'mine' attr { key: 'tfl_fusable_op' value { b: true } } }";
        assertThat(convert(mark, ANCHORS).ops()).doesNotContain("custom");
        assertThat(context.warnings()).singleElement().asString().contains("\"mine\"", "placeholder");
    }

    /** Few enough detections to fill every place, since the interpreter leaves the others unwritten. */
    @ParameterizedTest
    @CsvSource({"9, 1, true", "5, 1, false", "4, 2, false"})
    void tenonChoosesTheInterpretersBoxes(int most, int classesPerBox, boolean byClass) throws IOException {
        double[] anchors = Arrays.stream(Tensors.random(1, F32, 40, 4).doubles())
                .map(x -> 1 + x / 2)
                .toArray();
        Conversions.Converted converted =
                convert(mark(OPERATOR, most, classesPerBox, byClass), Tensors.of(F32, anchors, 40, 4));
        List<Tensor> inputs = List.of(Tensors.random(2, F32, 1, 40, 4), Tensors.random(3, F32, 1, 40, 3));
        try (LiteRt interpreter = LiteRt.load(converted.file(), LiteRt.Kernels.BUILTIN)) {
            List<Tensor> expected = interpreter.run(inputs);
            assertThat(expected.getLast().asDouble()).isEqualTo(most);
            Conversions.assertComputes(converted, List.of(inputs), List.of(expected));
        }
    }

    private static String mark(String name, int most, int classesPerBox, boolean byClass) {
        return """
            func { name: "%s"
              attr { key: "max_detections" value { i: %d } } attr { key: "max_classes_per_detection" value { i: %d } }
              attr { key: "num_classes" value { i: 2 } } attr { key: "use_regular_nms" value { b: %b } }
              attr { key: "nms_score_threshold" value { f: 0.3 } } attr { key: "nms_iou_threshold" value { f: 0.5 } }
              attr { key: "y_scale" value { f: 10 } } attr { key: "x_scale" value { f: 10 } }
              attr { key: "h_scale" value { f: 5 } } attr { key: "w_scale" value { f: 5 } } }
            """.formatted(name, most, classesPerBox, byClass);
    }

    private Conversions.Converted convert(String mark, Tensor anchors) throws IOException {
        TestGraph g = new TestGraph();
        TestFunction standIn = g.function("stand_in", f -> {
            for (String name : List.of("offsets", "scores", "anchors")) f.input(name, F32);
            return List.of(f.scalar(0f), f.scalar(0f), f.scalar(0f), f.scalar(0f));
        });
        long count = anchors.shape().dim(0);
        g.op(
                        "PartitionedCall",
                        List.of(g.input("offsets", F32, 1, count, 4), g.input("scores", F32, 1, count, 3), anchors))
                .attr("f", standIn)
                .named("y");
        GraphDef.Builder graph = g.toGraphDef().toBuilder();
        graph.getLibraryBuilder().getFunctionBuilder(0).putAttr("_implements", TextFormat.parse(mark, AttrValue.class));
        List<InputTensor> inputs = List.of(new InputTensor("offsets", null), new InputTensor("scores", null));
        ImportOptions options = new ImportOptions(List.of(), Set.of(), inputs, List.of("y:0", "y:1", "y:2", "y:3"));
        return Conversions.convert(
                TfModel.ofGraphDef(graph.build().toByteArray()).importModule(options, context));
    }
}
