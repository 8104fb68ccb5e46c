package dev.tenon.kernels;

import static dev.tenon.ir.Inference.UNKNOWN_INT;
import static dev.tenon.kernels.ArrayAttrs.SQUEEZE_DIMS;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ops that give the same elements, in the same order, under another shape. */
public enum Reshaping implements Move {
    /** Of a tensor and its new dimensions, of which one may be -1. */
    RESHAPE,
    SQUEEZE,
    /** Of a tensor and the new axis. */
    EXPAND_DIMS;

    @Override
    public void infer(Inference op) {
        op.result(
                switch (this) {
                    case RESHAPE -> reshaped(op.shape(0), op.partialInts(1));
                    case SQUEEZE -> squeezed(op.shape(0), op.get(SQUEEZE_DIMS));
                    case EXPAND_DIMS -> expanded(op.shape(0), Sizes.scalar(op, 1));
                });
    }

    private static Shape reshaped(Shape input, long @Nullable [] dims) {
        if (dims == null) return Shape.UNRANKED;
        int wildcards = 0;
        int open = -1;
        for (int i = 0; i < dims.length; i++) {
            if (dims[i] < 0) open = i;
            if (dims[i] == -1) wildcards++;
            if (wildcards > 1 || (dims[i] < -1 && dims[i] != UNKNOWN_INT)) {
                throw new InvalidOpException(Arrays.toString(dims) + " is not a shape with at most one -1");
            }
        }
        Shape shape = Shape.of(dims);
        if (!input.isStatic() || shape.unknownDims() > 1) return shape;
        if (open >= 0) {
            Shape rest = shape.remove(open);
            if (rest.size() == 0 && wildcards == 0) return shape;
            // Beside a zero any size would fit, so a -1 stands for what the other dimensions leave.
            long size = rest.size() == 0 ? withoutZeros(input) / withoutZeros(rest) : input.size() / rest.size();
            shape = shape.withDim(open, size);
        }
        if (shape.size() != input.size()) {
            throw new InvalidOpException(input + " cannot be reshaped to " + Shape.of(dims));
        }
        return shape;
    }

    private static long withoutZeros(Shape shape) {
        long size = 1;
        for (long dim : shape.dims()) size = Sizes.times(size, Math.max(dim, 1));
        return size;
    }

    private static Shape squeezed(Shape input, List<Long> axes) {
        if (!input.isRanked() || (axes.isEmpty() && !input.isStatic())) return Shape.UNRANKED;
        boolean[] chosen = new boolean[input.rank()];
        for (long axis : axes) chosen[input.axis(axis)] = true;
        Shape shape = input;
        for (int axis = input.rank() - 1; axis >= 0; axis--) {
            long size = input.dim(axis);
            if (chosen[axis] && size != 1 && size != Shape.UNKNOWN) {
                throw new InvalidOpException("axis " + axis + " of " + input + " cannot be squeezed");
            }
            if (chosen[axis] || (axes.isEmpty() && size == 1)) shape = shape.remove(axis);
        }
        return shape;
    }

    private static Shape expanded(Shape input, long axis) {
        return axis != UNKNOWN_INT || !input.isRanked() ? input.insert(axis, 1) : Shape.ofRank(input.rank() + 1);
    }

    @Override
    public boolean onlyReshapes() {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        return List.of(op.tensor(0).reshape(op.resultType(0).shape()));
    }
}
