package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Scan;
import dev.tenon.kernels.Window;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.List;

/** Expands the window ops that have no kernel, by laying the pixels of each window side by side. */
final class Neighbourhoods {
    private Neighbourhoods() {}

    /** Grayscale dilation, in terms of which TensorFlow also writes erosion. */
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

    /** For images of unknown size, whose pixels no table can list. */
    static Outcome patches(Match m) {
        m.require(m.operand(0).rank() == 4, "its input must have four axes");
        Window window = TfWindows.ofPatches(Inference.of(m.root()));
        return m.replaceWith(stack(m, window, Windows.pad(m, window, m.operand(0), 0)));
    }

    /** Of the pixels that equal their window's maximum, the one with the lowest position wins. */
    static Outcome maxPoolWithArgmax(Match m) {
        Value x = m.operand(0);
        m.require(x.dtype() == DType.F32, "its input must be float32");
        Window window = Windows.of(m.root());
        Value maxima = m.op(TfNn.MAX_POOL, x).attributes(m.root().attributes()).value();
        Value pixels = stack(m, window, Windows.pad(m, window, x, -Float.MAX_VALUE));
        Value places = stack(m, window, Windows.pad(m, window, positions(m, x), Integer.MAX_VALUE));
        Length taps = Length.of(window.axis(0).size() * window.axis(1).size());
        Length channels = Length.of(x, 3);
        Length windows = Length.of(maxima, 0).times(Length.of(maxima, 1)).times(Length.of(maxima, 2));
        Value isBest = m.call(
                TfMath.EQUAL,
                Moves.reshape(m, pixels, windows, taps, channels),
                Moves.reshape(m, maxima, windows, Length.ONE, channels));
        Value candidates = m.call(
                TfMath.SELECT_V2,
                isBest,
                Moves.reshape(m, places, windows, taps, channels),
                Tensor.scalar(DType.I32, Integer.MAX_VALUE));
        Value first = m.call(TfMath.MIN, candidates, Tensor.ints(1));
        return m.replaceWith(
                maxima,
                Moves.cast(
                        m,
                        Moves.reshape(m, first, lengths(maxima)),
                        m.root().result(1).element()));
    }

    private static Value positions(Match m, Value x) {
        Length batch = Length.of(x, 0),
                image = Length.of(x, 1).times(Length.of(x, 2)).times(Length.of(x, 3));
        List<Length> counts =
                m.get(TfImage.INCLUDE_BATCH_IN_INDEX) ? List.of(Length.ONE, batch.times(image)) : List.of(batch, image);
        Value rows = m.op(TfArray.FILL, Length.vector(m, counts), Tensor.scalar(DType.I32, 1))
                .value();
        Value counted = m.op(TfMath.CUMSUM, rows, Tensor.scalar(DType.I32, 1))
                .set(Scan.EXCLUSIVE, true)
                .value();
        return Moves.reshape(m, counted, lengths(x));
    }

    private static List<Length> lengths(Value images) {
        return List.of(Length.of(images, 0), Length.of(images, 1), Length.of(images, 2), Length.of(images, 3));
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
