package dev.tenon.lowering.control;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.control.Flow.branch;
import static dev.tenon.lowering.control.Flow.call;
import static dev.tenon.lowering.control.Flow.calls;
import static dev.tenon.lowering.control.Flow.function;
import static org.assertj.core.api.Assertions.assertThat;
import static org.tensorflow.proto.DataType.DT_FLOAT;

import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestFunction;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.DataType;

class BranchTest {
    private static final List<DataType> FLOAT = List.of(DT_FLOAT);

    private final TestGraph g = new TestGraph();
    private final GraphNode n = g.input("n", I32);

    private static Flow.Body unary(String op) {
        return (f, a) -> List.of(f.op(op, a.getFirst()));
    }

    private GraphNode positive() {
        return g.op("Greater", n, 0);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, -1})
    void runsEitherBranch(long rows) {
        GraphNode y = branch(g, positive(), FLOAT, List.of(g.input("x", F32, rows, 3)), unary("Tanh"), unary("Neg"));
        assertThat(assertConverts(g, calls(g, 1, 0, 1), y).ops()).containsExactly("greater", "if", "tanh", "neg");
    }

    @Test
    void branchesMayDifferInShape() {
        GraphNode y = branch(
                g,
                positive(),
                FLOAT,
                List.of(g.input("x", F32, 4)),
                unary("Neg"),
                (f, a) -> List.of(f.op("Tile", a.getFirst(), f.ints(2))));
        assertConverts(g, calls(g, 1, 0, 1), g.op("Shape", y), y);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, -1})
    void resultsMayBeInputsConstantsRepeatsOrShapes(long rows) {
        GraphNode y = branch(
                g,
                positive(),
                FLOAT,
                List.of(g.input("x", F32, rows, 3)),
                (f, a) -> {
                    GraphNode twice = f.op("Neg", a.getFirst());
                    return List.of(twice, twice, a.getFirst(), f.op("Shape", twice), f.random(2));
                },
                (f, a) -> List.of(
                        a.getFirst(),
                        f.op("Abs", a.getFirst()),
                        f.op("Tanh", a.getFirst()),
                        f.op("Mul", f.op("Shape", a.getFirst()), 2),
                        f.random(2)));
        assertConverts(g, calls(g, 1, 0, 1, 0), y, y.output(1), y.output(2), y.output(3), y.output(4));
    }

    @Test
    void constantConditionLeavesOneBranch() {
        GraphNode y = branch(
                g, g.op("Less", 3, 2), FLOAT, List.of(g.input("x", F32, 2, 2)), unary("MatrixInverse"), unary("Neg"));
        assertThat(assertConverts(g, y).ops()).containsExactly("neg");
    }

    @Test
    void numberIsTrueUnlessZero() {
        GraphNode y = branch(g, n, FLOAT, List.of(g.input("x", F32, 3)), unary("Tanh"), unary("Neg"));
        assertConverts(g, calls(g, -2, 0, 1), y);
    }

    @Test
    void vectorIsTrueUnlessEmpty() {
        GraphNode falsehoods = g.op("Fill", g.op("Reshape", n, g.ints(1)), false);
        GraphNode y = branch(g, falsehoods, FLOAT, List.of(g.input("x", F32, 3)), unary("Tanh"), unary("Neg"));
        assertConverts(g, calls(g, 1, 0, 2), y);
    }

    @Test
    void caseTakesItsLastBranchWhenOutOfRange() {
        List<TestFunction> branches = Stream.of("Tanh", "Neg", "Abs")
                .map(op -> function(g, FLOAT, unary(op)))
                .toList();
        GraphNode y = g.op("Case", n, List.of(g.input("x", F32, 3))).attr("branches", branches);
        assertConverts(g, calls(g, 0, 1, 2, 3, -1), y);
    }

    @Test
    void unusedResultIsNotComputed() {
        GraphNode y = branch(
                g,
                positive(),
                FLOAT,
                List.of(g.input("x", F32, 2, 2)),
                (f, a) -> List.of(f.op("Neg", a.getFirst()), f.op("Erf", a.getFirst())),
                (f, a) -> List.of(f.op("Abs", a.getFirst()), a.getFirst()));
        assertThat(assertConverts(g, calls(g, 0, 1), y).ops()).containsExactly("greater", "if", "neg", "abs");
    }

    @Test
    void callsAndChecksLeaveNothing() {
        GraphNode y = call(g, FLOAT, List.of(g.input("x", F32, -1, 3)), (f, a) -> {
            GraphNode check =
                    f.op("Assert", f.op("GreaterEqual", f.op("Size", a.getFirst()), 0), List.of(a.getFirst()));
            GraphNode checked = f.op("CheckNumerics", f.op("StopGradient", a.getFirst()))
                    .attr("message", "x")
                    .after(check);
            return List.of(call(f, FLOAT, List.of(f.op("IdentityN", List.of(checked))), unary("Neg")));
        });
        Converted converted = assertConverts(g, y);
        assertThat(converted.ops()).containsExactly("neg");
        assertThat(converted.context().warnings()).anyMatch(warning -> warning.contains("dropped 1 assertion"));
    }
}
