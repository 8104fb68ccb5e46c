package dev.tenon.runtime.quantized;

import static dev.tenon.runtime.quantized.Multiplier.toShort;

import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;

/** The functions of one quantized number, from steps to steps, each with the interpreter's own approximations. */
final class Curves {
    /** The interpreter samples the logistic function this many times in each unit. */
    private static final int SAMPLES_PER_UNIT = 24;

    private static final int LAST_SAMPLE = 255;

    private Curves() {}

    static IntUnaryOperator leaky(Grid in, float slope, Grid out) {
        Multiplier above = Multiplier.of(in.scale() / out.scale());
        Multiplier below = Multiplier.of(in.scale() * slope / out.scale());
        return x -> (x >= 0 ? above : below).times(x);
    }

    /** Rounds what the op gives on floats. */
    static IntUnaryOperator exact(Operation op, Grid in, Grid out) {
        int lowest = in.min() - in.zero();
        float[] reals = new float[in.max() - in.min() + 1];
        for (int i = 0; i < reals.length; i++) reals[i] = in.scale() * (lowest + i);
        List<Tensor> operands = List.of(Tensor.ofFloats(Shape.of(reals.length), reals));
        float[] results = Folding.evaluate(Inference.of(op.def(), op.attributes(), operands, List.of()))
                .getFirst()
                .floats();
        return x -> Grid.round(results[x - lowest] * (1 / out.scale()));
    }

    /** x times a ramp from 0 at -3 to 1 at 3, both in 16-bit fixed point. */
    static IntUnaryOperator hardSwish(Grid in, Grid out) {
        float fine = in.scale() / 128;
        Multiplier toResult = Multiplier.of(fine / out.scale());
        Multiplier toRamp = Multiplier.of(fine / (3f / 32768));
        if (toResult.shift() > 0) throw new InvalidOpException("the result's scale is too fine for the input's");
        return x -> {
            int shift = toRamp.shift();
            int ramp = toRamp.timesFraction(toShort((long) x << (7 + Math.max(shift - 1, 0))));
            ramp = shift > 0 ? toShort(2L * ramp) : Multiplier.divideByPowerOfTwo(ramp, -shift);
            int product = ((ramp + 32768) >> 1) * toResult.timesFraction(x << 7) / 32768;
            return Multiplier.divideByPowerOfTwo(product, -toResult.shift());
        };
    }

    /** Between 16-bit numbers, by straight lines through 513 points that are moved to halve each line's error. */
    static IntUnaryOperator interpolated(double inScale, int inZero, DoubleUnaryOperator function, double outScale) {
        DoubleUnaryOperator at =
                x -> function.applyAsDouble((x + Short.MIN_VALUE - inZero) * inScale) * 65536 / (65535 * outScale);
        double step = 65535.0 / 512;
        int[] points = new int[513];
        for (int i = 0; i < 512; i++) {
            double here = round(at.applyAsDouble(i * step));
            double error =
                    round((here + at.applyAsDouble((i + 1) * step)) / 2) - round(at.applyAsDouble((i + 0.5) * step));
            points[i] = toShort((long) (here - round(error / 2)));
        }
        points[512] = toShort((long) round(at.applyAsDouble(65535)));
        return x -> {
            int i = 256 + (x >> 7);
            return points[i] + (((points[i + 1] - points[i]) * (x & 127) + 64) >> 7);
        };
    }

    /** The logistic function of 16-bit numbers, or tanh(x) = 2 logistic(2x) - 1. The result has 15 bits after the point. */
    static IntUnaryOperator sigmoid(Grid in, boolean tanh) {
        int bits = tanh ? 8 : 9;
        double factor = in.scale() * 512.0 * SAMPLES_PER_UNIT;
        int shift = 0;
        while (Math.scalb(factor, shift) <= Short.MAX_VALUE / 2.0 && shift <= 30) shift++;
        long multiplier = (long) Math.scalb(factor, shift);
        int right = shift;
        int[] samples = new int[LAST_SAMPLE + 1];
        Arrays.setAll(samples, i -> (int) Math.round(65536 / (1 + Math.exp((double) -i / SAMPLES_PER_UNIT))));
        return x -> {
            long position = (x * multiplier + (1L << right >> 1)) >> right;
            int i = (int) Math.min(Math.abs(position) >> bits, LAST_SAMPLE);
            int height = i == LAST_SAMPLE
                    ? (tanh ? 0xFFFF : 0xFFFE) << bits
                    : (samples[i] << bits) + (int) (Math.abs(position) % (1 << bits)) * (samples[i + 1] - samples[i]);
            if (position < 0) height = (65536 << bits) - height - 1;
            return tanh ? ((height + 128) >> 8) - 32768 : (height + 512) >> 10;
        };
    }

    private static double round(double x) {
        return Math.copySign(Math.floor(Math.abs(x) + 0.5), x);
    }
}
