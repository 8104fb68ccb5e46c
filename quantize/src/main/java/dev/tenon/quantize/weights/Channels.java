package dev.tenon.quantize.weights;

import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;

/** Reads float weights by the channels that share a scale. */
final class Channels {
    /** Is shown neighbouring elements of one channel. */
    interface Reader {
        void read(int channel, float[] values, int from, int to);
    }

    private Channels() {}

    /** The shape as three axes, of which the channels are the middle one. */
    static Shape layout(Shape shape, int axis) {
        if (axis == QuantizedType.PER_TENSOR) return Shape.of(1, 1, shape.size());
        return Shape.of(
                shape.slice(0, axis).size(),
                shape.dim(axis),
                shape.slice(axis + 1, shape.rank()).size());
    }

    /** Shows all elements, in order. */
    static void scan(Tensor weights, int axis, Reader reader) {
        Shape layout = layout(weights.shape(), axis);
        long channels = layout.dim(1);
        long run = layout.dim(2);
        int channel = 0;
        long left = run;
        for (Tensor piece : weights.pieces()) {
            float[] values = piece.floats();
            for (int from = 0; from < values.length; ) {
                int count = (int) Math.min(left, values.length - from);
                reader.read(channel, values, from, from + count);
                from += count;
                left -= count;
                if (left > 0) continue;
                left = run;
                if (++channel == channels) channel = 0;
            }
        }
    }

    /** The largest magnitude in each channel. It is not finite if any element is not. */
    static float[] peaks(Tensor weights, int axis) {
        float[] peaks = new float[(int) layout(weights.shape(), axis).dim(1)];
        scan(weights, axis, (channel, values, from, to) -> {
            // Magnitudes are ordered as their bits are, with NaN on top.
            int peak = Float.floatToRawIntBits(peaks[channel]);
            for (int i = from; i < to; i++) {
                int bits = Float.floatToRawIntBits(values[i]) & Integer.MAX_VALUE;
                if (bits > peak) peak = bits;
            }
            peaks[channel] = Float.intBitsToFloat(peak);
        });
        return peaks;
    }
}
