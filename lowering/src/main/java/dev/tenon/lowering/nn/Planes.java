package dev.tenon.lowering.nn;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * XNNPACK's max pool and bilinear resize list where each pixel is, and renew the list only when the height or the width
 * changes. So where the number of channels can change, each channel becomes an image of its own.
 */
final class Planes {
    private Planes() {}

    /** Applies an op that treats all channels alike to images of this rank, whose channels come last. */
    static Value withFixedChannels(Builder b, Value x, int rank, UnaryOperator<Value> op) {
        if (x.shape().dim(-1) != Shape.UNKNOWN) return op.apply(x);
        Length batch = Length.of(x, 0);
        Length channels = Length.of(x, rank - 1);
        List<Length> apart = new ArrayList<>(List.of(batch.times(channels), Length.ONE));
        apart.addAll(1, space(x, rank));
        Value y = op.apply(Moves.reshape(b, rotate(b, x, rank, -1), apart));
        List<Length> together = new ArrayList<>(List.of(batch, channels));
        together.addAll(space(y, rank));
        return rotate(b, Moves.reshape(b, y, together), rank, 1);
    }

    private static List<Length> space(Value images, int rank) {
        return IntStream.range(1, rank - 1)
                .mapToObj(axis -> Length.of(images, axis))
                .toList();
    }

    /** Moves the axes after the batch to the left, in a circle. */
    private static Value rotate(Builder b, Value x, int rank, int steps) {
        long[] order = new long[rank];
        for (int axis = 1; axis < rank; axis++) order[axis] = 1L + Math.floorMod(axis - 1 + steps, rank - 1);
        return Moves.transpose(b, x, order);
    }
}
