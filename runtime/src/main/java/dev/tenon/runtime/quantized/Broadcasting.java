package dev.tenon.runtime.quantized;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;

/** Index tables for broadcasting. */
final class Broadcasting {
    private Broadcasting() {}

    /** For each element of {@code wide}, the element of {@code narrow} that is repeated there. */
    static int[] sources(Shape narrow, Shape wide) {
        int[] sources = new int[Tensor.lengthOf(wide)];
        if (sources.length == 0) return sources;
        int filled = 1;
        int stride = 1;
        for (int axis = -1; axis >= -wide.rank(); axis--) {
            int own = -axis <= narrow.rank() ? (int) narrow.dim(axis) : 1;
            int end = filled * (int) wide.dim(axis);
            for (int i = filled; i < end; i++) sources[i] = sources[i - filled] + (own == 1 ? 0 : stride);
            filled = end;
            stride *= own;
        }
        return sources;
    }

    /** A shape without its last axis, where it has one. */
    static Shape rowsOf(Shape shape) {
        return shape.rank() == 0 ? shape : shape.remove(-1);
    }

    static int widthOf(Shape shape) {
        return shape.rank() == 0 ? 1 : (int) shape.dim(-1);
    }
}
