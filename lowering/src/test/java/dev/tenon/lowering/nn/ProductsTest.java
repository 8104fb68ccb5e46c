package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.nn.Specs.dims;
import static dev.tenon.lowering.nn.Specs.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Equation;
import dev.tenon.lowering.Conversions;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProductsTest {
    private final TestGraph g = new TestGraph();

    /** A shape that starts with "const" is that of weights. */
    private GraphNode operand(String name, String shape) {
        return shape.startsWith("const") ? g.random(dims(shape.substring(5))) : g.input(name, F32, dims(shape));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        MatMul        | ? 4       | const 4 5   | false | false | fully_connected
        MatMul        | 3 4       | const 5 4   | false | true  | fully_connected
        MatMul        | 4 3       | const 4 5   | true  | false | batch_matmul
        MatMul        | const 3 4 | 4 ?         | false | false | batch_matmul
        MatMul        | 4 3       | 5 4         | true  | true  | batch_matmul
        MatMul        | 3 ?       | ? 2         | false | false | transpose batch_matmul
        BatchMatMulV2 | 2 3 5     | 2 5 4       | false | false | transpose batch_matmul
        BatchMatMulV2 | 2 3 8     | 2 8 4       | false | false | batch_matmul
        BatchMatMul   | 2 3 4     | 2 5 4       | false | true  | batch_matmul
        BatchMatMulV2 | ? ? 4     | const 4 5   | false | false | fully_connected
        BatchMatMulV2 | 2 3 4     | const 1 4 5 | false | false | fully_connected
        BatchMatMulV2 | 3 4       | const 1 4 5 | false | false | batch_matmul
        BatchMatMulV2 | 2 3 4     | const 2 4 5 | false | false | batch_matmul
        BatchMatMulV2 | 2 4 3     | 1 4 2       | true  | false | transpose batch_matmul
        BatchMatMulV2 | 2 1 4 3   | 5 4 2       | true  | false | batch_matmul
        BatchMatMulV2 | 3 4       | ? 2 4 2     | false | false | batch_matmul
        BatchMatMulV2 | 2 3 2 2 3 4 | 2 3 2 2 4 2 | false | false | reshape reshape batch_matmul reshape
        """)
    void multiplies(String op, String a, String b, boolean flipA, boolean flipB, String ops) {
        boolean plain = op.equals("MatMul");
        GraphNode y = g.op(op, operand("a", a), operand("b", b))
                .attr(plain ? "transpose_a" : "adj_x", flipA)
                .attr(plain ? "transpose_b" : "adj_y", flipB);
        assertThat(assertConverts(g, y).ops()).isEqualTo(words(ops));
    }

    @ParameterizedTest
    @CsvSource({"MatMul, I32, 3 4, 4 2", "MatMul, I64, ? 4, 4 2", "BatchMatMulV2, I32, 2 3 4, 4 2"})
    void multipliesIntegers(String op, DType type, String a, String b) {
        assertConverts(g, g.op(op, g.input("a", type, dims(a)), g.input("b", type, dims(b))));
    }

    /** Small integers keep every step exact, whichever way it rounds. */
    @ParameterizedTest
    @CsvSource({"F16", "BF16"})
    void multipliesHalfPrecisionInFloat32(DType type) {
        GraphNode x = g.op("Cast", g.op("Cast", g.input("x", DType.I32, 2, 2)).attr("DstT", F32))
                .attr("DstT", type);
        GraphNode y = g.op("MatMul", x, Tensor.ofDoubles(type, Shape.of(2, 2), 1, -2, 3, 4));
        assertThat(assertConverts(g, g.op("Cast", y).attr("DstT", F32)).ops()).contains("fully_connected");
    }

    @ParameterizedTest
    @CsvSource({
        "MatMul, transpose_a, transpose_b, false, false", "MatMul, transpose_a, transpose_b, true, true",
        "BatchMatMulV2, adj_x, adj_y, false, false", "BatchMatMulV2, adj_x, adj_y, true, false",
        "BatchMatMulV2, adj_x, adj_y, false, true", "BatchMatMulV2, adj_x, adj_y, true, true"
    })
    void complexMatricesMultiply(String op, String left, String right, boolean flipsLeft, boolean flipsRight) {
        GraphNode a = flipsLeft ? g.input("a", DType.C64, 3, 2) : g.input("a", DType.C64, 2, 3);
        GraphNode b = flipsRight ? g.input("b", DType.C64, 4, 3) : g.input("b", DType.C64, 3, 4);
        assertConverts(g, g.op(op, a, b).attr(left, flipsLeft).attr(right, flipsRight));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ij,jk->ik             | 3 4       | 4 5         | 1
        ij,kj->ki             | 3 4       | 5 4         | 1
        ij,jk->ki             | const 3 4 | 4 5         | 1
        abc,cd->abd           | ? ? 4     | const 4 5   | 1
        abc,cde->abde         | ? 3 4     | const 4 2 5 | 2
        abcd,cde->abe         | ? 3 2 4   | const 2 4 5 | 2
        abc,cde->abde         | ? ? 4     | const 4 2 5 | 6
        aecd,abcd->acbe       | ? 6 2 4   | ? 5 2 4     | 3
        acbe,aecd->abcd       | ? 2 5 6   | ? 6 2 4     | 3
        bqd,bkd->bqk          | ? ? 4     | ? ? 4       | 1
        ...c,cde->...de       | 2 3 4     | const 4 2 3 | 2
        ...ij,...jk->...ik    | 2 1 3 4   | 5 4 2       | 1
        ...ij,...jk->...ik    | 3 4       | 2 5 4 2     | 1
        i...j,j...->...i      | 3 2 1 4   | 4 5         | 6
        ijk,ijk->i            | 2 3 4     | 2 3 4       | 2
        ij,ji->               | 3 4       | 4 3         | 3
        i,j->ji               | 3         | ?           | 2
        ij,j->i               | 3 4       | const 4     | 2
        i,ij->j               | 3         | 3 4         | 3
        ij,->ji               | 3 4       | const 1     | 2
        abx,bcy->ac           | 2 4 3     | 4 5 2       | 3
        iij,jk->ik            | 3 3 4     | 4 2         | 4
        abcdij,abcdjk->abcdik | 2 ? 2 3 2 4 | 2 ? 2 3 4 2 | 4
        ijk->ki               | 2 3 4     |             | 2
        ...ij->...ji          | ? 3 4     |             | 1
        ii->                  | 3 3       |             | 3
        ijii->ji              | 3 ? 3 3   |             | 6
        """)
    void einsum(String equation, String a, String b, int mostOps) {
        GraphNode left = operand("a", a);
        List<GraphNode> operands =
                b == null ? List.of(left) : List.of(left, equation.contains(",-") ? g.scalar(2.5f) : operand("b", b));
        assertThat(assertConverts(g, g.op("Einsum", operands).attr("equation", equation))
                        .ops())
                .hasSizeLessThanOrEqualTo(mostOps);
    }

    @Test
    void einsumWithWeightsOnTheLeftIsDenseToo() {
        GraphNode y = g.op("Einsum", List.of(g.random(5, 4), g.input("x", F32, 2, 3, 4)))
                .attr("equation", "dc,abc->abd");
        assertThat(assertConverts(g, y).ops()).containsExactly("fully_connected");
    }

    @Test
    void randomEquationsAgreeWithTensorFlow() {
        Random random = new Random(1);
        List<GraphValue> all = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            String a = someOf("abcde", random);
            String b = someOf("abcde", random);
            String output = someOf(Equation.without(a + b, ""), random);
            List<GraphNode> operands = List.of(
                    g.input("a" + i, F32, sizes(a)),
                    i % 3 == 0 && !b.contains("e") ? g.random(sizes(b)) : g.input("b" + i, F32, sizes(b)));
            all.add(g.op("Einsum", operands).attr("equation", a + "," + b + "->" + output));
        }
        assertConverts(g, all.toArray(GraphValue[]::new));
    }

    private static String someOf(String labels, Random random) {
        List<String> letters = Arrays.asList(labels.split("", -1));
        Collections.shuffle(letters, random);
        String shuffled = String.join("", letters);
        return shuffled.substring(0, 1 + random.nextInt(shuffled.length()));
    }

    /** The labels a to d have the sizes 1 to 4, and that of e is unknown. */
    private static long[] sizes(String labels) {
        return labels.chars()
                .mapToLong(label -> label == 'e' ? -1 : label - 'a' + 1)
                .toArray();
    }

    @Test
    void denseLayerTakesAVectorAsItIs() {
        TestGraph graph = new TestGraph();
        GraphNode row = graph.op("ExpandDims", graph.input("x", DType.F32, 4), 0);
        GraphNode y = graph.op("Squeeze", graph.op("MatMul", row, graph.random(4, 5)));
        assertThat(assertConverts(graph, graph.op("Relu", graph.op("AddV2", y, graph.random(5))))
                        .ops())
                .containsExactly("fully_connected");
    }

    @Test
    void refusalNamesTheProductThatTheModelHas() {
        TestGraph graph = new TestGraph();
        GraphNode x = graph.op("Reshape", graph.input("x", DType.I32, 4), graph.input("dims", DType.I32, -1));
        Conversions.assertRefuses(graph, "tf.BatchMatMulV2", graph.op("BatchMatMulV2", x, x));
    }
}
