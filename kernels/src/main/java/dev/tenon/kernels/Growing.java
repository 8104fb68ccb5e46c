package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.List;

/** Ops that make a tensor larger, with copies of its elements or a border. */
public enum Growing implements Move {
    /** Of a tensor, a row of two widths for each axis, and optionally the value to pad with in place of zero. */
    PAD {
        @Override
        public void infer(Inference op) {
            op.result(padded(op));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            TensorType type = op.resultType(0);
            long[] widths = op.tensor(1).longs();
            long[] corner = new long[widths.length / 2];
            for (int axis = 0; axis < corner.length; axis++) corner[axis] = widths[2 * axis];
            Assembly result =
                    op.hasOperand(2) ? Assembly.of(Tensor.splat(type.shape(), op.tensor(2))) : new Assembly(type);
            result.putBlock(corner, op.tensor(0));
            return List.of(result.build());
        }

        @Override
        public Flow flow() {
            return Flow.OPAQUE;
        }
    },

    /** Of a tensor and a row of two widths for each axis. */
    MIRROR_PAD {
        @Override
        public void infer(Inference op) {
            Shape shape = padded(op);
            long[] widths = op.ints(1);
            for (int i = 0; widths != null && i < widths.length; i++) {
                long size = op.shape(0).dim(i / 2);
                op.require(size <= 0 || widths[i] <= size - edge(op), "the padding is wider than what it mirrors");
            }
            op.result(shape);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Tensor x = op.tensor(0);
            long[] widths = op.tensor(1).longs();
            int edge = edge(op);
            for (int axis = 0; axis < x.rank(); axis++) {
                long size = x.shape().dim(axis);
                long[] indices =
                        new long[Math.toIntExact(op.resultType(0).shape().dim(axis))];
                for (int i = 0; i < indices.length; i++) {
                    long at = i - widths[2 * axis];
                    indices[i] = at < 0 ? edge - 1 - at : at < size ? at : 2 * size - 1 - edge - at;
                }
                x = Gathering.gather(x, indices, axis, 0, x.shape().withDim(axis, indices.length));
            }
            return List.of(x);
        }
    },

    /** Of a tensor and the number of copies along each axis. */
    TILE {
        @Override
        public void infer(Inference op) {
            Shape shape = Sizes.rankedBy(op, 1);
            if (shape.isRanked()) {
                long[] copies = Sizes.counts(op, 1, shape.rank());
                for (int i = 0; i < copies.length; i++) shape = shape.withDim(i, Sizes.times(shape.dim(i), copies[i]));
            }
            op.result(shape);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            long[] copies = op.tensor(1).longs();
            View view = new View(op.tensor(0));
            for (int axis = 0; axis < copies.length; axis++)
                view.repeat(copies[axis]).along(axis);
            return List.of(view.copy(op.resultType(0).shape()));
        }
    },

    /** Of a tensor and the result's dimensions. */
    BROADCAST_TO {
        @Override
        public void infer(Inference op) {
            Shape input = op.shape(0);
            Shape shape = op.shapeFrom(1);
            for (int i = 1; i <= input.rank() && shape.isRanked(); i++) {
                long own = input.dim(-i);
                boolean fixed = own != 1 && own != Shape.UNKNOWN;
                if (i > shape.rank() || (fixed && shape.dim(-i) != own && shape.dim(-i) != Shape.UNKNOWN)) {
                    throw new InvalidOpException(input + " cannot be broadcast to " + shape);
                }
                if (fixed) shape = shape.withDim(-i, own);
            }
            op.result(shape);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.resultType(0).shape();
            int added = shape.rank() - op.shape(0).rank();
            View view = new View(op.tensor(0));
            for (int axis = 0; axis < shape.rank(); axis++) {
                if (axis < added || op.shape(0).dim(axis - added) == 1) view.repeat(shape.dim(axis));
                else view.along(axis - added);
            }
            return List.of(view.copy(shape));
        }
    };

    /** How many elements at the edge a mirror leaves out. */
    private static int edge(Inference op) {
        return op.get(ArrayAttrs.MODE) == ArrayAttrs.Mirror.REFLECT ? 1 : 0;
    }

    private static Shape padded(Inference op) {
        Shape shape = Sizes.rankedBy(op, 1);
        if (!shape.isRanked()) return shape;
        long[] widths = Sizes.counts(op, 1, 2 * shape.rank());
        for (int i = 0; i < shape.rank(); i++) {
            shape = shape.withDim(i, Sizes.plus(shape.dim(i), Sizes.plus(widths[2 * i], widths[2 * i + 1])));
        }
        return shape;
    }
}
