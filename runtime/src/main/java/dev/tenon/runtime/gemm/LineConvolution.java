package dev.tenon.runtime.gemm;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A convolution with constant weights and no padding, for kernels that need only a line of its result at a time. */
public final class LineConvolution {
    /** Computes one line. It is for one thread. */
    public interface Line {
        void run(float[] x, float[] y);
    }

    private final Shape filter;
    private final int stride;
    private final Panels weights;
    private final Epilogue epilogue;

    public LineConvolution(Tensor filter, Tensor bias, int stride, Activation activation) {
        this.filter = filter.shape();
        this.stride = stride;
        weights = new Panels(Panels.Source.byColumns(0, filter.length() / bias.length(), bias.length(), 0));
        weights.pack(filter.floats(), bias.floats());
        epilogue = Epilogue.of(activation);
    }

    /** Whether an op is such a convolution but for its padding: of floats, with one stride, and no gaps or groups. */
    public static boolean takes(Operation op) {
        if (!op.is(TflNn.CONV_2D) || op.operandCount() != 3 || !GemmKernels.takes(op, 0)) return false;
        Tensor filter = op.operand(1).constant(), bias = op.operand(2).constant();
        return filter != null
                && bias != null
                && filter.size() > 0
                && op.operand(0).rank() == 4
                && op.operand(0).shape().dim(3) == filter.shape().dim(3)
                && op.get(TflNn.STRIDE_H).equals(op.get(TflNn.STRIDE_W))
                && !TflNn.WINDOW_2D.of(Inference.of(op)).isDilated();
    }

    /** Whether it takes an op, and each pixel of the result comes from the same pixel of the images. */
    public static boolean isPointwise(Operation op) {
        return takes(op)
                && op.get(TflNn.STRIDE_H) == 1
                && op.operand(1).shape().slice(1, 3).size() == 1;
    }

    /** A line of the result for these images, which counts through the batch and is written from {@code at} on. */
    public Line line(Shape images, int index, int at) {
        int pixel = (int) images.dim(3), pitch = (int) images.dim(2) * pixel;
        int height = places(images, 1), top = index / height * (int) images.dim(1) + index % height * stride;
        int[] runs = new int[(int) filter.dim(1)];
        Arrays.setAll(runs, i -> i * pitch);
        Rows rows = new Rows(
                places(images, 2),
                i -> i * stride * pixel,
                i -> i * weights.columns,
                runs,
                (int) filter.dim(2) * pixel);
        List<Block> blocks = new ArrayList<>();
        new Product(rows, top * pitch, weights, at).cut(1, blocks);
        Block[] all = blocks.toArray(Block[]::new);
        return (x, y) -> {
            for (Block block : all) block.run(x, y, epilogue, null);
        };
    }

    /** The shape of the result. */
    public Shape slide(Shape images) {
        return slide(images, filter, stride);
    }

    public static Shape slide(Shape images, Shape filter, int stride) {
        Window.Axis down = new Window.Axis(filter.dim(1), stride, 1, Padding.VALID);
        Window.Axis across = new Window.Axis(filter.dim(2), stride, 1, Padding.VALID);
        return Shape.of(images.dim(0), down.steps(images.dim(1)), across.steps(images.dim(2)), filter.dim(0));
    }

    private int places(Shape images, int axis) {
        return (int) slide(images).dim(axis);
    }
}
