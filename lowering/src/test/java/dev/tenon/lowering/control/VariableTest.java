package dev.tenon.lowering.control;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.Conversions.convert;
import static dev.tenon.lowering.control.Flow.branch;
import static dev.tenon.lowering.control.Flow.call;
import static dev.tenon.lowering.control.Flow.calls;
import static dev.tenon.lowering.control.Flow.loop;
import static dev.tenon.lowering.control.Flow.repeat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.tensorflow.proto.DataType.DT_FLOAT;
import static org.tensorflow.proto.DataType.DT_RESOURCE;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lowering.Conversions;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.InputTensor;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.RealTensorFlow;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.DataType;

class VariableTest {
    private static final Tensor SAVED = Tensors.random(7, F32, 4, 3);

    private final TestGraph g = new TestGraph();
    private final GraphNode n = g.input("n", I32);
    private final GraphNode x = g.input("x", F32, 4, 3);

    private GraphNode variable(String op, long... dims) {
        return g.op(op)
                .named("v")
                .attr("dtype", F32)
                .attr("shape", Arrays.stream(dims).boxed().toList())
                .attr("shared_name", "v");
    }

    private static GraphNode read(TestGraph graph, GraphValue handle) {
        return graph.op("ReadVariableOp", handle).attr("dtype", F32);
    }

    /** Gives the variable its saved value, then makes the same calls of TensorFlow and of the converted model. */
    private Converted assertKeepsState(GraphNode variable, boolean reference, GraphValue output) {
        GraphNode restore = g.op(reference ? "Assign" : "AssignVariableOp", variable, SAVED);
        GraphNode restored = g.op("Identity", 0).after(restore);
        List<Map<String, Tensor>> calls = calls(g, 2, 0, 1, 3);
        List<List<Tensor>> expected = new ArrayList<>();
        try (RealTensorFlow tensorFlow = RealTensorFlow.load(g.toGraphDef())) {
            tensorFlow.run(Map.of(), List.of(restored.name()));
            for (Map<String, Tensor> feeds : calls) expected.add(tensorFlow.run(feeds, List.of(output.name())));
        }
        List<InputTensor> inputs = List.of(new InputTensor("n", null), new InputTensor("x", null));
        IrModule module = TfModel.ofGraphDef(g.toGraphDef().toByteArray())
                .importModule(
                        new ImportOptions(List.of(), Set.of(), inputs, List.of(output.name())), PassContext.checked());
        new Builder(Tf.CONST, module.body(), Location.UNKNOWN)
                .op(TfState.GLOBAL_TENSOR)
                .set(Builtin.SYM_NAME, "v")
                .set(OpDef.VALUE, SAVED)
                .build();
        Converted converted = convert(module);
        Conversions.assertComputes(converted, g, calls, expected);
        return converted;
    }

    @Test
    void unwrittenReferenceIsFrozen() {
        GraphNode v = variable("VariableV2", 4, 3);
        assertThat(assertKeepsState(v, true, g.op("Mul", x, g.op("Identity", v)))
                        .ops())
                .containsExactly("mul");
    }

    @Test
    void gatherAndShapeOfFrozenVariable() {
        GraphNode v = variable("VarHandleOp", 4, 3);
        GraphNode row = g.op("ResourceGather", v, n).attr("dtype", F32);
        GraphNode y = g.op(
                "Mul",
                row,
                g.op("Cast", g.op("Prod", g.op("VariableShape", v), 0)).attr("DstT", F32));
        assertThat(assertKeepsState(v, false, y).ops()).containsExactly("gather", "mul");
    }

    @Test
    void freezingReachesIntoLoopsAndCalls() {
        GraphNode v = variable("VarHandleOp", 4, 3);
        List<DataType> types = List.of(DT_FLOAT, DT_RESOURCE);
        GraphNode y = repeat(
                g,
                n,
                types,
                List.of(x, v),
                (body, a) -> List.of(
                        call(body, types, a.subList(0, 2), (f, b) -> List.of(f.op("Mul", b.get(0), read(f, b.get(1))))),
                        a.get(1)));
        assertThat(assertKeepsState(v, false, y).ops()).contains("while").doesNotContain("var_handle");
    }

