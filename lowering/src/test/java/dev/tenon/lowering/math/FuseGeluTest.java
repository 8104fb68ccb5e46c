package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FuseGeluTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.5 x Mul 1 x 1.4142135 RealDiv Erf AddV2 Mul",
                "x 0.5 1 x 1.41421 RealDiv Erf Add Mul Mul",
                "x 0.70710678 x Mul Erf 1 AddV2 Mul 0.5 Mul",
                "x x 2 Sqrt RealDiv Erf 1 AddV2 Mul 2 RealDiv",
                "x 0.5 0.5 x 0.70710678 Mul Erf Mul AddV2 Mul",
                "0.5 x Mul x Neg 0.70710678 Mul Erfc Mul",
                "0.5 x Mul 2 x 0.70710678 Mul Erfc Sub Mul",
                "0.5 x Mul 1 0.7978846 x 0.044715 x 3 Pow Mul AddV2 Mul Tanh AddV2 Mul",
                "x 0.5 1 0.7979 x 0.044715 x Mul x Mul x Mul AddV2 Mul Tanh AddV2 Mul Mul",
                "0.5 x Mul 1 x 0.7978846 Mul 1 0.044715 x Square Mul AddV2 Mul Tanh AddV2 Mul"
            })
    void everySpellingIsOneOp(String formula) {
        assertThat(assertConverts(g, postfix(formula, input())).ops()).containsExactly("gelu");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.5 x Mul 1 x 1.4 RealDiv Erf AddV2 Mul",
                "0.5 x Mul 1 x 1.4142135 RealDiv Erf Sub Mul",
                "0.5 x Mul x 0.70710678 Mul Erfc Mul",
                "0.5 x Exp Mul 1 x 1.4142135 RealDiv Erf AddV2 Mul",
                "0.5 x Mul 1 0.7978846 x Mul Tanh AddV2 Mul",
                "0.5 x Mul 1 0.7978846 x 0.044715 x 2 Pow Mul AddV2 Mul Tanh AddV2 Mul"
            })
    void nearMissesStay(String formula) {
        assertThat(assertConverts(g, postfix(formula, input())).ops()).doesNotContain("gelu");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.5 x Mul x Neg 0.70710678 Mul Erfc Mul",
                "0.5 x Mul 1 0.7978846 x 0.044715 x 3 Pow Mul AddV2 Mul Tanh AddV2 Mul"
            })
    void holdsFarFromZero(String formula) {
        var y = postfix(formula, g.input("x", DType.F32, 6));
        assertConverts(g, Map.of("x", Cases.vector(DType.F32, -200, -9, -4, 0, 4, 9)), y);
    }

    @Test
    void inputMayItselfBeArithmetic() {
        var y = postfix("x 1 x 1.4142135 RealDiv Erf AddV2 Mul", g.op("AddV2", input(), 0.25f));
        assertThat(assertConverts(g, y).ops()).containsExactly("add", "gelu", "mul");
    }

    @Test
    void constantThatRaisesTheRankIsNotDropped() {
        var gated = postfix("x 1 x 1.4142135 RealDiv Erf AddV2 Mul", input());
        assertConverts(g, g.op("Mul", gated, Tensors.of(DType.F32, new double[] {0.5}, 1, 1, 1)));
    }

    private GraphValue input() {
        return g.input("x", DType.F32, -1, 7);
    }

    private GraphValue postfix(String formula, GraphValue x) {
        Deque<GraphValue> stack = new ArrayDeque<>();
        for (String word : Cases.words(formula)) {
            if (word.equals("x")) {
                stack.push(x);
            } else if (Character.isDigit(word.charAt(0))) {
                stack.push(g.scalar(Float.parseFloat(word)));
            } else {
                GraphValue last = stack.pop();
                boolean unary = Cases.words("Neg Sqrt Square Exp Erf Erfc Tanh").contains(word);
                stack.push(unary ? g.op(word, last) : g.op(word, stack.pop(), last));
            }
        }
        return stack.pop();
    }
}
