package dev.tenon.runtime.gemm;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import java.util.ArrayList;
import java.util.List;

/** A convolution with a constant 1x1 filter, for kernels that need only some of its pixels at a time. */
public final class Pointwise {
    /** Computes some adjacent pixels. It is for one thread. */
    public interface Strip {
        void run(float[] x, float[] y);
    }

    private final Panels weights;
    private final Epilogue epilogue;

    public Pointwise(Tensor filter, Tensor bias, Activation activation) {
        weights = new Panels(Panels.Source.byColumns(
                0, (int) filter.shape().dim(3), (int) filter.shape().dim(0), 0));
        weights.pack(filter.floats(), bias.floats());
        epilogue = Epilogue.of(activation);
    }

    /** Whether an op is such a convolution of floats, with a bias and without strides or groups. */
    public static boolean takes(Operation op) {
        if (!op.is(TflNn.CONV_2D) || op.operandCount() != 3 || !GemmKernels.takes(op, 0)) return false;
        Tensor filter = op.operand(1).constant();
        return filter != null
                && op.operand(2).constant() != null
                && op.operand(0).rank() == 4
                && filter.shape()
                        .slice(1, 4)
                        .equals(Shape.of(1, 1, op.operand(0).shape().dim(3)))
                && op.get(TflNn.STRIDE_H) == 1
                && op.get(TflNn.STRIDE_W) == 1;
    }

    /** The strip that reads from the pixel {@code from} on, and writes from the pixel {@code to} on. */
    public Strip strip(int pixels, int from, int to) {
        Rows rows = Rows.dense(pixels, weights.depth, weights.columns);
        List<Block> blocks = new ArrayList<>();
        new Product(rows, from * weights.depth, weights, to * weights.columns).cut(1, blocks);
        Block[] all = blocks.toArray(Block[]::new);
        return (x, y) -> {
            for (Block block : all) block.run(x, y, epilogue, null);
        };
    }
}
