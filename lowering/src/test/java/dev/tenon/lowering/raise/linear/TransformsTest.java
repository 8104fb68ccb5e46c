package dev.tenon.lowering.raise.linear;

import static dev.tenon.ir.DType.F32;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.FftType;
import dev.tenon.stablehlo.attr.HloEnum.Transpose;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransformsTest {
    private final Assembled p = new Assembled();

    private Value fft(FftType kind, Value x, long[] lengths) {
        return p.op(HloLinear.FFT, x)
                .set(HloAttrs.FFT_TYPE, kind)
                .set(HloAttrs.FFT_LENGTH, lengths)
                .value();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void transformsTheLastAxes(int axes) {
        long[] dims = {2, 3, 4, axes == 2 ? 5 : 8}, lengths = Arrays.copyOfRange(dims, 4 - axes, 4);
        Value spectrum = fft(FftType.RFFT, p.input(F32, dims), lengths), z = p.input(DType.C64, dims);
        p.assertRaises(
                spectrum,
                fft(FftType.IRFFT, spectrum, lengths),
                fft(FftType.FFT, z, lengths),
                fft(FftType.IFFT, z, lengths));
    }

    @Test
    void verifiesTheLengths() {
        assertThatThrownBy(() -> fft(FftType.IRFFT, p.input(DType.C64, 4), new long[] {8}))
                .hasMessageContaining("do not fit");
    }

    /** Positive definite whichever triangle is read. */
    private Value matrices(DType type) {
        Tensor diagonal = Tensor.ofDoubles(
                type,
                Shape.of(2, 3, 3),
                IntStream.range(0, 18).mapToDouble(i -> i % 9 % 4 == 0 ? 5 : 0).toArray());
        return p.op(HloMath.ADD, p.input(type, 2, 3, 3), diagonal).value();
    }

    private Value solve(Value a, Value b, boolean left, boolean lower, boolean unit, Transpose transpose) {
        return p.op(HloLinear.TRIANGULAR_SOLVE, a, b)
                .set(HloAttrs.LEFT_SIDE, left)
                .set(HloAttrs.LOWER, lower)
                .set(HloAttrs.UNIT_DIAGONAL, unit)
                .set(HloAttrs.TRANSPOSE_A, transpose)
                .value();
    }

    @ParameterizedTest
    @CsvSource({"F32", "C64"})
    void solvesFromEitherSide(DType type) {
        Value a = matrices(type), tall = p.input(type, 2, 3, 2), wide = p.input(type, 2, 4, 3);
        for (int i = 0; i < 12; i++)
            p.give(solve(
                    a,
                    i % 2 == 0 ? tall : wide,
                    i % 2 == 0,
                    i % 4 < 2,
                    i % 5 == 0,
                    List.of(Transpose.NO_TRANSPOSE, Transpose.TRANSPOSE, Transpose.ADJOINT)
                            .get(i / 4)));
        if (type == F32) p.assertRaises();
        else Raisings.assertEvaluates(p.text());
    }

    /** The factor is seen through a solve, which ignores the triangle that is left undefined. */
    @ParameterizedTest
    @CsvSource({"true", "false"})
    void factors(boolean lower) {
        Value factor = p.op(HloLinear.CHOLESKY, matrices(F32))
                .set(HloAttrs.LOWER, lower)
                .value();
        p.assertRaises(solve(factor, p.input(F32, 2, 3, 3), true, lower, false, Transpose.NO_TRANSPOSE));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void normalizesAndFindsTheGradients(int axis) {
        Value x = p.input(F32, 2, 3, 4);
        long features = x.shape().dim(axis);
        Value scale = p.input(F32, features), offset = p.weights(F32, features);
        List<Value> trained = norm(p.op(HloLinear.BATCH_NORM_TRAINING, x, scale, offset), axis);
        trained.forEach(p::give);
        norm(p.op(HloLinear.BATCH_NORM_INFERENCE, x, offset, scale, scale, trained.get(2)), axis)
                .forEach(p::give);
        norm(p.op(HloLinear.BATCH_NORM_GRAD, x, scale, trained.get(1), trained.get(2), p.input(F32, 2, 3, 4)), axis)
                .forEach(p::give);
        p.assertRaises();
    }

    private static List<Value> norm(Draft draft, long axis) {
        return draft.set(HloAttrs.EPSILON, 0.01f)
                .set(HloAttrs.FEATURE_INDEX, axis)
                .values();
    }
}
