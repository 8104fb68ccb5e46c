package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** Ops that make a tensor from a few numbers. */
public enum Generating implements Semantics {
    /** Of dimensions and a scalar. */
    FILL {
        @Override
        public void infer(Inference op) {
            op.require(!op.shape(1).isStatic() || op.shape(1).size() == 1, "the value must be one element");
            long[] dims = op.partialInts(0);
            op.result(op.element(1), dims == null ? Shape.UNRANKED : Shape.of(Sizes.counts(op, 0, dims.length)));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            return List.of(Tensor.splat(op.resultType(0).shape(), op.tensor(1)));
        }
    },

    /** Of indices, the size of the new axis, the value at an index, and the value elsewhere. */
    ONE_HOT {
        @Override
        public void infer(Inference op) {
            op.result(op.element(2), op.shape(0).insert(op.get(ArrayAttrs.ONE_HOT_AXIS), Sizes.counts(op, 1, 1)[0]));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.resultType(0).shape();
            int axis = shape.axis(op.get(ArrayAttrs.ONE_HOT_AXIS));
            long depth = shape.dim(axis);
            long inner = shape.slice(axis + 1, shape.rank()).size();
            long[] indices = op.tensor(0).longs();
            Assembly result = Assembly.of(Tensor.splat(shape, op.tensor(3)));
            for (int i = 0; i < indices.length; i++) {
                if (indices[i] < 0 || indices[i] >= depth) continue;
                result.put((i / inner * depth + indices[i]) * inner + i % inner, op.tensor(2), 0, 1);
            }
            return List.of(result.build());
        }
    },

    /** Of two shapes: the shape that they broadcast to. */
    BROADCAST_ARGS {
        @Override
        public void infer(Inference op) {
            long a = op.shape(0, 1).dim(0);
            long b = op.shape(1, 1).dim(0);
            op.result(Shape.of(Math.min(a, b) < 0 ? Shape.UNKNOWN : Math.max(a, b)));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            long[] dims = op.shapeFrom(0).broadcast(op.shapeFrom(1)).dims();
            return List.of(Tensor.ofLongs(op.dtype(0), Shape.of(dims.length), dims));
        }
    },

    /** Of a start, a limit and a step. */
    RANGE {
        @Override
        public void infer(Inference op) {
            Tensor start = op.constant(0);
            Tensor limit = op.constant(1);
            Tensor step = op.constant(2);
            op.result(Shape.of(
                    start == null || limit == null || step == null ? Shape.UNKNOWN : count(start, limit, step)));
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return op.dtype(0).isInteger() || op.dtype(0) == DType.F32 || op.dtype(0) == DType.F64;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            DType dtype = op.dtype(0);
            Shape shape = op.resultType(0).shape();
            if (dtype.isInteger()) {
                long start = op.tensor(0).asLong();
                long step = op.tensor(2).asLong();
                long[] values = new long[Tensor.lengthOf(shape)];
                for (int i = 0; i < values.length; i++) values[i] = start + i * step;
                return List.of(Tensor.ofLongs(dtype, shape, values));
            }
            double start = op.tensor(0).asDouble();
            double step = op.tensor(2).asDouble();
            double[] values = new double[Tensor.lengthOf(shape)];
            for (int i = 0; i < values.length; i++) values[i] = start + rounded(dtype, i * step);
            return List.of(Tensor.ofDoubles(dtype, shape, values));
        }
    };

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    private static long count(Tensor start, Tensor limit, Tensor step) {
        DType dtype = start.dtype();
        double steps = rounded(dtype, rounded(dtype, limit.asDouble() - start.asDouble()) / step.asDouble());
        if (!(steps >= 0 && Double.isFinite(steps))) {
            throw new InvalidOpException("steps of " + step + " do not lead from " + start + " to " + limit);
        }
        if (dtype.isInteger()) return Math.ceilDiv(limit.asLong() - start.asLong(), step.asLong());
        return dtype == DType.F32 || dtype == DType.F64 ? (long) Math.ceil(steps) : Shape.UNKNOWN;
    }

    /** Whether the limit itself is reached depends on each step being rounded as the runtime rounds it. */
    private static double rounded(DType dtype, double value) {
        return dtype == DType.F32 ? (float) value : value;
    }
}
