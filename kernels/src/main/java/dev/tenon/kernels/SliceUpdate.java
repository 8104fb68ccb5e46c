package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.List;

/** The first operand, with the second written over it from the position that the third gives. */
public final class SliceUpdate implements Semantics {
    public static final SliceUpdate DYNAMIC = new SliceUpdate();

    private SliceUpdate() {}

    @Override
    public void infer(Inference op) {
        op.require(op.element(0).equals(op.element(1)), "the update must have the operand's element type");
        op.result(op.shape(1).isRanked() ? op.shape(0, op.shape(1).rank()) : op.shape(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor update = op.tensor(1);
        long[] corner = op.tensor(2).longs().clone();
        op.require(corner.length == update.rank(), "there must be one start for each axis");
        for (int axis = 0; axis < corner.length; axis++) {
            long room = op.shape(0).dim(axis) - update.shape().dim(axis);
            op.require(room >= 0, "the update is larger than the operand");
            corner[axis] = Math.clamp(corner[axis], 0, room);
        }
        Assembly result = Assembly.of(op.tensor(0));
        result.putBlock(corner, update);
        return List.of(result.build());
    }
}
