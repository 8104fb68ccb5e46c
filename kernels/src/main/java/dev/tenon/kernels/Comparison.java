package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares the elements of two tensors that broadcast. */
public enum Comparison implements Semantics {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL;

    /** If false, as with Python's {@code ==}, tensors that do not broadcast are simply unequal. */
    private static final Attr<Boolean> INCOMPATIBLE_SHAPE_ERROR =
            Attr.bool("incompatible_shape_error").orElse(true);

    @Override
    public void infer(Inference op) {
        Numbers.requireSameElement(op, 0, 1);
        op.result(DType.BOOL, unequalByShape(op) ? Shape.SCALAR : op.shape(0).broadcast(op.shape(1)));
    }

    private static boolean unequalByShape(Inference op) {
        if (op.get(INCOMPATIBLE_SHAPE_ERROR)) return false;
        for (int i = 1; i <= Math.min(op.shape(0).rank(), op.shape(1).rank()); i++) {
            long a = op.shape(0).dim(-i), b = op.shape(1).dim(-i);
            if (a != b && a != 1 && b != 1 && a != Shape.UNKNOWN && b != Shape.UNKNOWN) return true;
        }
        return false;
    }

    @Override
    public @Nullable Tensor valueFromTypes(Inference op) {
        return unequalByShape(op) ? Tensor.scalar(DType.BOOL, this == NOT_EQUAL ? 1 : 0) : null;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return (Numbers.isReal(op.element(0)) || op.element(0) == DType.STRING) && !unequalByShape(op);
    }

    @Override
    public Flow flow() {
        return Flow.ELEMENTWISE;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor a = op.tensor(0), b = op.tensor(1);
        Shape shape = op.resultType(0).shape();
        boolean splat = a.isSplat() && b.isSplat();
        return List.of(splat ? Tensor.splat(shape, map(a.first(), b.first(), Shape.SCALAR)) : map(a, b, shape));
    }

    private Tensor map(Tensor a, Tensor b, Shape shape) {
        int[] i = BroadcastRuns.sources(shape, a.shape()), j = BroadcastRuns.sources(shape, b.shape());
        byte[] out = new byte[i.length];
        DType type = a.dtype();
        if (type.isFloat()) {
            double[] x = a.doubles(), y = b.doubles();
            for (int at = 0; at < out.length; at++) out[at] = test(x[i[at]], y[j[at]]);
        } else if (type == DType.STRING) {
            List<byte[]> x = a.strings(), y = b.strings();
            for (int at = 0; at < out.length; at++)
                out[at] = test(Arrays.compareUnsigned(x.get(i[at]), y.get(j[at])), 0);
        } else {
            long[] x = a.longs(), y = b.longs();
            for (int at = 0; at < out.length; at++) out[at] = test(Numbers.compare(x[i[at]], y[j[at]], type), 0);
        }
        return Tensor.of(new TensorType(DType.BOOL, shape), MemorySegment.ofArray(out));
    }

    /** 1 if it holds, and else 0. */
    public byte test(double x, double y) {
        boolean holds = switch (this) {
            case EQUAL -> x == y;
            case NOT_EQUAL -> x != y;
            case LESS -> x < y;
            case LESS_EQUAL -> x <= y;
            case GREATER -> x > y;
            case GREATER_EQUAL -> x >= y;
        };
        return (byte) (holds ? 1 : 0);
    }
}
