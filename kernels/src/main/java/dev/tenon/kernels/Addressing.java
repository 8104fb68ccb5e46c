package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Ops whose indices are rows of coordinates, each of which names an element or a slice. */
public enum Addressing implements Semantics {
    /** Of a tensor and coordinates. */
    GATHER_ND {
        @Override
        public void infer(Inference op) {
            Shape params = op.shape(0);
            Shape indices = op.shape(1);
            long depth = indices.dim(-1);
            if (!params.isRanked() || depth == Shape.UNKNOWN) {
                op.result(Shape.UNRANKED);
                return;
            }
            op.require(depth <= params.rank(), "there are more coordinates than axes");
            op.result(indices.remove(-1).concat(params.slice((int) depth, params.rank())));
        }

        @Override
        boolean isInRange(Inference op) {
            return rows(op.tensor(1), op.shape(0)) != null;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.shape(0);
            int depth = (int) op.shape(1).dim(-1);
            Tensor table = op.tensor(0)
                    .reshape(
                            shape.slice(0, depth).size(),
                            shape.slice(depth, shape.rank()).size());
            long[] rows = Objects.requireNonNull(rows(op.tensor(1), shape));
            return List.of(Gathering.gather(table, rows, 0, 0, op.resultType(0).shape()));
        }
    },

    /** Of coordinates, slices and the result's dimensions. Slices at the same place are added. */
    SCATTER_ND {
        @Override
        public void infer(Inference op) {
            op.result(op.element(1), op.shapeFrom(2));
        }

        @Override
        public boolean canEvaluate(Inference op) {
            DType dtype = op.dtype(1);
            return (dtype.isInteger() || dtype.isFloat()) && op.shape(0).rank() > 1 && super.canEvaluate(op);
        }

        @Override
        boolean isInRange(Inference op) {
            return op.shape(0).rank() < 2 || rows(op.tensor(0), op.shapeFrom(2)) != null;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.resultType(0).shape();
            long[] rows = Objects.requireNonNull(rows(op.tensor(0), shape));
            int run = Tensor.lengthOf(shape.slice((int) op.shape(0).dim(-1), shape.rank()));
            Tensor slices = op.tensor(1).reshape(rows.length, run);
            if (slices.dtype().isInteger()) {
                long[] addends = slices.longs();
                long[] sums = new long[Tensor.lengthOf(shape)];
                for (int i = 0; i < addends.length; i++) sums[(int) rows[i / run] * run + i % run] += addends[i];
                return List.of(Tensor.ofLongs(slices.dtype(), shape, sums));
            }
            double[] addends = slices.doubles();
            double[] sums = new double[Tensor.lengthOf(shape)];
            for (int i = 0; i < addends.length; i++) sums[(int) rows[i / run] * run + i % run] += addends[i];
            return List.of(Tensor.ofDoubles(slices.dtype(), shape, sums));
        }
    },

    /** Of coordinates, the result's dimensions, one value or one for each element that is named, and the default. */
    SPARSE_TO_DENSE {
        @Override
        public void infer(Inference op) {
            op.result(op.element(2), op.shapeFrom(1));
        }

        @Override
        boolean isInRange(Inference op) {
            return elements(op) != null;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            long[] elements = Objects.requireNonNull(elements(op));
            Tensor values = op.tensor(2);
            op.require(values.rank() == 0 || values.size() == elements.length, "each index needs a value");
            Assembly result = Assembly.of(Tensor.splat(op.resultType(0).shape(), op.tensor(3)));
            for (int i = 0; i < elements.length; i++) result.put(elements[i], values, values.rank() == 0 ? 0 : i, 1);
            return List.of(result.build());
        }
    };

    /** Whether all coordinates lie in the tensor, given that every operand is constant. */
    abstract boolean isInRange(Inference op);

    @Override
    public boolean canEvaluate(Inference op) {
        for (int i = 0; i < op.operandCount(); i++) if (op.constant(i) == null) return true;
        return isInRange(op);
    }

    @Override
    public void rejectValues(Inference op) {
        op.require(isInRange(op), "an index is out of range");
    }

    private static long @Nullable [] elements(Inference op) {
        Tensor indices = op.tensor(0);
        return rows(indices.rank() < 2 ? indices.reshape(indices.size(), 1) : indices, op.shapeFrom(1));
    }

    /** The number of the slice that each row of coordinates names; null if one of them is outside the shape. */
    public static long @Nullable [] rows(Tensor indices, Shape shape) {
        int depth = (int) indices.shape().dim(-1);
        long[] dims = shape.dims();
        if (depth > dims.length) return null;
        long[] coordinates = indices.longs();
        long[] rows = new long[Tensor.lengthOf(indices.shape().remove(-1))];
        for (int row = 0; row < rows.length; row++) {
            for (int axis = 0; axis < depth; axis++) {
                long coordinate = coordinates[row * depth + axis];
                if (coordinate < 0 || coordinate >= dims[axis]) return null;
                rows[row] = rows[row] * dims[axis] + coordinate;
            }
        }
        return rows;
    }
}
