package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Resize;
import dev.tenon.kernels.Sampler;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** Lowers the resizing of images. */
final class Resizes {
    private Resizes() {}

    static Outcome bilinear(Match m) {
        Value x = Moves.cast(m, m.operand(0), DType.F32);
        UnaryOperator<Value> resize =
                images -> builtin(m, TflNn.RESIZE_BILINEAR, images).value();
        // XNNPACK takes only a constant size.
        return m.replaceWith(
                m.operand(1).constant() == null ? resize.apply(x) : Planes.withFixedChannels(m, x, 4, resize));
    }

    static Outcome nearest(Match m) {
        return m.replaceWith(builtin(m, TflNn.RESIZE_NEAREST_NEIGHBOR, m.operand(0)));
    }

    private static Draft builtin(Match m, TflOp resize, Value x) {
        return m.op(resize, x, m.operand(1))
                .set(Resize.ALIGN_CORNERS, m.get(Resize.ALIGN_CORNERS))
                .set(Resize.HALF_PIXEL_CENTERS, m.get(Resize.HALF_PIXEL_CENTERS));
    }

    /** Any method, one axis after the other: gathers what each new pixel reads, and takes the weighted sum. */
    static Outcome byTaps(Match m) {
        Resize resize = (Resize) m.root().def().semantics();
        Value x = Moves.cast(m, m.operand(0), m.result().element());
        for (int axis = 1; axis <= 2; axis++) {
            long from = length(m, x, axis);
            long to = length(m, m.result(), axis);
            if (from != to) x = resample(m, x, axis, resize.taps(Inference.of(m.root()), from, to));
        }
        return m.replaceWith(x);
    }

    static Outcome scaleAndTranslate(Match m) {
        float[] scales = m.requireConstant(m.operand(2), "the scale").floats();
        float[] shifts = m.requireConstant(m.operand(3), "the translation").floats();
        m.require(
                scales.length == 2 && shifts.length == 2 && scales[0] > 0 && scales[1] > 0,
                "it needs two positive scales and two shifts");
        Sampler sampler = Sampler.named(m.get(TfImage.KERNEL_TYPE));
        Value x = Moves.cast(m, m.operand(0), DType.F32);
        for (int axis = 1; axis <= 2; axis++) {
            x = resample(
                    m,
                    x,
                    axis,
                    sampler.taps(
                            length(m, x, axis),
                            length(m, m.result(), axis),
                            scales[axis - 1],
                            shifts[axis - 1],
                            m.get(TfImage.ANTIALIAS)));
        }
        return m.replaceWith(x);
    }

    private static long length(Match m, Value images, int axis) {
        m.require(images.shape().dim(axis) > 0, "the old and the new size of the images must be known");
        return images.shape().dim(axis);
    }

    private static Value resample(Match m, Value x, int axis, List<Resize.Taps> taps) {
        int width = 0;
        for (Resize.Taps each : taps) width = Math.max(width, each.weights().length);
        long[] positions = new long[taps.size() * width];
        double[] weights = new double[positions.length];
        for (int i = 0; i < taps.size(); i++) {
            Resize.Taps each = taps.get(i);
            Arrays.fill(positions, i * width, (i + 1) * width, each.positions()[0]);
            System.arraycopy(each.positions(), 0, positions, i * width, each.positions().length);
            System.arraycopy(each.weights(), 0, weights, i * width, each.weights().length);
        }
        Shape table = Shape.of(taps.size(), width);
        Tensor factors = Tensor.ofDoubles(DType.F32, table.concat(axis == 1 ? Shape.of(1, 1) : Shape.of(1)), weights);
        if (width == 1 && factors.isAll(1)) return Moves.gather(m, x, Tensor.ints(positions), axis);
        Value read = Moves.gather(m, x, Tensor.ints(positions).reshape(table), axis);
        return m.call(TfMath.SUM, m.call(TfMath.MUL, read, factors), Tensor.ints(axis + 1));
    }
}
