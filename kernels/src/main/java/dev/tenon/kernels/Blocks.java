package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;

/** The shape rules of ops that trade blocks of space for batches or channels. They are folded as transposes. */
public enum Blocks implements Semantics {
    /** Of a tensor, the block's size along the axes after the first, and their paddings. */
    SPACE_TO_BATCH,
    /** Of a tensor, the block's size along the axes after the first, and their crops. */
    BATCH_TO_SPACE,
    SPACE_TO_DEPTH,
    DEPTH_TO_SPACE;

    public static final Attr<String> DATA_FORMAT = Attr.string("data_format").orElse("NHWC");

    @Override
    public void infer(Inference op) {
        op.result(this == SPACE_TO_BATCH || this == BATCH_TO_SPACE ? withBatch(op) : withDepth(op));
    }

    private Shape withBatch(Inference op) {
        Shape shape = op.shape(0);
        int axes = (int) op.shape(1, 1).dim(0);
        if (!shape.isRanked() || axes < 0) return Shape.ofRank(shape.rank());
        long[] block = Sizes.counts(op, 1, axes);
        long[] border = Sizes.counts(op, 2, 2 * axes);
        for (int i = 0; i < axes; i++) {
            long extra = Sizes.plus(border[2 * i], border[2 * i + 1]);
            if (this == SPACE_TO_BATCH) {
                shape = shape.withDim(i + 1, Sizes.divide(Sizes.plus(shape.dim(i + 1), extra), block[i]))
                        .withDim(0, Sizes.times(shape.dim(0), block[i]));
            } else {
                long full = Sizes.times(shape.dim(i + 1), block[i]);
                op.require(full < 0 || extra <= full, "the crops are larger than the image");
                shape = shape.withDim(i + 1, extra < 0 ? Shape.UNKNOWN : full - extra)
                        .withDim(0, Sizes.divide(shape.dim(0), block[i]));
            }
        }
        return shape;
    }

    private Shape withDepth(Inference op) {
        String format = op.get(DATA_FORMAT);
        if (format.length() != 4) return Shape.UNRANKED;
        long block = op.get(ArrayAttrs.BLOCK_SIZE);
        op.require(block > 0, "the block's size must be positive");
        long[] dims = op.shape(0, 4).dims();
        for (int axis = 1; axis < dims.length; axis++) {
            boolean channels = format.charAt(axis) == 'C';
            long factor = channels ? block * block : block;
            boolean grows = channels == (this == SPACE_TO_DEPTH);
            dims[axis] = grows ? Sizes.times(dims[axis], factor) : Sizes.divide(dims[axis], factor);
        }
        return Shape.of(dims);
    }
}
