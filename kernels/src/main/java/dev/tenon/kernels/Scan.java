package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.List;

/** The running sum or product along the axis that the second operand gives. */
public enum Scan implements Semantics {
    SUM(Reduction.SUM),
    PROD(Reduction.PROD);

    /** Whether each element is left out of its own result. */
    public static final Attr<Boolean> EXCLUSIVE = Attr.bool("exclusive").orElse(false);

    public static final Attr<Boolean> REVERSE = Attr.bool("reverse").orElse(false);

    private final Reduction reduction;

    Scan(Reduction reduction) {
        this.reduction = reduction;
    }

    @Override
    public void infer(Inference op) {
        long[] axis = op.ints(1);
        op.require(axis == null || axis.length == 1, "there must be one axis");
        if (axis != null && op.shape(0).isRanked()) op.shape(0).axis(axis[0]);
        op.result(op.type(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return Numbers.isReal(op.element(0));
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(0);
        DType type = x.dtype();
        int[] previous = predecessors(x.shape(), x.shape().axis(op.tensor(1).asLong()), op.get(REVERSE));
        boolean exclusive = op.get(EXCLUSIVE), reverse = op.get(REVERSE);
        int n = previous.length;
        long identity = reduction.identity(type).asLong();
        if (type.isFloat()) {
            double[] running = x.doubles(), before = new double[n];
            for (int k = 0; k < n; k++) {
                int i = reverse ? n - 1 - k : k;
                before[i] = previous[i] < 0 ? (double) identity : running[previous[i]];
                running[i] = reduction.step.apply(before[i], running[i]);
            }
            return List.of(Tensor.ofDoubles(type, x.shape(), exclusive ? before : running));
        }
        long[] running = x.longs(), before = new long[n];
        for (int k = 0; k < n; k++) {
            int i = reverse ? n - 1 - k : k;
            before[i] = previous[i] < 0 ? identity : running[previous[i]];
            running[i] = reduction.step.apply(before[i], running[i], type);
        }
        return List.of(Tensor.ofLongs(type, x.shape(), exclusive ? before : running));
    }

    /** The index of the element that the scan visits before each, or -1 where it starts. */
    private static int[] predecessors(Shape shape, int axis, boolean reverse) {
        int inner = Tensor.lengthOf(shape.slice(axis + 1, shape.rank())), block = inner * (int) shape.dim(axis);
        int[] previous = new int[Tensor.lengthOf(shape)];
        for (int start = 0; start < previous.length; start += block) {
            for (int i = 0; i < block; i++) {
                int neighbour = reverse ? i + inner : i - inner;
                previous[start + i] = neighbour >= 0 && neighbour < block ? start + neighbour : -1;
            }
        }
        return previous;
    }
}
