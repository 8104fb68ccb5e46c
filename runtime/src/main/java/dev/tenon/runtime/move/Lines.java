package dev.tenon.runtime.move;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Reduction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An array seen as lines of {@code length} elements, {@code inner} apart, that run along some adjacent axes. */
public record Lines(int outer, int length, int inner) {
    /** Adjacent axes, from {@code first} to before {@code end}. */
    public record Axes(int first, int end) {
        /** Those that an op's second operand lists, or null unless they are constant and adjacent. */
        public static @Nullable Axes of(Operation op) {
            long[] axes = op.operand(1).constantInts();
            Shape shape = op.operand(0).shape();
            if (axes == null || shape.rank() <= 0) return null;
            boolean[] listed = Reduction.reducedAxes(shape, axes);
            int[] list = IntStream.range(0, listed.length)
                    .filter(axis -> listed[axis])
                    .toArray();
            if (list.length == 0 || list[list.length - 1] - list[0] >= list.length) return null;
            return new Axes(list[0], list[0] + list.length);
        }

        public Lines in(Shape shape) {
            return new Lines(
                    (int) shape.slice(0, first).size(),
                    (int) shape.slice(first, end).size(),
                    (int) shape.slice(end, shape.rank()).size());
        }
    }

    /** Where a line's first element is. */
    public int start(int line) {
        return line / inner * length * inner + line % inner;
    }
}
