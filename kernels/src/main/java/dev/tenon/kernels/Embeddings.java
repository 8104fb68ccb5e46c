package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Looks up rows of a table. */
public final class Embeddings {
    private Embeddings() {}

    /** The row of each query, or zeros if it is not among the sorted keys; and a byte that says which. */
    public static List<Tensor> byKey(long[] queries, long[] keys, Tensor table) {
        if (keys.length != table.shape().dim(0)) throw new InvalidOpException("there must be one key for each row");
        Assembly rows = new Assembly(
                new TensorType(table.type().element(), table.shape().withDim(0, queries.length)));
        long width = table.shape().remove(0).size();
        long[] hits = new long[queries.length];
        for (int i = 0; i < queries.length; i++) {
            int row = Arrays.binarySearch(keys, queries[i]);
            if (row < 0) continue;
            rows.put(i * width, table, row * width, width);
            hits[i] = 1;
        }
        return List.of(rows.build(), Tensor.ofLongs(DType.U8, Shape.of(hits.length), hits));
    }

    /**
     * Weighted sums of rows, of (ids, their positions, dense shape, weights, table), along the last dense axis. Each is
     * divided by that {@code norm} of its weights, unless it is 0.
     */
    public static Tensor combined(Inference op, int norm) {
        long[] ids = op.tensor(0).longs();
        long[] positions = op.tensor(1).longs();
        long[] dense = op.tensor(2).longs();
        float[] weights = op.tensor(3).floats();
        float[] table = op.tensor(4).floats();
        Shape shape = op.resultType(0).shape();
        op.require(shape.isStatic(), "the dense shape has a negative size");
        op.require(
                weights.length == ids.length && positions.length == (long) ids.length * dense.length,
                "each id needs a position and a weight");
        int width = Tensor.lengthOf(op.shape(4).remove(0));
        float[] sums = new float[Tensor.lengthOf(shape)];
        Map<Integer, Double> totals = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            op.require(ids[i] >= 0 && ids[i] < op.shape(4).dim(0), "the table has no row " + ids[i]);
            long bucket = 0;
            for (int axis = 0; axis < dense.length - 1; axis++) {
                long index = positions[i * dense.length + axis];
                op.require(index >= 0 && index < dense[axis], "a position is outside the dense shape");
                bucket = bucket * dense[axis] + index;
            }
            int start = (int) (bucket * width);
            for (int k = 0; k < width; k++) sums[start + k] += weights[i] * table[(int) ids[i] * width + k];
            if (norm > 0) totals.merge(start, Math.pow(weights[i], norm), Double::sum);
        }
        totals.forEach((start, total) -> {
            for (int k = 0; k < width; k++) sums[start + k] /= (float) Math.pow(total, 1.0 / norm);
        });
        return Tensor.ofFloats(shape, sums);
    }
}
