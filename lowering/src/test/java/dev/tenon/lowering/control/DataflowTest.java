package dev.tenon.lowering.control;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.Conversions.convert;
import static dev.tenon.lowering.control.Flow.calls;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.InputTensor;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.RealTensorFlow;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** The control flow of TensorFlow 1, wired as tf.cond and tf.while_loop wire it. */
class DataflowTest {
    private final TestGraph g = new TestGraph();
    private final GraphNode n = g.input("n", I32);
    private final GraphNode x = g.input("x", F32, 4, 3);
    /** For each Merge at the head of a loop, the NextIteration that is its second input. */
    private final Map<String, String> backEdges = new HashMap<>();

    private GraphNode cond(
            GraphValue predicate,
            GraphValue value,
            UnaryOperator<GraphValue> ifTrue,
            UnaryOperator<GraphValue> ifFalse) {
        return g.op(
                "Merge",
                List.of(
                        ifFalse.apply(g.op("Switch", value, g.op("Identity", predicate))
                                .output(0)),
                        ifTrue.apply(g.op("Switch", value, predicate).output(1))));
    }

    private GraphNode enter(String frame, Object value, boolean constant) {
        return g.op("Enter", value).attr("frame_name", frame).attr("is_constant", constant);
    }

    /** The body gets the turn's number and the value. */
    private GraphNode repeat(String frame, GraphValue count, GraphValue first, BinaryOperator<GraphValue> body) {
        GraphNode turn = head(enter(frame, g.scalar(0).after(g.op("Identity", first)), false));
        GraphNode value = head(enter(frame, first, false));
        GraphNode more = g.op("LoopCond", g.op("Less", turn, enter(frame, count, true)));
        GraphNode pivot = g.op("Identity", g.op("Switch", turn, more).output(1));
        GraphNode routed = g.op("Switch", value, more);
        backEdges.put(
                turn.name(),
                g.op("NextIteration", g.op("AddV2", pivot, g.scalar(1).after(pivot)))
                        .name());
        backEdges.put(
                value.name(),
                g.op("NextIteration", body.apply(pivot, g.op("Identity", routed.output(1))))
                        .name());
        return g.op("Exit", routed);
    }

    private GraphNode head(GraphNode enter) {
        return g.op("Merge", List.of(enter, enter));
    }

    private List<String> assertRaises(GraphValue output) {
        GraphDef.Builder graph = g.toGraphDef().toBuilder();
        for (NodeDef.Builder node : graph.getNodeBuilderList()) {
            if (backEdges.containsKey(node.getName())) node.setInput(1, backEdges.get(node.getName()));
        }
        List<InputTensor> inputs = List.of(new InputTensor("n", null), new InputTensor("x", null));
        Converted converted = convert(TfModel.ofGraphDef(graph.build().toByteArray())
                .importModule(
                        new ImportOptions(List.of(), Set.of(), inputs, List.of(output.name())), PassContext.checked()));
        for (LiteRt.Kernels kernels : LiteRt.Kernels.values()) {
            try (LiteRt interpreter = LiteRt.load(converted.file(), kernels)) {
                for (Map<String, Tensor> feeds : calls(g, 3, 0, 1, 2)) {
                    Tensors.assertClose(
                            RealTensorFlow.run(graph.build(), feeds, List.of(output.name())),
                            interpreter.run(List.of(feeds.get("n"), feeds.get("x"))));
                }
            }
        }
        return converted.ops();
    }

    private UnaryOperator<GraphValue> apply(String op) {
        return value -> g.op(op, value);
    }

    @Test
    void switchAndMergeBecomeABranch() {
        assertThat(assertRaises(cond(g.op("Greater", n, 1), x, apply("Tanh"), apply("Neg"))))
                .containsExactly("greater", "if", "tanh", "neg");
    }

