package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.List;

/** Ops that trade blocks of space for batches or channels. */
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

    @Override
    public boolean canEvaluate(Inference op) {
        return op.get(DATA_FORMAT).length() == 4;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(0);
        TensorType type = op.resultType(0);
        if (this == SPACE_TO_BATCH || this == BATCH_TO_SPACE) return List.of(moveBatch(op, x, type));
        long block = op.get(ArrayAttrs.BLOCK_SIZE);
        // Split into (batch, rows, block, columns, block, depth), in the order in which the source holds them.
        long[] deep = this == SPACE_TO_DEPTH ? type.shape().dims() : x.dims();
        boolean channelsLast = op.get(DATA_FORMAT).charAt(3) == 'C';
        long depth = deep[channelsLast ? 3 : 1] / (block * block);
        long[] sizes = {deep[0], deep[channelsLast ? 1 : 2], block, deep[channelsLast ? 2 : 3], block, depth};
        List<Integer> inSpace = channelsLast ? List.of(0, 1, 2, 3, 4, 5) : List.of(0, 5, 1, 2, 3, 4);
        List<Integer> inDepth = channelsLast ? List.of(0, 1, 3, 2, 4, 5) : List.of(0, 2, 4, 5, 1, 3);
        List<Integer> from = this == SPACE_TO_DEPTH ? inSpace : inDepth;
        View view =
                new View(x.reshape(from.stream().mapToLong(axis -> sizes[axis]).toArray()));
        for (int axis : this == SPACE_TO_DEPTH ? inDepth : inSpace) view = view.along(from.indexOf(axis));
        return List.of(view.copy(type.shape()));
    }

    /** Visits each run of the batched side, and finds its place on the spatial side unless that is in the border. */
    private Tensor moveBatch(Inference op, Tensor x, TensorType type) {
        long[] block = op.tensor(1).longs();
        long[] border = op.tensor(2).longs();
        Shape batched = this == SPACE_TO_BATCH ? type.shape() : x.shape();
        Shape spatial = this == SPACE_TO_BATCH ? x.shape() : type.shape();
        long run = batched.slice(block.length + 1, batched.rank()).size();
        Assembly result = new Assembly(type);
        long runs = batched.slice(0, block.length + 1).size();
        for (long each = 0; each < runs; each++) {
            long rest = each;
            long image = each / (runs / batched.dim(0));
            long offsets = image / spatial.dim(0);
            long place = 0;
            long stride = 1;
            boolean inside = true;
            for (int i = block.length - 1; i >= 0; i--) {
                long position = rest % batched.dim(i + 1) * block[i] + offsets % block[i] - border[2 * i];
                inside &= position >= 0 && position < spatial.dim(i + 1);
                place += position * stride;
                stride *= spatial.dim(i + 1);
                rest /= batched.dim(i + 1);
                offsets /= block[i];
            }
            place += image % spatial.dim(0) * stride;
            if (inside && this == SPACE_TO_BATCH) result.put(each * run, x, place * run, run);
            else if (inside) result.put(place * run, x, each * run, run);
        }
        return result.build();
    }
}
