package dev.tenon.tensorflow.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecutorToFunctionalTest {
    private final TestGraph g = new TestGraph();
    private final GraphNode x = g.input("x", DType.F32, 2);

    private Func flatten(GraphValue... outputs) {
        List<String> names = Stream.of(outputs).map(GraphValue::name).toList();
        IrModule module = TfModel.ofGraphDef(g.toGraphDef().toByteArray())
                .importModule(new ImportOptions(List.of(), Set.of(), List.of(), names), PassContext.checked());
        Verifier.verify(module);
        new ExecutorToFunctional().run(module, PassContext.checked());
        Verifier.verify(module);
        return module.entryPoints().getFirst();
    }

    private static List<String> ops(Func function) {
        return function.op().walk().stream()
                .map(op -> op.def().shortName())
                .filter(name -> !Set.of("Identity", "Const", "island", "yield", "fetch", "return")
                        .contains(name))
                .toList();
    }

    private GraphNode flag(boolean value) {
        return g.constant(Tensor.scalar(DType.BOOL, value ? 1 : 0));
    }

    private GraphNode cond(
            GraphValue predicate,
            GraphValue data,
            UnaryOperator<GraphValue> ifFalse,
            UnaryOperator<GraphValue> ifTrue) {
        GraphNode sides = g.op("Switch", data, predicate);
        return g.op("Merge", List.of(ifFalse.apply(sides.output(0)), ifTrue.apply(sides.output(1))));
    }

    private GraphNode negOrAbs(GraphValue predicate, GraphValue data) {
        return cond(predicate, data, v -> g.op("Neg", v), v -> g.op("Abs", v));
    }

    @Test
    void controlEdgesOrderOpsAndTheRestIsPruned() {
        g.op("Tanh", x);
        GraphNode first = g.op("Abs", x);
        assertThat(ops(flatten(g.op("Neg", x).after(g.op("Exp", x).after(first)))))
                .containsExactly("Abs", "Exp", "Neg");
    }

    @ParameterizedTest
    @CsvSource({"false, Neg, 0", "true, Abs, 1"})
    void aDefaultPredicateChoosesItsBranch(boolean value, String op, int index) {
        GraphNode predicate =
                g.op("Identity", g.op("PlaceholderWithDefault", flag(value)).attr("shape", List.of()));
        GraphNode merge = negOrAbs(predicate, x);
        Func main = flatten(merge, merge.output(1));
        assertThat(ops(main)).containsExactly(op);
        assertThat(main.results().get(1).constantInts()).containsExactly(index);
    }

    @Test
    void aBranchTiedOnlyByAControlEdgeDies() {
        GraphNode predicate = flag(false);
        GraphNode sides = g.op("Switch", predicate, predicate);
        GraphNode neg = g.op("Neg", x).after(g.op("Identity", sides.output(0)));
        GraphNode abs = g.op("Abs", x).after(g.op("Identity", sides.output(1)));
        assertThat(ops(flatten(g.op("Merge", List.of(neg, abs))))).containsExactly("Neg");
    }

    @Test
    void anUnknownPredicateLeavesTheGraph() {
        assertThat(ops(flatten(negOrAbs(g.input("p", DType.BOOL), x))))
                .containsExactly("graph", "Switch", "Neg", "Abs", "Merge");
    }

    @Test
    void aConstantBranchInsideAnUnknownOneIsResolved() {
        GraphNode p = g.input("p", DType.BOOL);
        GraphNode merge =
                cond(p, x, v -> v, v -> negOrAbs(g.op("Switch", flag(false), p).output(1), v));
        assertThat(ops(flatten(merge))).containsExactlyInAnyOrder("graph", "Switch", "Switch", "Neg", "Merge");
    }

    @Test
    void aDeadOutputIsRefused() {
        GraphNode dead = g.op("Neg", g.op("Switch", x, flag(true)).output(0));
        assertThatThrownBy(() -> flatten(dead)).isInstanceOf(Diagnostic.class).hasMessageContaining("never taken");
    }

    @Test
    void aLongChainNeedsNoStack() {
        GraphNode last = x;
        for (int i = 0; i < 20_000; i++) last = g.op("Neg", last);
        assertThat(ops(flatten(last))).hasSize(20_000);
    }
}
