package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Combines the elements of the first operand along the axes that the second lists. */
public enum Reduction implements Semantics {
    SUM(Binary.ADD),
    MEAN(Binary.ADD),
    PROD(Binary.MUL),
    MAX(Binary.MAXIMUM),
    MIN(Binary.MINIMUM),
    ANY(Binary.OR),
    ALL(Binary.AND),
    EUCLIDEAN_NORM(Binary.ADD);

    /** Whether each reduced axis stays, with size 1. */
    public static final Attr<Boolean> KEEP_DIMS = Attr.bool("keep_dims").orElse(false);

    final Binary step;

    Reduction(Binary step) {
        this.step = step;
    }

    /** What combines a total with the next element. */
    public Binary step() {
        return step;
    }

    /** For each axis of a ranked shape, whether it is listed. Axes may count from the end, and repeat. */
    public static boolean[] reducedAxes(Shape shape, long[] axes) {
        boolean[] reduced = new boolean[shape.rank()];
        for (long axis : axes) reduced[shape.axis(axis)] = true;
        return reduced;
    }

    @Override
    public void infer(Inference op) {
        op.result(shape(op, op.get(KEEP_DIMS)));
    }

    private static Shape shape(Inference op, boolean keepDims) {
        Shape shape = op.shape(0);
        if (shape.rank() <= 0) return shape;
        long[] axes = op.ints(1);
        if (axes == null) {
            if (keepDims) return shape.join(Shape.of(ones(shape.rank())));
            long count = op.shape(1).size();
            return count == Shape.UNKNOWN ? Shape.UNRANKED : Shape.ofRank((int) (shape.rank() - count));
        }
        boolean[] reduced = reducedAxes(shape, axes);
        for (int axis = reduced.length - 1; axis >= 0; axis--) {
            if (reduced[axis]) shape = keepDims ? shape.withDim(axis, 1) : shape.remove(axis);
        }
        return shape;
    }

    private static long[] ones(int count) {
        long[] ones = new long[count];
        Arrays.fill(ones, 1);
        return ones;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        if (this == ANY || this == ALL) return op.element(0) == DType.BOOL;
        return this == EUCLIDEAN_NORM ? Numbers.isFloat(op.element(0)) : Numbers.isReal(op.element(0));
    }

    @Override
    public @Nullable Tensor valueFromTypes(Inference op) {
        Shape shape = op.resultType(0).shape();
        if (op.shape(0).size() != 0 || !shape.isStatic() || !canEvaluate(op)) return null;
        return Tensor.splat(
                shape, into(Tensor.ofLongs(op.dtype(0), Shape.of(0)), new int[0], Shape.SCALAR, identity(op.dtype(0))));
    }

    @Override
    public int operandAxis(Inference op, int operand, int axis) {
        if (operand != 0) return WHOLE;
        boolean[] reduced = reducedAxes(op.shape(0), op.tensor(1).longs());
        if (op.get(KEEP_DIMS)) return reduced[axis] ? WHOLE : axis;
        return IntStream.range(0, reduced.length).filter(own -> !reduced[own]).toArray()[axis];
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(0);
        int[] targets = BroadcastRuns.sources(x.shape(), shape(op, true));
        return List.of(into(x, targets, op.resultType(0).shape(), identity(x.dtype())));
    }

    /** The result for no elements, as a scalar. */
    public Tensor identity(DType type) {
        if (type.isFloat() && this == MEAN) return Tensor.scalar(type, Double.NaN);
        if (this != MAX && this != MIN) return Tensor.scalar(type, this == PROD || this == ALL ? 1 : 0);
        if (type.isFloat())
            return Tensor.scalar(type, this == MAX ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
        long lowest = type.isSigned() ? -1L << (8 * type.bytes() - 1) : 0;
        return Tensor.ofLongs(type, Shape.SCALAR, this == MAX ? lowest : ~lowest);
    }

    /** Combines each element into the result's element at its target, unless that is negative. */
    Tensor into(Tensor x, int[] targets, Shape shape, Tensor whereEmpty) {
        DType type = x.dtype();
        int[] counts = new int[Tensor.lengthOf(shape)];
        if (type.isFloat()) {
            double[] in = x.doubles(), out = new double[counts.length];
            Arrays.fill(out, whereEmpty.asDouble());
            for (int i = 0; i < in.length; i++) {
                int at = targets[i];
                double value = this == EUCLIDEAN_NORM ? in[i] * in[i] : in[i];
                if (at >= 0) out[at] = counts[at]++ == 0 ? value : step.apply(out[at], value);
            }
            for (int at = 0; at < out.length; at++) {
                if (this == MEAN && counts[at] > 0) out[at] /= counts[at];
                if (this == EUCLIDEAN_NORM) out[at] = Math.sqrt(out[at]);
            }
            return Tensor.ofDoubles(type, shape, out);
        }
        long[] in = x.longs(), out = new long[counts.length];
        Arrays.fill(out, whereEmpty.asLong());
        for (int i = 0; i < in.length; i++) {
            int at = targets[i];
            if (at >= 0) out[at] = counts[at]++ == 0 ? in[i] : step.apply(out[at], in[i], type);
        }
        for (int at = 0; at < out.length; at++) {
            if (this == MEAN && counts[at] > 0) out[at] = Binary.DIV.apply(out[at], counts[at], type);
        }
        return Tensor.ofLongs(type, shape, out);
    }
}
