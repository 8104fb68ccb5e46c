package dev.tenon.kernels;

import static dev.tenon.ir.Inference.UNKNOWN_INT;
import static dev.tenon.kernels.ArrayAttrs.AXIS;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.List;

/** Ops that make one tensor of many. */
public enum Joining implements Move {
    /** Along the axis in the last operand. */
    CONCAT_BY_OPERAND,
    /** Along the axis in an attribute. */
    CONCAT,
    /** Along a new axis. */
    PACK;

    private int parts(Inference op) {
        return op.operandCount() - (this == CONCAT_BY_OPERAND ? 1 : 0);
    }

    private long axis(Inference op) {
        return this == CONCAT_BY_OPERAND ? Sizes.scalar(op, parts(op)) : op.get(AXIS);
    }

    @Override
    public void infer(Inference op) {
        op.require(parts(op) > 0, "there is nothing to join");
        long axis = axis(op);
        Shape common = Shape.UNRANKED;
        long total = 0;
        for (int i = 0; i < parts(op); i++) {
            if (op.element(0) instanceof DType && !op.element(i).equals(op.element(0))) {
                throw new InvalidOpException(op.type(0) + " and " + op.type(i) + " cannot be joined");
            }
            Shape part = this == PACK ? op.shape(i).insert(axis, 1) : op.shape(i);
            if (axis == UNKNOWN_INT || !part.isRanked()) {
                common = common.merge(Shape.ofRank(part.rank()));
                total = Shape.UNKNOWN;
            } else {
                common = common.merge(part.withDim(part.axis(axis), Shape.UNKNOWN));
                total = Sizes.plus(total, part.dim(part.axis(axis)));
            }
        }
        op.result(axis == UNKNOWN_INT ? common : common.withDim((int) axis, this == PACK ? parts(op) : total));
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        TensorType type = op.resultType(0);
        int axis = type.shape().axis(axis(op));
        Assembly joined = new Assembly(type);
        long[] corner = new long[type.shape().rank()];
        for (int i = 0; i < parts(op); i++) {
            Tensor part = this == PACK ? op.tensor(i).reshape(op.shape(i).insert(axis, 1)) : op.tensor(i);
            joined.putBlock(corner, part);
            corner[axis] += part.shape().dim(axis);
        }
        return List.of(joined.build());
    }

    @Override
    public Flow flow() {
        return this == CONCAT_BY_OPERAND ? Flow.MOVES_ALL_BUT_LAST : Flow.MOVES_ALL;
    }
}
