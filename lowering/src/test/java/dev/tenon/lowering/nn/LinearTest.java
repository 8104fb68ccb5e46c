package dev.tenon.lowering.nn;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.lowering.nn.Specs.dims;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.TestGraph;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinearTest {
    private final TestGraph g = new TestGraph();

    @ParameterizedTest
    @CsvSource({
        "RFFT, 16, 16, true",
        "RFFT, ? 3 20, 16, true",
        "RFFT, 2 12, 12, false",
        "RFFT, ? 11, 9, false",
        "RFFT2D, 2 4 8, 4 8, true",
        "RFFT2D, 2 7 8, 6 7, false"
    })
    void transformsRealSignals(String op, String x, String lengths, boolean builtin) {
        GraphNode y = g.op(op, g.input("x", F32, dims(x)), Tensor.ints(dims(lengths)));
        assertThat(assertConverts(g, g.op("Real", y), g.op("Imag", y)).ops().contains("rfft2d"))
                .isEqualTo(builtin);
    }

    @ParameterizedTest
    @CsvSource({"? 9, 16", "2 3 5, 9", "7, 8"})
    void invertsSpectra(String bins, int length) {
        assertConverts(g, g.op("IRFFT", g.input("x", DType.C64, dims(bins)), g.ints(length)));
    }

    @Test
    void invertsTheSpectrumOfAnImage() {
        GraphNode spectrum = g.op("RFFT2D", g.input("x", F32, -1, 4, 6), g.ints(4, 6));
        assertConverts(g, g.op("IRFFT2D", spectrum, g.ints(4, 6)));
    }

    @ParameterizedTest
    @CsvSource({"FFT", "IFFT", "FFT2D", "IFFT2D"})
    void transformsComplexSignals(String op) {
        assertConverts(g, g.op(op, g.op("Complex", g.input("re", F32, -1, 3, 5), g.input("im", F32, 5))));
    }

    @Test
    void refusesALongSignalThatIsNotAPowerOfTwo() {
        assertRefuses(g, "at most 4096", g.op("RFFT", g.input("x", F32, 5000), g.ints(5000)));
    }

    @ParameterizedTest
    @CsvSource({"1 1", "? 2 2", "7 3 3", "2 ? 6 6"})
    void findsDeterminants(String shape) {
        GraphNode a = g.input("a", F32, dims(shape));
        GraphNode logarithm = g.op("LogMatrixDeterminant", a);
        assertConverts(g, g.op("MatrixDeterminant", a), logarithm, logarithm.output(1));
    }

    @Test
    void singularMatrixHasDeterminantZero() {
        Tensor singular = Tensor.ofFloats(Shape.of(3, 3), 1, 2, 3, 2, 4, 1, 4, 8, 5);
        assertConverts(g, Map.of("a", singular), g.op("MatrixDeterminant", g.input("a", F32, 3, 3)));
    }

    /** Well conditioned, but with its large entries off the diagonal, so that rows must be exchanged. */
    private GraphNode matrices(String batch) {
        return g.op(
                "AddV2",
                g.input("a", F32, dims(batch + " 3 3")),
                Tensor.ofFloats(Shape.of(3, 3), 0, 5, 0, 0, 0, -5, 5, 0, 0));
    }

    @ParameterizedTest
    @CsvSource({"'', false", "?, true", "2 4, false"})
    void solvesAndInverts(String batch, boolean adjoint) {
        GraphNode a = matrices(batch);
        GraphNode solved = g.op("MatrixSolve", a, g.input("b", F32, dims(batch + " 3 2")));
        assertConverts(
                g, solved.attr("adjoint", adjoint), g.op("MatrixInverse", a).attr("adjoint", adjoint));
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void solvesTriangles(boolean lower, boolean adjoint) {
        GraphNode a = g.op("AddV2", g.input("a", F32, 2, 4, 4), 3f);
        assertConverts(
                g,
                g.op("MatrixTriangularSolve", a, g.input("b", F32, 4, 2))
                        .attr("lower", lower)
                        .attr("adjoint", adjoint));
    }

    @Test
    void factorsPositiveDefiniteMatrices() {
        GraphNode a = matrices("?");
        assertConverts(g, g.op("Cholesky", g.op("BatchMatMulV2", a, a).attr("adj_y", true)));
    }

    @Test
    void refusesLargeMatrices() {
        assertRefuses(g, "at most 64", g.op("MatrixInverse", g.input("a", F32, 65, 65)));
    }
}
