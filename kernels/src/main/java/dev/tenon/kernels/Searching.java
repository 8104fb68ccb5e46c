package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;

/** Ops that pick elements by their values. A second result holds indices: i32, unless the op is built otherwise. */
public enum Searching implements Semantics {
    WHERE {
        @Override
        public void infer(Inference op) {
            Tensor known = op.constant(0);
            long count = known != null && canEvaluate(op) ? nonZero(known).length : Shape.UNKNOWN;
            op.result(DType.I64, Shape.of(count, op.shape(0).rank()));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            long[] dims = op.shape(0).dims();
            long[] found = nonZero(op.tensor(0));
            long[] coordinates = new long[Tensor.lengthOf(op.resultType(0).shape())];
            for (int row = 0; row < found.length; row++) {
                for (int axis = dims.length - 1; axis >= 0; axis--) {
                    coordinates[row * dims.length + axis] = found[row] % dims[axis];
                    found[row] /= dims[axis];
                }
            }
            return List.of(Tensor.ofLongs(DType.I64, op.resultType(0).shape(), coordinates));
        }
    },

    /** Of a tensor and how many to keep of each row. Of equal elements the earlier comes first. */
    TOP_K {
        @Override
        public void infer(Inference op) {
            long k = Sizes.counts(op, 1, 1)[0];
            long size = op.shape(0).dim(-1);
            op.require(size == Shape.UNKNOWN || k <= size, "k is larger than a row");
            op.result(op.shape(0).withDim(-1, k));
            op.result(indexType(op), op.shape(0).withDim(-1, k));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Tensor x = op.tensor(0);
            Shape shape = op.resultType(0).shape();
            int size = (int) x.shape().dim(-1);
            int k = (int) shape.dim(-1);
            long[] keys = keys(x);
            long[] indices = new long[Tensor.lengthOf(shape)];
            for (int at = 0; at < indices.length; at += k) {
                int start = at / k * size;
                Integer[] order = new Integer[size];
                Arrays.setAll(order, i -> i);
                Arrays.sort(order, (a, b) -> Long.compare(keys[start + b], keys[start + a]));
                for (int i = 0; i < k; i++) indices[at + i] = order[i];
            }
            Tensor values = Gathering.gather(x, indices, x.rank() - 1, x.rank() - 1, shape);
            return List.of(values, Tensor.ofLongs(indexType(op), shape, indices));
        }
    },

    /** For each element, how many of the boundaries it has reached. */
    BUCKETIZE {
        @Override
        public void infer(Inference op) {
            List<Float> boundaries = op.get(ArrayAttrs.BOUNDARIES);
            for (int i = 1; i < boundaries.size(); i++)
                op.require(boundaries.get(i - 1) <= boundaries.get(i), "the boundaries must be sorted");
            op.result(DType.I32, op.shape(0));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            List<Float> boundaries = op.get(ArrayAttrs.BOUNDARIES);
            double[] values = op.dtype(0) == DType.F64
                    ? op.tensor(0).doubles()
                    : Tensor.ofFloats(op.shape(0), op.tensor(0).floats()).doubles();
            long[] buckets = new long[values.length];
            for (int i = 0; i < values.length; i++) {
                while (buckets[i] < boundaries.size() && !(values[i] < boundaries.get((int) buckets[i]))) buckets[i]++;
            }
            return List.of(Tensor.ofLongs(DType.I32, op.shape(0), buckets));
        }
    },

    UNIQUE {
        @Override
        public void infer(Inference op) {
            op.result(Shape.ofRank(1));
            op.result(indexType(op), op.shape(0, 1));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            long[] keys = keys(op.tensor(0));
            Map<Long, Integer> seen = new HashMap<>();
            long[] firsts = new long[keys.length];
            long[] indices = new long[keys.length];
            for (int i = 0; i < keys.length; i++) {
                firsts[seen.size()] = i;
                seen.putIfAbsent(keys[i], seen.size());
                indices[i] = Objects.requireNonNull(seen.get(keys[i]));
            }
            Tensor values = pick(op.tensor(0), Arrays.copyOf(firsts, seen.size()));
            return List.of(values, Tensor.ofLongs(indexType(op), op.shape(0), indices));
        }
    },

    /** Of a list, and the values to leave out of it. */
    LIST_DIFF {
        @Override
        public void infer(Inference op) {
            op.result(Shape.ofRank(1));
            op.result(indexType(op), Shape.ofRank(1));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            long[] keys = keys(op.tensor(0));
            long[] unwanted = keys(op.tensor(1));
            Arrays.sort(unwanted);
            long[] kept = LongStream.range(0, keys.length)
                    .filter(i -> Arrays.binarySearch(unwanted, keys[(int) i]) < 0)
                    .toArray();
            return List.of(pick(op.tensor(0), kept), Tensor.ofLongs(indexType(op), Shape.of(kept.length), kept));
        }
    };

    @Override
    public boolean canEvaluate(Inference op) {
        DType dtype = op.dtype(0);
        return dtype != DType.STRING && dtype != DType.U64 && !dtype.isComplex();
    }

    private static DType indexType(Inference op) {
        return op.declaredCount() > 1 ? op.declared(1).dtype() : DType.I32;
    }

    private static Tensor pick(Tensor list, long[] indices) {
        return Gathering.gather(list, indices, 0, 0, Shape.of(indices.length));
    }

    private static long[] nonZero(Tensor x) {
        long[] keys = keys(x);
        return LongStream.range(0, keys.length).filter(i -> keys[(int) i] != 0).toArray();
    }

    /** Integers that are ordered, equal and zero as the elements are. */
    private static long[] keys(Tensor x) {
        if (!x.dtype().isFloat()) return x.longs();
        double[] values = x.doubles();
        long[] keys = new long[values.length];
        for (int i = 0; i < keys.length; i++) {
            long magnitude = Double.doubleToLongBits(Math.abs(values[i]));
            keys[i] = values[i] < 0 ? -magnitude : magnitude;
        }
        return keys;
    }
}
