package dev.tenon.stablehlo.array;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.View;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.ScatterAxes;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a gather or a scatter lays windows over its operand. The windows side by side, which are the result of the one
 * and the updates of the other, have an axis for each of {@link #windowAxes} and of {@link #pointAxes}.
 *
 * @param window where the axes of a window are among those of the windows side by side
 * @param dropped the operand's axes along which a window is one element thick, and has no axis
 * @param indexed the operand's axis for each coordinate of an index
 * @param indexVector the axis of the indices along which the coordinates lie; their rank if there is just one
 */
public record Windowing(
        List<Integer> window,
        List<Integer> dropped,
        List<Integer> operandBatch,
        List<Integer> indicesBatch,
        List<Integer> indexed,
        int indexVector) {
    public static Windowing of(GatherAxes a) {
        return new Windowing(
                a.offsets(), a.collapsed(), a.operandBatch(), a.indicesBatch(), a.indexed(), a.indexVector());
    }

    public static Windowing of(ScatterAxes a) {
        return new Windowing(
                a.window(), a.inserted(), a.operandBatch(), a.indicesBatch(), a.indexed(), a.indexVector());
    }

    /** What the fields are called in the attribute, for messages. */
    record Names(String window, String dropped, String operandBatch, String indicesBatch, String indexed) {}

    public int operandRank() {
        return window.size() + dropped.size() + operandBatch.size();
    }

    /** The operand's axes that a window has too. */
    public List<Integer> windowAxes() {
        return IntStream.range(0, operandRank())
                .filter(axis -> !dropped.contains(axis) && !operandBatch.contains(axis))
                .boxed()
                .toList();
    }

    /** The axes of the indices along which one window follows another. */
    public List<Integer> pointAxes(int indicesRank) {
        return IntStream.range(0, indicesRank)
                .filter(axis -> axis != indexVector)
                .boxed()
                .toList();
    }

    /** The axes of the windows side by side: first those of {@link #pointAxes}, and then those of a window. */
    public List<Integer> pointsFirst(int indicesRank) {
        IntStream points = IntStream.range(0, pointAxes(indicesRank).size() + window.size());
        return Stream.concat(points.filter(axis -> !window.contains(axis)).boxed(), window.stream())
                .toList();
    }

    /** Checks the fields against the operand and the indices, which are ranked, and gives the shape of the points. */
    Shape verify(Inference op, Shape operand, Shape indices, Names names) {
        if (operand.rank() != operandRank()) {
            throw new InvalidOpException("the operand has rank " + operand.rank() + ", but " + names.window + ", "
                    + names.dropped + " and " + names.operandBatch + " have " + operandRank() + " axes together");
        }
        Axes.require("index_vector_dim", indexVector, indices.rank() + 1);
        long depth = indexVector < indices.rank() ? indices.dim(indexVector) : 1;
        op.requireSame("the length of an index", depth, "that of " + names.indexed, indexed.size());
        List<Integer> points = pointAxes(indices.rank());
        Axes.requireAscending(names.window, window, points.size() + window.size());
        Axes.requireAscending(names.dropped, dropped, operand.rank());
        Axes.requireAscending(names.operandBatch, operandBatch, operand.rank());
        Axes.requireDistinct(names.indexed, indexed, operand.rank());
        Axes.requireDistinct(names.indicesBatch, indicesBatch, indices.rank());
        op.require(
                Collections.disjoint(operandBatch, dropped) && Collections.disjoint(operandBatch, indexed),
                names.operandBatch + " cannot share an axis with " + names.dropped + " or " + names.indexed);
        op.require(!indicesBatch.contains(indexVector), names.indicesBatch + " cannot have index_vector_dim");
        op.requireSame(
                "the length of " + names.operandBatch,
                operandBatch.size(),
                "that of " + names.indicesBatch,
                indicesBatch.size());
        Shape known = indices;
        for (int i = 0; i < operandBatch.size(); i++) {
            int axis = indicesBatch.get(i);
            long batch = operand.dim(operandBatch.get(i));
            known = known.withDim(
                    axis, op.requireSame("a batch of the operand", batch, "that of the indices", indices.dim(axis)));
        }
        return Shape.of(points.stream().mapToLong(known::dim).toArray());
    }

    /**
     * For each point, the number of the operand's element at which its window starts. A window that would reach outside
     * is moved in if {@code clamps}, and else starts at -1.
     */
    long[] starts(Shape operand, long[] sizes, Tensor indices, boolean clamps) {
        List<Integer> points = pointAxes(indices.rank());
        View view = new View(indices);
        for (int axis : points) view.along(axis);
        if (indexVector < indices.rank()) view.along(indexVector);
        long[] coordinates = Axes.indices(view.copy(Shape.of(indices.size())));
        Shape shape = Shape.of(points.stream().mapToLong(indices.shape()::dim).toArray());
        long[] starts = new long[Tensor.lengthOf(shape)];
        for (int i = 0; i < operandBatch.size(); i++) {
            int own = points.indexOf(indicesBatch.get(i));
            long every = stride(shape, own);
            long stride = stride(operand, operandBatch.get(i));
            for (int point = 0; point < starts.length; point++)
                starts[point] += point / every % shape.dim(own) * stride;
        }
        for (int i = 0; i < indexed.size(); i++) {
            int axis = indexed.get(i);
            long room = operand.dim(axis) - sizes[axis];
            long stride = stride(operand, axis);
            for (int point = 0; point < starts.length; point++) {
                long at = coordinates[point * indexed.size() + i];
                if (clamps) starts[point] += Math.clamp(at, 0, room) * stride;
                else starts[point] = at < 0 || at > room || starts[point] < 0 ? -1 : starts[point] + at * stride;
            }
        }
        return starts;
    }

    /** A window as runs of adjacent elements, each at an offset from its start. */
    static final class Runs {
        final long[] offsets;
        final long length;

        Runs(Shape operand, long[] sizes) {
            int outer = sizes.length;
            long run = 1;
            while (outer > 0 && (outer == sizes.length || sizes[outer] == operand.dim(outer))) run *= sizes[--outer];
            long[] fine = {0};
            for (int axis = 0; axis < outer; axis++) {
                long[] coarse = fine;
                long size = sizes[axis];
                long stride = stride(operand, axis);
                fine = new long[Tensor.lengthOf(Shape.of(coarse.length, size))];
                Arrays.setAll(fine, i -> coarse[(int) (i / size)] + i % size * stride);
            }
            offsets = fine;
            length = run;
        }
    }

    private static long stride(Shape shape, int axis) {
        return shape.slice(axis + 1, shape.rank()).size();
    }
}
