package dev.tenon.stablehlo.linear;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Fourier;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.Arrays;
import java.util.List;

/** A Fourier transform of up to three last axes. */
public final class Fft implements Semantics {
    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == 1, "expected one operand");
        long[] lengths = op.get(HloAttrs.FFT_LENGTH);
        HloEnum.FftType kind = op.get(HloAttrs.FFT_TYPE);
        Shape shape = op.shape(0);
        DType dtype = op.dtype(0);
        op.require(lengths.length >= 1 && lengths.length <= 3, "it transforms one, two or three axes");
        op.require(lengths.length <= shape.rank(), "the operand has fewer axes than are transformed");
        op.require(Arrays.stream(lengths).allMatch(length -> length >= 0), "a length is negative");
        if (kind == HloEnum.FftType.RFFT) {
            op.require(dtype == DType.F32 || dtype == DType.F64, "the operand must be f32 or f64");
        } else {
            op.require(dtype.isComplex(), "the operand must be complex");
        }
        if (kind == HloEnum.FftType.FFT || kind == HloEnum.FftType.IFFT) {
            op.result(shape);
            return;
        }
        Shape batch = shape.slice(0, shape.rank() - lengths.length);
        Shape signal = batch.concat(Shape.of(lengths));
        Shape spectrum = signal.withDim(-1, signal.dim(-1) == 0 ? 0 : signal.dim(-1) / 2 + 1);
        boolean forward = kind == HloEnum.FftType.RFFT;
        if (!shape.isCompatibleWith(forward ? signal : spectrum)) {
            throw new InvalidOpException("the lengths " + Arrays.toString(lengths) + " do not fit the shape " + shape);
        }
        if (forward) op.result(dtype == DType.F64 ? DType.C128 : DType.C64, spectrum);
        else op.result(dtype == DType.C128 ? DType.F64 : DType.F32, signal);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Fourier.Kind kind = switch (op.get(HloAttrs.FFT_TYPE)) {
            case FFT -> Fourier.Kind.FORWARD;
            case IFFT -> Fourier.Kind.INVERSE;
            case RFFT -> Fourier.Kind.REAL_TO_COMPLEX;
            case IRFFT -> Fourier.Kind.COMPLEX_TO_REAL;
        };
        long[] lengths = op.get(HloAttrs.FFT_LENGTH);
        return List.of(new Fourier(kind, lengths.length)
                .transform(op.tensor(0), op.resultType(0), lengths[lengths.length - 1]));
    }
}
