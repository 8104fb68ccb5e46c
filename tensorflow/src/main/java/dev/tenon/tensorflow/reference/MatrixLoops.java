package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.tensorflow.ops.TfLinear;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** Reference loops of linear systems, on real matrices. */
final class MatrixLoops {
    private MatrixLoops() {}

    static void declare() {
        Loops.add(real(MatrixLoops::cholesky), "Cholesky");
        Loops.add(real(c -> solve(c, identities(c), false)), "MatrixInverse");
        Loops.add(real(c -> solve(c, c.tensor(1), false)), "MatrixSolve");
        Loops.add(real(c -> solve(c, c.tensor(1), true)), "MatrixTriangularSolve");
        Loops.add(real(c -> determinants(c, DoubleUnaryOperator.identity())), "MatrixDeterminant");
        Loops.add(
                real(c -> List.of(
                        determinants(c, Math::signum).getFirst(),
                        determinants(c, d -> Math.log(Math.abs(d))).getFirst())),
                "LogMatrixDeterminant");
    }

    private static Loops.Loop real(Loops.Loop loop) {
        return c -> c.tensor(0).dtype().isFloat() ? loop.apply(c) : null;
    }

    private static Shape batch(Shape matrices) {
        return matrices.slice(0, matrices.rank() - 2);
    }

    private static Tensor identities(Call c) {
        int n = c.dim(0, -1);
        return Elements.pickOrZero(c.shape(0), at -> at % n == at / n % n ? 0 : -1, Tensor.scalar(c.resultType(0), 1));
    }

    private static List<Tensor> cholesky(Call c) {
        double[] a = c.doubles(0);
        double[] root = new double[a.length];
        int n = c.dim(0, -1);
        for (int row = 0; row < a.length; row += n) {
            int i = row / n % n;
            for (int j = 0; j <= i; j++) {
                int other = row - (i - j) * n;
                double rest = a[row + j];
                for (int k = 0; k < j; k++) rest -= root[row + k] * root[other + k];
                c.require(i != j || rest > 0, "the matrix is not positive definite");
                root[row + j] = i == j ? Math.sqrt(rest) : rest / root[other + j];
            }
        }
        return c.result(root);
    }

    private static List<Tensor> determinants(Call c, DoubleUnaryOperator then) {
        double[] a = c.doubles(0);
        int n = c.dim(0, -1);
        double[] y = new double[Tensor.lengthOf(batch(c.shape(0)))];
        for (int m = 0; m < y.length; m++) {
            double[][] rows = new double[n][n];
            for (int i = 0; i < n; i++) System.arraycopy(a, (m * n + i) * n, rows[i], 0, n);
            y[m] = then.applyAsDouble(eliminate(rows));
        }
        return c.result(batch(c.shape(0)), y);
    }

    private static List<Tensor> solve(Call c, Tensor sides, boolean triangular) {
        Shape shape = c.infer().resultType(0).shape();
        int n = c.dim(0, -1);
        int width = (int) shape.dim(-1);
        double[] a = Elements.broadcast(c.tensor(0), shape.withDim(-1, n)).doubles();
        double[] y = Elements.broadcast(sides, shape).doubles().clone();
        boolean adjoint = c.get(TfLinear.ADJOINT);
        boolean lower = c.get(TfLinear.LOWER);
        for (int m = 0; m < batch(shape).size(); m++) {
            double[][] rows = new double[n][n + width];
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < n; j++) {
                    if (!triangular || (lower ? j <= i : j >= i))
                        rows[adjoint ? j : i][adjoint ? i : j] = a[(m * n + i) * n + j];
                }
                System.arraycopy(y, (m * n + i) * width, rows[i], n, width);
            }
            c.require(eliminate(rows) != 0, "the matrix is singular");
            for (int i = 0; i < n; i++) System.arraycopy(rows[i], n, y, (m * n + i) * width, width);
        }
        return c.result(shape, y);
    }

    /** Turns the square at the left of the rows into the identity, and gives its determinant. */
    private static double eliminate(double[][] rows) {
        double determinant = 1;
        for (int k = 0; k < rows.length; k++) {
            int best = k;
            for (int i = k; i < rows.length; i++) if (Math.abs(rows[i][k]) > Math.abs(rows[best][k])) best = i;
            Collections.swap(Arrays.asList(rows), k, best);
            double pivot = rows[k][k];
            if (pivot == 0) return 0;
            determinant *= best == k ? pivot : -pivot;
            for (int j = 0; j < rows[k].length; j++) rows[k][j] /= pivot;
            for (double[] row : rows) {
                double factor = row == rows[k] ? 0 : row[k];
                for (int j = 0; j < row.length; j++) row[j] -= factor * rows[k][j];
            }
        }
        return determinant;
    }
}
