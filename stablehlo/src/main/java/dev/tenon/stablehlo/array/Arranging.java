package dev.tenon.stablehlo.array;

import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;
import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.PERMUTATION;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Assembly;
import dev.tenon.kernels.Move;
import dev.tenon.kernels.Sizes;
import dev.tenon.kernels.View;
import java.util.List;

/** Ops that give each element of their operands once. */
public enum Arranging implements Move {
    RESHAPE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 1);
            reshape(op, Axes.declaredStatic(op));
        }
    },
    DYNAMIC_RESHAPE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 2);
            reshape(op, Axes.described(op, 1));
        }
    },
    TRANSPOSE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 1);
            List<Integer> order = op.get(PERMUTATION);
            Shape shape = Axes.ranked(op, 0, order.size(), "permutation");
            Axes.requireDistinct("permutation", order, order.size());
            Axes.requireSameScales(op, order::indexOf);
            op.result(Shape.of(order.stream().mapToLong(shape::dim).toArray()));
        }

        @Override
        public int operandAxis(Inference op, int operand, int axis) {
            return op.get(PERMUTATION).get(axis);
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            View view = new View(op.tensor(0));
            for (int axis : op.get(PERMUTATION)) view.along(axis);
            return List.of(view.copy(op.resultType(0).shape()));
        }
    },
    REVERSE {
        @Override
        public void infer(Inference op) {
            Axes.requireOperands(op, 1);
            if (op.shape(0).isRanked())
                Axes.requireDistinct(
                        "dimensions", op.get(DIMENSIONS), op.shape(0).rank());
            op.result(op.shape(0));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.shape(0);
            View view = new View(op.tensor(0));
            for (int axis = 0; axis < shape.rank(); axis++) {
                if (op.get(DIMENSIONS).contains(axis)) view.along(axis, shape.dim(axis) - 1, shape.dim(axis), -1);
                else view.along(axis);
            }
            return List.of(view.copy(shape));
        }
    },
    CONCATENATE {
        @Override
        public void infer(Inference op) {
            op.require(op.operandCount() > 0, "there is nothing to join");
            Shape common = Shape.UNRANKED;
            long total = 0;
            int axis = 0;
            for (int i = 0; i < op.operandCount(); i++) {
                Axes.requireSameElements(op, 0, i);
                Shape part = op.shape(i);
                if (part.isRanked()) axis = Axes.require("dimension", op.get(DIMENSION), part.rank());
                common = common.merge(part.withDim(axis, Shape.UNKNOWN));
                total = Sizes.plus(total, part.dim(axis));
            }
            op.result(common.withDim(axis, total));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            int axis = op.get(DIMENSION).intValue();
            Assembly joined = new Assembly(op.resultType(0));
            long[] corner = new long[op.shape(0).rank()];
            for (int i = 0; i < op.operandCount(); i++) {
                joined.putBlock(corner, op.tensor(i));
                corner[axis] += op.shape(i).dim(axis);
            }
            return List.of(joined.build());
        }

        @Override
        public Flow flow() {
            return Flow.MOVES_ALL;
        }
    };

    private static void reshape(Inference op, Shape given) {
        Axes.requireSameScales(op, _ -> -1);
        Shape shape = op.declaredCount() > 0 ? given.merge(op.declared(0).shape()) : given;
        if (op.shape(0).isStatic()
                && shape.isStatic()
                && shape.size() != op.shape(0).size()) {
            throw new InvalidOpException(op.shape(0) + " cannot be reshaped to " + shape);
        }
        op.result(shape);
    }

    @Override
    public boolean onlyReshapes() {
        return this == RESHAPE || this == DYNAMIC_RESHAPE;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        return List.of(op.tensor(0).reshape(op.resultType(0).shape()));
    }
}
