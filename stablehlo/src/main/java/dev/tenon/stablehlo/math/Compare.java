package dev.tenon.stablehlo.math;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Comparison;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.CompareType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntFunction;

/** Compares elements in the op's direction. Complex numbers are ordered by real part, and then by imaginary part. */
public enum Compare implements Elementwise {
    INSTANCE;

    public static final Attr<CompareType> TYPE = HloAttrs.COMPARE_TYPE.orElse(CompareType.NOTYPE);

    @Override
    public int operandCount() {
        return 2;
    }

    @Override
    public ElementType resultElement(Inference op) {
        Kind.require(op, 0, Kind.ANY);
        Kind kind = Kind.of(op.element(0));
        boolean fits = switch (op.get(TYPE)) {
            case NOTYPE -> true;
            case FLOAT -> Kind.INEXACT.contains(kind);
            case TOTALORDER -> kind == Kind.FLOAT;
            case SIGNED -> kind == Kind.SIGNED || kind == Kind.BOOLEAN;
            case UNSIGNED -> kind == Kind.UNSIGNED || kind == Kind.BOOLEAN;
        };
        if (!fits && op.element(0) instanceof DType)
            throw new InvalidOpException(op.element(0) + " cannot be compared as " + op.get(TYPE));
        op.require(op.has(HloAttrs.DIRECTION), "attribute " + HloAttrs.DIRECTION + " is missing");
        return DType.BOOL;
    }

    @Override
    public Tensor apply(Inference op, List<Tensor> operands) {
        Comparison comparison = switch (op.get(HloAttrs.DIRECTION)) {
            case EQ -> Comparison.EQUAL;
            case NE -> Comparison.NOT_EQUAL;
            case GE -> Comparison.GREATER_EQUAL;
            case GT -> Comparison.GREATER;
            case LE -> Comparison.LESS_EQUAL;
            case LT -> Comparison.LESS;
        };
        Tensor a = operands.get(0), b = operands.get(1);
        DType type = a.dtype();
        byte[] out = new byte[a.length()];
        if (type.isComplex()) {
            IntFunction<Complex> xs = Complex.elements(a), ys = Complex.elements(b);
            for (int i = 0; i < out.length; i++) {
                Complex x = xs.apply(i), y = ys.apply(i);
                out[i] = x.re() == y.re() ? comparison.test(x.im(), y.im()) : comparison.test(x.re(), y.re());
            }
        } else if (type.isFloat() && op.get(TYPE) != CompareType.TOTALORDER) {
            double[] x = a.doubles(), y = b.doubles();
            for (int i = 0; i < out.length; i++) out[i] = comparison.test(x[i], y[i]);
        } else {
            long[] x = keys(a), y = keys(b);
            for (int i = 0; i < out.length; i++) out[i] = comparison.test(Long.compare(x[i], y[i]), 0);
        }
        return Tensor.of(a.type().with(DType.BOOL), MemorySegment.ofArray(out));
    }

    /** Longs that are in the total order of a tensor's real elements. */
    public static long[] keys(Tensor x) {
        DType type = x.dtype();
        long[] keys = type.isFloat() ? Bits.of(x) : x.longs();
        if (type.isFloat()) for (int i = 0; i < keys.length; i++) keys[i] = Bits.ordered(keys[i], type);
        if (type == DType.U64) for (int i = 0; i < keys.length; i++) keys[i] ^= Long.MIN_VALUE;
        return keys;
    }
}
