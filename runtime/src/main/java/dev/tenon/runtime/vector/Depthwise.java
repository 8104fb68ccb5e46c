package dev.tenon.runtime.vector;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.runtime.Frame;
import dev.tenon.runtime.Kernel;
import dev.tenon.runtime.Register;
import dev.tenon.runtime.move.Shares;
import org.jspecify.annotations.Nullable;

/** A depthwise convolution of one shape, computed a row of the result at a time. */
final class Depthwise {
    final Slide down;
    final Slide across;
    final int channels;
    final Clamp clamp;

    private final float[] zeros;

    private Depthwise(Window window, Shape images, int channels, Clamp clamp) {
        down = Slide.of(window, 0, images);
        across = Slide.of(window, 1, images);
        this.channels = channels;
        this.clamp = clamp;
        zeros = new float[across.length() * channels];
    }

    static @Nullable Kernel compile(Operation op) {
        if (!op.operand(1).shape().isStatic()) return null;
        Window window = TflNn.WINDOW_2D.of(Inference.of(op));
        Clamp clamp = Clamp.of(op);
        Curve curve = op.is(FuseDepthwiseCurve.FUSED) ? op.get(FuseDepthwiseCurve.CURVE) : null;
        return frame -> prepare(frame, window, clamp, curve);
    }

    private static Kernel.Step prepare(Frame frame, Window window, Clamp clamp, @Nullable Curve curve) {
        Register x = frame.operand(0), filter = frame.operand(1), y = frame.result();
        if (y.size() == 0) return () -> {};
        int channels = y.dim(3), multiplier = channels / x.dim(3), pitch = y.dim(2) * channels;
        Register bias = frame.hasOperand(2) ? frame.operand(2) : Register.of(DType.F32);
        if (!frame.hasOperand(2)) bias.set(Tensor.ofFloats(Shape.of(channels), new float[channels]));
        Register images =
                multiplier == 1 ? x : frame.scratch(0, Tensor.lengthOf(x.shape().withDim(3, channels)));
        Depthwise plan = new Depthwise(window, x.shape(), channels, clamp);
        Kernel.Step convolve =
                Shares.of(frame, y.dim(0) * y.dim(1), (long) y.dim(2) * filter.size() / 2, (from, to) -> {
                    for (int row = from; row < to; row++) {
                        plan.row(images.floats(), filter.floats(), bias.floats(), y.floats(), row);
                        if (curve != null) curve.applyInPlace(y.floats(), row * pitch, (row + 1) * pitch);
                    }
                });
        if (multiplier == 1) return convolve;
        return () -> {
            repeatEach(x.floats(), x.size(), multiplier, images.floats());
            convolve.run();
        };
    }

    private static void repeatEach(float[] x, int size, int times, float[] y) {
        for (int i = 0; i < size; i++) for (int k = 0; k < times; k++) y[i * times + k] = x[i];
    }

    /** Where the input's row under a tap begins, for a row of the result that counts through the batch. */
    int inputRow(int row, int tap) {
        int line = row / down.places() * down.length() + down.start(row % down.places()) + tap * down.dilation();
        return line * across.length() * channels;
    }

    /** A row of zeros stands for one in the padding. */
    float[] rowOrZeros(float[] x, int row, int tap) {
        int line = down.start(row % down.places()) + tap * down.dilation();
        return line >= 0 && line < down.length() ? x : zeros;
    }

    /** Whether the filter is a square of this side whose columns are adjacent, and little is skipped by the stride. */
    boolean isSquare(int side) {
        return down.taps() == side && across.taps() == side && across.dilation() == 1 && across.stride() <= 2;
    }

    private void row(float[] x, float[] filter, float[] bias, float[] y, int row) {
        if (Runs.fillVector(channels)) {
            DepthwiseLanes.row(this, x, filter, bias, y, row);
            return;
        }
        int top = down.firstTap(row % down.places()), bottom = down.endTap(row % down.places());
        for (int place = 0; place < across.places(); place++) {
            int at = (row * across.places() + place) * channels;
            System.arraycopy(bias, 0, y, at, channels);
            for (int i = top; i < bottom; i++) {
                int line = inputRow(row, i);
                for (int j = across.firstTap(place), end = across.endTap(place); j < end; j++) {
                    int pixel = line + (across.start(place) + j * across.dilation()) * channels;
                    int weights = (i * across.taps() + j) * channels;
                    for (int c = 0; c < channels; c++) y[at + c] += x[pixel + c] * filter[weights + c];
                }
            }
            for (int c = 0; c < channels; c++) y[at + c] = clamp.apply(y[at + c]);
        }
    }
}
