package dev.tenon.lowering.math;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;

import dev.tenon.ir.DType;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.TestGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ComplexNumbersTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @ValueSource(strings = {"Neg", "Conj", "Square", "Exp", "Log"})
    void unary(String op) {
        assertPartsAgree(g.op(op, complex("z", -1, 3)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"AddV2", "Sub", "Mul", "RealDiv"})
    void binaryBroadcasts(String op) {
        assertPartsAgree(g.op(op, complex("a", -1, 1, 3), complex("b", 2, 1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sum", "Mean", "Cumsum"})
    void alongAnAxis(String op) {
        assertPartsAgree(g.op(op, complex("z", 2, 5, 3), 1));
    }

    @Test
    void select() {
        assertPartsAgree(g.op("SelectV2", g.input("c", DType.BOOL, 4, 1), complex("a", 4, 3), complex("b", 3)));
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void onlyBatchProductsConjugateWhatTheyTranspose(boolean left, boolean right) {
        GraphValue a = complex("a", 3, 3), b = complex("b", 3, 3);
        assertPartsAgree(g.op("MatMul", a, b).attr("transpose_a", left).attr("transpose_b", right));
        assertPartsAgree(g.op("BatchMatMulV2", a, b).attr("adj_x", left).attr("adj_y", right));
    }

    @Test
    void otherFunctionsAreRefused() {
        assertRefuses(g, "Tanh", g.op("Real", g.op("Tanh", complex("z", 3))));
    }

    private GraphValue complex(String name, long... dims) {
        return g.op("Complex", g.input(name + "_re", DType.F32, dims), g.input(name + "_im", DType.F32, dims));
    }

    private void assertPartsAgree(GraphValue z) {
        assertConverts(g, g.op("Real", z), g.op("Imag", z));
    }
}
