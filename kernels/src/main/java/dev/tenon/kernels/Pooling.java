package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;

/** Reduces each channel over a sliding window. The padding takes no part, not even in a mean's count. */
public record Pooling(Kind kind, Window.Source window) implements Window.Sliding {
    /** What is taken of each window. */
    public enum Kind {
        MAX,
        MEAN,
        ROOT_MEAN_SQUARE
    }

    @Override
    public void infer(Inference op) {
        if (window.crossesChannels(op)) {
            op.result(Shape.ofRank(4));
            return;
        }
        Window slides = window.of(op);
        for (Window.Axis axis : slides.axes())
            if (axis.size() < 0) throw new InvalidOpException("window sizes must be positive");
        op.result(slides.slide(op.shape(0, slides.rank())));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) == DType.F32
                && !window.crossesChannels(op)
                && !window.of(op).channelsFirst();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Window slides = window.of(op);
        Shape shape = op.resultType(0).shape();
        float[] x = op.tensor(0).floats();
        double[] y = new double[Tensor.lengthOf(shape)];
        if (kind == Kind.MAX) Arrays.fill(y, -Float.MAX_VALUE);
        int channels = (int) shape.dim(-1);
        for (int at = 0; at < y.length; at += channels) {
            int count = 0;
            for (int tap = 0; tap < slides.taps(); tap++) {
                int pixel = slides.pixelUnder(at / channels, tap, op.shape(0));
                if (pixel < 0) continue;
                count++;
                for (int c = 0; c < channels; c++) y[at + c] = step(y[at + c], x[pixel * channels + c]);
            }
            for (int c = 0; kind != Kind.MAX && c < channels; c++) {
                y[at + c] = kind == Kind.MEAN ? y[at + c] / count : Math.sqrt(y[at + c] / count);
            }
        }
        return List.of(Tensor.ofDoubles(DType.F32, shape, y));
    }

    private double step(double total, double x) {
        return switch (kind) {
            case MAX -> Math.max(total, x);
            case MEAN -> total + x;
            case ROOT_MEAN_SQUARE -> total + x * x;
        };
    }
}
