package dev.tenon.stablehlo.linear;

import dev.tenon.ir.Inference;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Fourier;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.List;

/** Linear algebra on triangles. Real matrices are computed as complex ones. */
public enum Triangular implements Semantics {
    /** The other triangle of the result is zero. */
    CHOLESKY {
        @Override
        public void infer(Inference op) {
            op.require(op.operandCount() == 1, "expected one operand");
            order(op);
            op.result(op.shape(0));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            int n = (int) order(op);
            double[] given = Fourier.pairs(op.tensor(0)), factors = new double[given.length];
            // An upper factor, seen transposed, is the lower factor of the matrix seen transposed.
            boolean flipped = !op.get(HloAttrs.LOWER);
            for (int start = 0; start < given.length; start += 2 * n * n) {
                factor(new Matrix(given, start, n, flipped), new Matrix(factors, start, n, flipped), n);
            }
            return List.of(Fourier.ofPairs(op.resultType(0), factors));
        }
    },
    SOLVE {
        @Override
        public void infer(Inference op) {
            op.require(op.operandCount() == 2, "expected two operands");
            op.require(op.get(HloAttrs.TRANSPOSE_A) != HloEnum.Transpose.TRANSPOSE_INVALID, "transpose_a is not valid");
            long order = order(op);
            Shape a = op.shape(0), b = op.shape(1, a.rank());
            op.require(op.dtype(0) == op.dtype(1), "the operands must have the same element type");
            op.requireSame(
                    "the order of the matrix",
                    order,
                    "the length of the other side",
                    b.dim(op.get(HloAttrs.LEFT_SIDE) ? -2 : -1));
            op.result(op.element(1), b.merge(a.slice(0, a.rank() - 2).concat(Shape.ofRank(2))));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            int n = (int) order(op), width = (int) op.shape(1).dim(-1);
            boolean left = op.get(HloAttrs.LEFT_SIDE);
            int sides = (int) op.shape(1).dim(left ? -1 : -2);
            double[] a = Fourier.pairs(op.tensor(0)), x = Fourier.pairs(op.tensor(1));
            HloEnum.Transpose transpose = op.get(HloAttrs.TRANSPOSE_A);
            for (int i = 1; transpose == HloEnum.Transpose.ADJOINT && i < a.length; i += 2) a[i] = -a[i];
            // x a = b is a' x' = b'.
            boolean flipped = left != (transpose == HloEnum.Transpose.NO_TRANSPOSE);
            for (int item = 0; 2L * item * n * sides < x.length; item++) {
                Matrix matrix = new Matrix(a, 2 * item * n * n, n, flipped);
                Matrix unknowns = new Matrix(x, 2 * item * n * sides, width, !left);
                for (int side = 0; side < sides; side++) {
                    substitute(
                            matrix,
                            unknowns,
                            side,
                            n,
                            op.get(HloAttrs.LOWER) != flipped,
                            op.get(HloAttrs.UNIT_DIAGONAL));
                }
            }
            return List.of(Fourier.ofPairs(op.resultType(0), x));
        }
    };

    /** Complex numbers in rows of a width, which may be seen transposed. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Matrix(double[] pairs, int start, int width, boolean flipped) {
        double re(int row, int column) {
            return pairs[place(row, column)];
        }

        double im(int row, int column) {
            return pairs[place(row, column) + 1];
        }

        void set(int row, int column, double re, double im) {
            pairs[place(row, column)] = re;
            pairs[place(row, column) + 1] = im;
        }

        private int place(int row, int column) {
            return start + 2 * (flipped ? column * width + row : row * width + column);
        }
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    private static long order(Inference op) {
        op.require(
                op.element(0) instanceof QuantizedType
                        || op.dtype(0).isFloat()
                        || op.dtype(0).isComplex(),
                "the matrices must be of floats or complex numbers");
        op.require(op.shape(0).rank() >= 2, "the matrices need two axes");
        return op.requireSame(
                "the number of rows",
                op.shape(0).dim(-2),
                "that of columns",
                op.shape(0).dim(-1));
    }

    private static void factor(Matrix a, Matrix l, int n) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) {
                double re = a.re(i, j), im = a.im(i, j);
                for (int k = 0; k < j; k++) {
                    re -= l.re(i, k) * l.re(j, k) + l.im(i, k) * l.im(j, k);
                    im -= l.im(i, k) * l.re(j, k) - l.re(i, k) * l.im(j, k);
                }
                if (i == j) l.set(i, j, Math.sqrt(re), 0);
                else l.set(i, j, re / l.re(j, j), im / l.re(j, j));
            }
        }
    }

    private static void substitute(Matrix a, Matrix x, int side, int n, boolean lower, boolean unitDiagonal) {
        for (int step = 0; step < n; step++) {
            int i = lower ? step : n - 1 - step;
            double re = x.re(i, side), im = x.im(i, side);
            for (int k = lower ? 0 : i + 1; k < (lower ? i : n); k++) {
                re -= a.re(i, k) * x.re(k, side) - a.im(i, k) * x.im(k, side);
                im -= a.re(i, k) * x.im(k, side) + a.im(i, k) * x.re(k, side);
            }
            double c = unitDiagonal ? 1 : a.re(i, i), d = unitDiagonal ? 0 : a.im(i, i), norm = c * c + d * d;
            if (d == 0) x.set(i, side, re / c, im / c);
            else x.set(i, side, (re * c + im * d) / norm, (im * c - re * d) / norm);
        }
    }
}
