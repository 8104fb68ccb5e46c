package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.tensorflow.ops.TfLinear;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Raises Fourier transforms and triangular algebra. */
final class Transforms {
    private Transforms() {}

    static Outcome fft(Match m) {
        Value x = m.operand(0);
        m.require(x.dtype() == DType.F32 || x.dtype() == DType.C64, "TFLite cannot compute in 64-bit floats");
        long[] lengths = m.get(HloAttrs.FFT_LENGTH);
        HloEnum.FftType kind = m.get(HloAttrs.FFT_TYPE);
        boolean planar = lengths.length > 1;
        Tensor last = Tensor.ints(Arrays.copyOfRange(lengths, Math.max(lengths.length - 2, 0), lengths.length));
        if (lengths.length == 3 && kind == HloEnum.FftType.IRFFT) x = alongThirdLast(m, TfLinear.IFFT, x);
        Value y = switch (kind) {
            case FFT -> m.call(planar ? TfLinear.FFT_2D : TfLinear.FFT, x);
            case IFFT -> m.call(planar ? TfLinear.IFFT_2D : TfLinear.IFFT, x);
            case RFFT -> m.call(planar ? TfLinear.RFFT_2D : TfLinear.RFFT, x, last);
            case IRFFT -> m.call(planar ? TfLinear.IRFFT_2D : TfLinear.IRFFT, x, last);
        };
        if (lengths.length < 3 || kind == HloEnum.FftType.IRFFT) return m.replaceWith(y);
        return m.replaceWith(alongThirdLast(m, kind == HloEnum.FftType.IFFT ? TfLinear.IFFT : TfLinear.FFT, y));
    }

    private static Value alongThirdLast(Match m, OpDef transform, Value x) {
        long[] swap = LongStream.range(0, x.rank()).toArray();
        swap[x.rank() - 3] += 2;
        swap[x.rank() - 1] -= 2;
        return Moves.transpose(m, m.call(transform, Moves.transpose(m, x, swap)), swap);
    }

    static Outcome cholesky(Match m) {
        boolean upper = !m.get(HloAttrs.LOWER);
        Value factor = m.call(TfLinear.CHOLESKY, flippedIf(m, upper, matrices(m, 0)));
        return m.replaceWith(
                Moves.cast(m, flippedIf(m, upper, factor), m.result().element()));
    }

    /** x a = b is a' x' = b'. */
    static Outcome triangularSolve(Match m) {
        Value a = matrices(m, 0);
        boolean right = !m.get(HloAttrs.LEFT_SIDE);
        if (m.get(HloAttrs.UNIT_DIAGONAL)) {
            long order = a.shape().dim(-1);
            m.require(order != Shape.UNKNOWN, "the size of the matrices must be known");
            Tensor indices = Tensor.ints(LongStream.range(0, order).toArray());
            Value diagonal = m.call(TfMath.EQUAL, indices, indices.reshape(order, 1));
            a = m.call(TfMath.SELECT_V2, diagonal, Tensor.scalar(DType.F32, 1), a);
        }
        Value x = m.op(TfLinear.MATRIX_TRIANGULAR_SOLVE, a, flippedIf(m, right, matrices(m, 1)))
                .set(TfLinear.LOWER, m.get(HloAttrs.LOWER))
                .set(TfLinear.ADJOINT, right == (m.get(HloAttrs.TRANSPOSE_A) == HloEnum.Transpose.NO_TRANSPOSE))
                .value();
        return m.replaceWith(Moves.cast(m, flippedIf(m, right, x), m.result().element()));
    }

    private static Value matrices(Match m, int operand) {
        DType type = m.operand(operand).dtype();
        m.require(type.isFloat() && type != DType.F64, "the matrices must be floats of at most 32 bits");
        return Bilinear.floats(m, m.operand(operand));
    }

    private static Value flippedIf(Match m, boolean condition, Value x) {
        return condition ? Moves.flip(m, x) : x;
    }
}
