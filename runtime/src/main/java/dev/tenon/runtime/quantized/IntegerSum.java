package dev.tenon.runtime.quantized;

import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.runtime.kernel.Frame;
import dev.tenon.runtime.kernel.Kernel;
import dev.tenon.runtime.kernel.Register;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The sum or the mean along constant axes. */
record IntegerSum(Operation op, Tensor axes, Grid in, Grid out) implements Kernel {
    static @Nullable Kernel compile(Operation op) {
        Grid in = Grid.of(op.operand(0));
        Grid out = Grid.of(op.result());
        Tensor axes = op.operand(1).constant();
        return in == null || out == null || axes == null ? null : new IntegerSum(op, axes, in, out);
    }

    @Override
    public Step prepare(Frame frame) {
        Register x = frame.operand(0);
        Register y = frame.result();
        if (y.size() == 0) return () -> {};
        if (x.size() == 0 && !op.is(TflMath.SUM)) throw new InvalidOpException("there is nothing to reduce");
        Shape kept = x.shape();
        for (long axis : axes.longs()) kept = kept.withDim(kept.axis(axis), 1);
        int width = Broadcasting.widthOf(x.shape());
        int keptWidth = Broadcasting.widthOf(kept);
        int[] targets = Broadcasting.sources(Broadcasting.rowsOf(kept), Broadcasting.rowsOf(x.shape()));
        IntUnaryOperator finish = finisher(x.shape(), x.size() / y.size());
        Grid stored = in.stored();
        int[] row = new int[width];
        int[] sums = new int[y.size()];
        int stride = keptWidth == 1 ? 0 : 1;
        return () -> {
            Arrays.fill(sums, 0);
            for (int r = 0; r < targets.length; r++) {
                stored.read(x, r * width, row, width);
                int at = targets[r] * keptWidth;
                for (int i = 0; i < width; i++) sums[at + i * stride] += row[i];
            }
            for (int i = 0; i < sums.length; i++) sums[i] = finish.applyAsInt(sums[i]);
            out.write(sums, sums.length, y, 0);
        };
    }

    /** From a sum of stored values to steps. The interpreter has a kernel of its own for the mean of an image. */
    private IntUnaryOperator finisher(Shape shape, int count) {
        if (op.is(TflMath.SUM)) {
            float factor = in.scale() / out.scale();
            float offset = -in.zero() * factor * count;
            return sum -> Grid.round(sum * factor + offset);
        }
        boolean spatial = shape.rank() == 4 && (axes.equals(Tensor.ints(1, 2)) || axes.equals(Tensor.ints(2, 1)));
        if (spatial && op.get(TflMath.KEEP_DIMS) && !in.isWide()) {
            Multiplier factor = Multiplier.of(in.scale() / (count * out.scale()));
            int offset = out.stepsTo(in.zero() * in.scale());
            return sum -> factor.times(sum) - offset;
        }
        Multiplier factor = Multiplier.of((double) in.scale() / out.scale()).over(count);
        return sum -> factor.times(sum - (long) in.zero() * count);
    }
}
