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

/** A depthwise convolution, alone or in a {@link DepthwiseChain}, computed a row of the result at a time. */
record Depthwise(
        Window window,
        Clamp clamp,
        @Nullable Expansion expansion,
        @Nullable Curve curve) implements Kernel {
    static @Nullable Kernel compile(Operation op) {
        if (!op.operand(1).shape().isStatic()) return null;
        Curve curve = op.has(DepthwiseChain.CURVE) ? op.get(DepthwiseChain.CURVE) : null;
        return new Depthwise(TflNn.WINDOW_2D.of(Inference.of(op)), Clamp.of(op), Expansion.of(op), curve);
    }

    @Override
    public Step prepare(Frame frame) {
        Register x = frame.operand(0), filter = frame.operand(1), y = frame.result();
        if (y.size() == 0) return () -> {};
        int channels = y.dim(3), multiplier = expansion == null ? channels / x.dim(3) : 1;
        Register bias = frame.hasOperand(2) ? frame.operand(2) : Register.of(DType.F32);
        if (!frame.hasOperand(2)) bias.set(Tensor.ofFloats(Shape.of(channels), new float[channels]));
        Register images =
                multiplier == 1 ? x : frame.scratch(0, Tensor.lengthOf(x.shape().withDim(3, channels)));
        Slide down = Slide.of(window, 0, x.shape()), across = Slide.of(window, 1, x.shape());
        Step convolve = Shares.prepared(frame, y.dim(0) * y.dim(1), (long) y.dim(2) * filter.size() / 2, (from, to) -> {
            DepthwiseRow row = new DepthwiseRow(down, across, channels, clamp, filter, bias);
            return expansion == null ? plain(row, images, y, from, to) : expanding(expansion, row, images, y, from, to);
        });
        if (multiplier == 1) return convolve;
        return () -> {
            repeatEach(x.floats(), x.size(), multiplier, images.floats());
            convolve.run();
        };
    }

    private Step plain(DepthwiseRow row, Register x, Register y, int from, int to) {
        return () -> {
            for (int i = from; i < to; i++) compute(row, x.floats(), Integer.MAX_VALUE, y.floats(), i);
        };
    }

    private Step expanding(Expansion expansion, DepthwiseRow row, Register x, Register y, int from, int to) {
        Slide down = row.down;
        int slots = down.extent(), first = down.firstLine(from);
        Expansion.Ring ring = expansion.new Ring(slots, x.dim(2), row.channels, first, down.endLine(to - 1));
        return () -> {
            for (int i = from, line = first; i < to; i++) {
                int end = down.endLine(i);
                for (line = Math.max(line, down.firstLine(i)); line < end; line++) ring.compute(x.floats(), line);
                compute(row, ring.floats, slots, y.floats(), i);
            }
        };
    }

    private void compute(DepthwiseRow row, float[] x, int slots, float[] y, int index) {
        row.compute(x, slots, y, index);
        int pitch = row.across.places() * row.channels;
        if (curve != null) curve.applyInPlace(y, index * pitch, (index + 1) * pitch);
    }

    private static void repeatEach(float[] x, int size, int times, float[] y) {
        for (int i = 0; i < size; i++) for (int k = 0; k < times; k++) y[i * times + k] = x[i];
    }
}
