package dev.tenon.lowering.hlo.linear;

import static dev.tenon.lowering.hlo.Emit.known;
import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Fourier;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfLinear;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.stream.LongStream;

/** Lowers Fourier transforms and triangular algebra. */
final class HloAlgebra {
    private HloAlgebra() {}

    /** TensorFlow's real transforms first cut or pad their operand to fit the lengths. */
    static Outcome fft(Match m) {
        Fourier fourier = (Fourier) m.root().def().semantics();
        Value x = known(m.operand(0));
        int batch = x.rank() - fourier.axes();
        Shape lengths = m.root().operandCount() == 1
                ? x.shape().slice(batch, x.rank())
                : Shape.of(m.requireConstant(m.operand(1), "the length of the transform")
                        .longs());
        Shape wanted = x.shape().slice(0, batch).concat(lengths);
        if (fourier.kind() == Fourier.Kind.COMPLEX_TO_REAL) wanted = wanted.withDim(-1, lengths.dim(-1) / 2 + 1);
        if (!wanted.equals(x.shape())) {
            long[] growth = wanted.dims();
            for (int axis = 0; axis < growth.length; axis++)
                growth[axis] -= x.shape().dim(axis);
            x = new Emit(m).pad(x, Dims.zero(x.dtype()), new long[growth.length], growth);
        }
        HloEnum.FftType kind = switch (fourier.kind()) {
            case FORWARD -> HloEnum.FftType.FFT;
            case INVERSE -> HloEnum.FftType.IFFT;
            case REAL_TO_COMPLEX -> HloEnum.FftType.RFFT;
            case COMPLEX_TO_REAL -> HloEnum.FftType.IRFFT;
        };
        return m.replaceWith(
                m.op(HloLinear.FFT, x).set(HloAttrs.FFT_TYPE, kind).set(HloAttrs.FFT_LENGTH, lengths.dims()));
    }

    /** StableHLO leaves open what the other triangle holds. */
    static Outcome cholesky(Match m) {
        Value factor = m.op(HloLinear.CHOLESKY, known(m.operand(0)))
                .set(HloAttrs.LOWER, true)
                .value();
        long order = factor.shape().dim(-1);
        Tensor indices = Tensor.ints(LongStream.range(0, order).toArray());
        Value lower = m.call(TfMath.LESS_EQUAL, indices, indices.reshape(order, 1));
        return m.replaceWith(m.call(TfMath.SELECT_V2, lower, factor, Tensor.scalar(factor.dtype(), 0)));
    }

    static Outcome triangularSolve(Match m) {
        Shape result = shapeOf(m.result());
        Value a = m.call(
                TfArray.BROADCAST_TO,
                m.operand(0),
                Tensor.ints(result.withDim(-1, result.dim(-2)).dims()));
        Value b = m.call(TfArray.BROADCAST_TO, m.operand(1), Tensor.ints(result.dims()));
        return m.replaceWith(m.op(HloLinear.TRIANGULAR_SOLVE, a, b)
                .set(HloAttrs.LEFT_SIDE, true)
                .set(HloAttrs.LOWER, m.get(TfLinear.LOWER))
                .set(HloAttrs.UNIT_DIAGONAL, false)
                .set(
                        HloAttrs.TRANSPOSE_A,
                        m.get(TfLinear.ADJOINT) ? HloEnum.Transpose.ADJOINT : HloEnum.Transpose.NO_TRANSPOSE));
    }
}
