package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Fourier;
import dev.tenon.kernels.Fourier.Kind;

/** Fourier transforms and linear systems. */
public final class TfLinear {
    public static final Attr<Boolean> ADJOINT = Attr.bool("adjoint").orElse(false);
    public static final Attr<Boolean> LOWER = Attr.bool("lower").orElse(true);

    private static final Semantics OF_SQUARE =
            op -> op.result(op.shape(0).withDim(-1, order(op)).withDim(-2, order(op)));
    private static final Semantics SOLUTION = TfLinear::inferSolution;

    public static final OpDef RFFT =
            pure("RFFT", "Half the spectrum of a real signal.", new Fourier(Kind.REAL_TO_COMPLEX, 1));
    public static final OpDef RFFT_2D = pure("RFFT2D", "RFFT over two axes.", new Fourier(Kind.REAL_TO_COMPLEX, 2));
    public static final OpDef IRFFT = pure("IRFFT", "The inverse of RFFT.", new Fourier(Kind.COMPLEX_TO_REAL, 1));

    public static final OpDef IRFFT_2D =
            pure("IRFFT2D", "The inverse of RFFT2D.", new Fourier(Kind.COMPLEX_TO_REAL, 2));
    public static final OpDef FFT = pure("FFT", "The spectrum of a complex signal.", new Fourier(Kind.FORWARD, 1));
    public static final OpDef FFT_2D = pure("FFT2D", "FFT over two axes.", new Fourier(Kind.FORWARD, 2));
    public static final OpDef IFFT = pure("IFFT", "The inverse of FFT.", new Fourier(Kind.INVERSE, 1));
    public static final OpDef IFFT_2D = pure("IFFT2D", "The inverse of FFT2D.", new Fourier(Kind.INVERSE, 2));

    public static final OpDef CHOLESKY =
            pure("Cholesky", "The lower triangular root of positive definite matrices.", OF_SQUARE);
    public static final OpDef MATRIX_INVERSE = pure("MatrixInverse", "Inverts matrices.", OF_SQUARE);
    public static final OpDef MATRIX_DETERMINANT =
            pure("MatrixDeterminant", "The determinant of each matrix.", op -> op.result(batch(op)));
    public static final OpDef LOG_MATRIX_DETERMINANT =
            pure("LogMatrixDeterminant", "The sign of each determinant, and the logarithm of its size.", op -> {
                op.result(batch(op));
                op.result(batch(op));
            });
    public static final OpDef MATRIX_SOLVE = pure("MatrixSolve", "Solves linear systems.", SOLUTION);
    public static final OpDef MATRIX_TRIANGULAR_SOLVE =
            pure("MatrixTriangularSolve", "Solves triangular systems.", SOLUTION);

    private TfLinear() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private static long order(Inference op) {
        return op.requireSame(
                "the number of rows",
                op.shape(0).dim(-2),
                "that of columns",
                op.shape(0).dim(-1));
    }

    private static Shape batch(Inference op) {
        return op.shape(0).withDim(-1, order(op)).remove(-1).remove(-1);
    }

    private static void inferSolution(Inference op) {
        long rows = op.requireSame(
                "the order of the matrix",
                order(op),
                "the right side's length",
                op.shape(1).dim(-2));
        op.result(op.shape(0).withDim(-1, 1).broadcast(op.shape(1)).withDim(-2, rows));
    }
}
