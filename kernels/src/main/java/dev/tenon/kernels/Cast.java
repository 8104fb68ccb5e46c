package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import java.util.List;

/** Converts each element to the type that the result is declared with. */
public enum Cast implements Semantics {
    VALUES;

    /** Whether a float is narrowed by dropping bits, where it would be rounded. */
    private static final Attr<Boolean> TRUNCATE = Attr.bool("Truncate").orElse(false);

    /** Whether the op drops bits of a float without rounding, which nothing here reproduces. */
    public static boolean truncates(Inference op) {
        return op.get(TRUNCATE)
                && op.dtype(0).isFloat()
                && op.declared(0).dtype().isFloat()
                && op.declared(0).dtype().bytes() < op.dtype(0).bytes();
    }

    @Override
    public void infer(Inference op) {
        op.result(op.declared(0).element(), op.shape(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        if (!(op.element(0) instanceof DType from && op.declared(0).element() instanceof DType to)) return false;
        return from != DType.STRING && to != DType.STRING && !(from.isComplex() && to == DType.BOOL) && !truncates(op);
    }

    @Override
    public Flow flow() {
        return Flow.ELEMENTWISE;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        Tensor x = op.tensor(0);
        DType to = op.resultType(0).dtype();
        return List.of(x.isSplat() ? Tensor.splat(x.shape(), convert(x.first(), to)) : convert(x, to));
    }

    private static Tensor convert(Tensor x, DType to) {
        DType from = x.dtype();
        if (from == to) return x;
        if (from.isComplex() && to.isComplex()) return ComplexPart.join(to, x.shape(), ComplexPart.parts(x));
        if (Numbers.isExact(from) && Numbers.isExact(to)) return Tensor.ofLongs(to, x.shape(), x.longs());
        return Tensor.ofDoubles(to, x.shape(), x.doubles());
    }
}