    @Test
    void writeInBranchThatIsNeverTakenDoesNotCount() {
        GraphNode v = variable("VarHandleOp", 4, 3);
        GraphNode y = branch(
                g,
                g.op("Less", 1, 0),
                List.of(DT_FLOAT, DT_RESOURCE),
                List.of(x, v),
                (f, a) -> List.of(read(f, a.get(1)).after(f.op("AssignVariableOp", a.get(1), a.get(0)))),
                (f, a) -> List.of(f.op("Mul", a.get(0), read(f, a.get(1)))));
        assertThat(assertKeepsState(v, false, y).ops()).containsExactly("mul");
    }

    @Test
    void variableThatNoOutputDependsOnIsDropped() {
        GraphNode v = variable("VarHandleOp", 4, 3);
        GraphNode y = g.op("Neg", x).after(g.op("AssignAddVariableOp", v, x));
        assertThat(assertKeepsState(v, false, y).ops()).containsExactly("neg");
    }

    @ParameterizedTest
    @ValueSource(strings = {"AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp"})
    void writesLastFromCallToCall(String write) {
        GraphNode v = variable("VarHandleOp", 4, 3);
        GraphNode before = g.op("Tanh", read(g, v));
        assertKeepsState(
                v, false, g.op("Mul", before, read(g, v).after(g.op(write, v, x).after(before))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Assign", "AssignAdd", "AssignSub"})
    void referenceIsReadAfterItsWrite(String write) {
        GraphNode v = variable("VariableV2", 4, 3);
        GraphNode before = g.op("Tanh", v);
        assertKeepsState(v, true, g.op("Mul", before, g.op(write, v, x).after(before)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ResourceScatterUpdate", "ResourceScatterAdd", "ResourceScatterSub"})
    void scattersRows(String write) {
        GraphNode v = variable("VarHandleOp", 4, 3);
        GraphNode row = g.op("Slice", x, g.ints(0, 0), g.ints(1, 3));
        assertKeepsState(v, false, g.op("Neg", read(g, v).after(g.op(write, v, g.op("Reshape", n, g.ints(1)), row))));
    }

    @Test
    void loopsAndBranchesMayWrite() {
        GraphNode v = variable("VarHandleOp", 4, 3);
        List<DataType> types = List.of(DT_FLOAT, DT_RESOURCE);
        GraphNode loop = repeat(
                g,
                n,
                types,
                List.of(x, v),
                (body, a) -> List.of(
                        branch(
                                body,
                                body.op("NotEqual", a.get(2), 1),
                                types,
                                a.subList(0, 2),
                                (f, b) -> List.of(
                                        f.op("Tanh", b.get(0)).after(f.op("AssignAddVariableOp", b.get(1), b.get(0)))),
                                (f, b) -> List.of(f.op("Neg", read(f, b.get(1))))),
                        a.get(1)));
        assertKeepsState(v, false, g.op("AddV2", loop, read(g, v).after(loop)));
    }

    @Test
    void variableMayChangeShape() {
        GraphNode v = variable("VarHandleOp", -1, 3);
        GraphNode longer = g.op("ConcatV2", List.of(read(g, v), x), 0);
        assertKeepsState(v, false, g.op("Neg", read(g, v).after(g.op("AssignVariableOp", v, longer))));
    }

    @Test
    void variableWithoutValueIsRefused() {
        assertRefuses(g, "no saved value for \"v\"", g.op("Mul", x, variable("VariableV2", 4, 3)));
    }

    @Test
    void writeToAnInputIsRefused() {
        assertRefuses(g, "replaced by an input", g.op("Assign", x, SAVED));
    }

    @Test
    void updateDoesNotGiveAVariableItsFirstValue() {
        assertRefuses(g, "no saved value for \"v\"", g.op("AssignAdd", variable("VariableV2", 4, 3), x));
    }

    @ParameterizedTest
    @ValueSource(strings = {"RandomUniform", "RandomStandardNormal"})
    void seededDrawsAreTensorFlows(String op) {
        GraphNode draw =
                g.op(op, g.op("Shape", x)).attr("dtype", F32).attr("seed", 3).attr("seed2", 5);
        assertConverts(g, g.randomFeeds(1), g.op("AddV2", x, draw));
    }

    @Test
    void multinomialDrawsTheOnlyLikelyClass() {
        GraphNode logits = g.op("OneHot", g.op("Reshape", n, g.ints(1)), 4, 0f, -1000f);
        assertConverts(g, calls(g, 2, 0), g.op("Multinomial", logits, 5));
    }
}
