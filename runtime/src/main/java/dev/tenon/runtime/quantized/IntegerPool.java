package dev.tenon.runtime.quantized;

import dev.tenon.ir.Operation;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.Frame;
import dev.tenon.runtime.Kernel;
import dev.tenon.runtime.Register;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The maximum or the mean of each window. Like the interpreter, it takes the result to have the input's scale. */
record IntegerPool(Window window, boolean mean, Grid in, Grid out) implements Kernel {
    static @Nullable Kernel compile(Operation op) {
        Grid in = Grid.of(op.operand(0));
        Grid out = Grid.of(op.result());
        Activation activation = op.get(Activation.ACTIVATION);
        if (in == null || out == null || !activation.isClamp()) return null;
        Window window = Taps.windowOf(op, op.get(TflNn.FILTER_H), op.get(TflNn.FILTER_W));
        return new IntegerPool(
                window,
                op.is(TflNn.AVERAGE_POOL_2D),
                in.stored(),
                out.limitedBy(activation).stored());
    }

    @Override
    public Step prepare(Frame frame) {
        Register x = frame.operand(0);
        Register y = frame.result();
        Taps taps = new Taps(window, x.shape(), y.shape(), false);
        int depth = x.dim(3);
        int[] under = new int[taps.count()];
        int[] pixel = new int[depth];
        int[] pooled = new int[depth];
        return () -> {
            for (int at = 0; at < y.size(); at += depth) {
                taps.under(at / depth, under);
                Arrays.fill(pooled, mean ? 0 : in.min());
                int count = 0;
                for (int source : under) {
                    if (source == Taps.PADDING) continue;
                    count++;
                    in.read(x, source * depth, pixel, depth);
                    if (mean) for (int c = 0; c < depth; c++) pooled[c] += pixel[c];
                    else for (int c = 0; c < depth; c++) pooled[c] = Math.max(pooled[c], pixel[c]);
                }
                for (int c = 0; mean && c < depth; c++)
                    pooled[c] = (pooled[c] + Integer.signum(pooled[c]) * (count / 2)) / count;
                out.write(pooled, depth, y, at);
            }
        };
    }
}