    @Test
    void branchesOnOnePredicateMayFollowEachOther() {
        GraphNode predicate = g.op("Greater", n, 1);
        GraphNode first = cond(predicate, x, apply("Tanh"), value -> value);
        assertRaises(cond(predicate, g.op("Sin", first), apply("Abs"), apply("Neg")));
    }

    @Test
    void branchesNest() {
        GraphNode outer = g.op("Greater", n, 1);
        GraphValue inner = g.op("Switch", g.op("Greater", n, 2), outer).output(1);
        assertRaises(cond(outer, x, value -> cond(inner, value, apply("Tanh"), apply("Abs")), apply("Neg")));
    }

    @Test
    void frameBecomesALoop() {
        assertThat(assertRaises(repeat(
                        "loop", n, x, (turn, value) -> g.op("Sin", g.op("Mul", value, enter("loop", x, true))))))
                .containsExactly("while", "less", "mul", "sin", "add");
    }

    @Test
    void loopsFollowAndHoldEachOther() {
        GraphNode first =
                repeat("outer", n, x, (turn, value) -> repeat("inner", turn, value, (_, inner) -> g.op("Cos", inner)));
        assertRaises(repeat("after", n, first, (_, value) -> g.op("Neg", value)));
    }

    @Test
    void loopsAndBranchesHoldEachOther() {
        GraphNode outer = g.op("Greater", n, 0);
        GraphValue count = g.op("Switch", n, outer).output(1);
        assertRaises(cond(
                outer,
                x,
                first -> repeat(
                        "loop",
                        count,
                        first,
                        (turn, value) -> cond(
                                g.op("Equal", turn, g.scalar(1).after(turn.node())),
                                value,
                                apply("Cos"),
                                apply("Neg"))),
                apply("Abs")));
    }

    @Test
    void tensorArraysBecomeTensors() {
        GraphNode rows = g.op("TensorArrayV3", 4).attr("dtype", F32);
        GraphNode filled = g.op("TensorArrayScatterV3", rows, g.ints(3, 1, 0, 2), x, rows.output(1));
        GraphNode results = g.op("TensorArrayV3", 4).attr("dtype", F32);
        GraphNode flow = repeat("loop", g.scalar(4), results.output(1), (turn, value) -> {
            GraphNode row = g.op("TensorArrayReadV3", enter("loop", rows, true), turn, enter("loop", filled, true))
                    .attr("dtype", F32);
            return g.op("TensorArrayWriteV3", enter("loop", results, true), turn, g.op("Tanh", row), value);
        });
        GraphNode all = g.op("Range", 0, g.op("TensorArraySizeV3", results, flow), 1);
        assertRaises(g.op("TensorArrayGatherV3", results, all, flow).attr("dtype", F32));
    }

    @Test
    void randomDrawThatConditionAndBodyShareIsRefused() {
        GraphNode value = head(enter("loop", x, false));
        GraphNode draw = g.op("RandomUniform", g.ints().after(value)).attr("dtype", F32);
        GraphNode routed = g.op(
                "Switch",
                value,
                g.op("LoopCond", g.op("Less", draw, g.scalar(0.5f).after(value))));
        backEdges.put(
                value.name(),
                g.op("NextIteration", g.op("Mul", routed.output(1), draw)).name());
        assertThatThrownBy(() -> assertRaises(g.op("Exit", routed)))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining("it has state");
    }

    @Test
    void resultOfOneSideOnlyIsRefused() {
        assertRefuses(g, "only one side of a Switch", g.op("Neg", g.op("Switch", x, g.op("Greater", n, 1))));
    }

    @Test
    void mergeOfUnrelatedValuesIsRefused() {
        GraphValue one = g.op("Switch", x, g.op("Greater", n, 1)).output(1);
        GraphValue other = g.op("Switch", x, g.op("Less", n, 2)).output(1);
        assertRefuses(g, "two sides of one predicate", g.op("Merge", List.of(one, other)));
    }
}
