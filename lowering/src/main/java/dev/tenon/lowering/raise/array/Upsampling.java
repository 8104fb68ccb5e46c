package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.BROADCAST_DIMENSIONS;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Resize;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;

/** Repeats the rows and the columns of images with one nearest-neighbour resize. */
final class Upsampling {
    static final Rule RULE = Rule.of(
            "repeat-pixels-as-resize", List.of(HloArray.RESHAPE, HloArray.DYNAMIC_RESHAPE), Upsampling::ofBroadcast);

    private Upsampling() {}

    static boolean applies(Value x, int axis) {
        return x.rank() == 4
                && (axis == 1 || axis == 2)
                && x.element() == DType.F32
                && x.constant() == null
                && x.shape().dim(1) > 0
                && x.shape().dim(2) > 0;
    }

    /** JAX repeats one axis at a time, so a repeat of a repeat becomes one. */
    static Value repeat(Builder b, Value x, long rows, long columns) {
        Tensor size = Tensor.ints(x.shape().dim(1) * rows, x.shape().dim(2) * columns);
        Operation earlier = x.producer(TfNn.RESIZE_NEAREST_NEIGHBOR);
        boolean repeats = earlier != null
                && earlier.get(Resize.HALF_PIXEL_CENTERS)
                && applies(earlier.operand(0), 1)
                && x.shape().dim(1) % earlier.operand(0).shape().dim(1) == 0
                && x.shape().dim(2) % earlier.operand(0).shape().dim(2) == 0;
        return b.op(TfNn.RESIZE_NEAREST_NEIGHBOR, earlier != null && repeats ? earlier.operand(0) : x, size)
                .set(Resize.HALF_PIXEL_CENTERS, true)
                .value();
    }

    /** A broadcast puts an axis of copies after the rows or the columns, and a reshape merges the two. */
    private static Outcome ofBroadcast(Match m) {
        Operation broadcast = m.operand(0).producer();
        if (broadcast == null || !Broadcasts.IN_DIM.contains(broadcast.def())) return m.decline("");
        Value x = broadcast.operand(0);
        if (!applies(x, 1) || m.result().rank() != 4) return m.decline("");
        List<Integer> places = broadcast.get(BROADCAST_DIMENSIONS);
        Shape spread = m.operand(0).shape();
        if (places.getFirst() != 0 || places.getLast() != spread.rank() - 1 || places.get(1) != 1) return m.decline("");
        for (int axis = 0; axis < 4; axis++) {
            if (spread.dim(places.get(axis)) != x.shape().dim(axis)) return m.decline("");
        }
        long rows = spread.slice(2, places.get(2)).size();
        long columns = spread.slice(places.get(2) + 1, places.get(3)).size();
        Shape shape = x.shape()
                .withDim(1, x.shape().dim(1) * rows)
                .withDim(2, x.shape().dim(2) * columns);
        // An unknown batch could be a 1 that is broadcast, were it not given as that of x.
        boolean same = shape.unknownDims() == 0 || (shape.unknownDims() == 1 && Broadcasts.keeps(broadcast, 0));
        if (Math.min(rows, columns) < 1
                || rows * columns == 1
                || !same
                || !shape.equals(m.result().shape())) {
            return m.decline("");
        }
        return m.replaceWith(repeat(m, x, rows, columns));
    }
}
