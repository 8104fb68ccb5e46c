package dev.tenon.lite.target;

import dev.tenon.ir.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A division of a tensor's axes into runs of neighbours, each of which can be treated as one axis. */
record AxisGroups(List<Integer> starts) {
    interface Joins {
        boolean test(int previous, int axis);
    }

    /** An axis of size 1 joins any run. Each other axis is asked about the last one before it that is not of size 1. */
    static AxisGroups of(Shape shape, Joins joins) {
        List<Integer> starts = new ArrayList<>(List.of(0));
        int previous = -1;
        for (int axis = 0; axis < shape.rank(); axis++) {
            if (shape.dim(axis) == 1) continue;
            if (previous >= 0 && !joins.test(previous, axis)) starts.add(axis);
            previous = axis;
        }
        return new AxisGroups(starts);
    }

    int count() {
        return starts.size();
    }

    int groupOf(int axis) {
        int group = count() - 1;
        while (starts.get(group) > axis) group--;
        return group;
    }

    Shape collapse(Shape shape) {
        long[] sizes = new long[count()];
        Arrays.fill(sizes, 1);
        for (int axis = 0; axis < shape.rank(); axis++) sizes[groupOf(axis)] *= shape.dim(axis);
        return Shape.of(sizes);
    }

    /** Each group's offset, in its collapsed axis, of the element at a position. */
    long[] offsets(Shape shape, long[] position) {
        long[] offsets = new long[count()];
        for (int axis = 0; axis < position.length; axis++)
            offsets[groupOf(axis)] = offsets[groupOf(axis)] * shape.dim(axis) + position[axis];
        return offsets;
    }
}
