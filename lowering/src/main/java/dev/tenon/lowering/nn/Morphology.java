package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Window;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;

/** Expands grayscale dilation, in terms of which TensorFlow also writes erosion. */
final class Morphology {
    private Morphology() {}

    static Outcome dilate(Match m) {
        Window window = Windows.of(m.root());
        Value filter = m.operand(1);
        m.require(
                filter.shape().isStatic() && filter.dtype() == DType.F32,
                "the filter must be float32, of a known shape");
        Value stacked = stack(m, window, Windows.pad(m, window, m.operand(0), -Float.MAX_VALUE));
        Length taps = Length.of(filter, 0).times(Length.of(filter, 1));
        Length channels = Length.of(filter, 2);
        Length batch = Length.of(stacked, 0);
        Length rows = Length.of(stacked, 1);
        Length columns = Length.of(stacked, 2);
        Value apart = Moves.reshape(m, stacked, batch.times(rows).times(columns), taps, channels);
        Value raised = m.call(TfMath.ADD_V2, apart, Moves.reshape(m, filter, taps, channels));
        return m.replaceWith(
                Moves.reshape(m, m.call(TfMath.MAX, raised, Tensor.ints(1)), batch, rows, columns, channels));
    }

    /** Stacks shifted copies of padded images in the channels: first the columns of a window, and then its rows. */
    private static Value stack(Match m, Window window, Value padded) {
        Value x = padded;
        for (int axis = 2; axis >= 1; axis--) {
            Window.Axis along = window.axis(axis - 1);
            List<Value> copies = new ArrayList<>();
            for (long skipped = 0; skipped < along.extent(); skipped += along.dilation()) {
                copies.add(Moves.slice(m, x, axis, skipped, skipped + 1 - along.extent(), along.stride()));
            }
            x = Moves.concat(m, copies, 3);
        }
        return x;
    }
}
