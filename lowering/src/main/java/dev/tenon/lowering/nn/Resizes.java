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
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;

/** Lowers the resizing of images. */
final class Resizes {
    private Resizes() {}

    static Outcome bilinear(Match m) {
        return m.replaceWith(builtin(m, TflNn.RESIZE_BILINEAR, Moves.cast(m, m.operand(0), DType.F32)));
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
            long from = x.shape().dim(axis);
            long to = m.result().shape().dim(axis);
            m.require(from > 0 && to > 0, "the old and the new size of the images must be known");
            if (from != to) x = resample(m, x, axis, resize.taps(Inference.of(m.root()), from, to));
        }
        return m.replaceWith(x);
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
        Tensor along = Tensor.scalar(DType.I32, axis);
        Shape table = Shape.of(taps.size(), width);
        Tensor factors = Tensor.ofDoubles(DType.F32, table.concat(axis == 1 ? Shape.of(1, 1) : Shape.of(1)), weights);
        if (factors.isAll(1)) return m.call(TfArray.GATHER_V2, x, Tensor.ints(positions), along);
        Value read = m.call(TfArray.GATHER_V2, x, Tensor.ints(positions).reshape(table), along);
        return m.call(TfMath.SUM, m.call(TfMath.MUL, read, factors), Tensor.ints(axis + 1));
    }
}
