package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.stablehlo.math.BinaryMath;
import org.jspecify.annotations.Nullable;

/** A region that is one well-known function of its two arguments. */
public enum Combiner {
    ADD,
    MULTIPLY,
    MAXIMUM,
    MINIMUM,
    AND,
    OR,
    XOR,
    /** Keeps what was there. */
    FIRST,
    /** Takes the update. */
    SECOND;

    /** What a block computes, or null if it is anything else. On booleans, sums and maxima are OR, and the others AND. */
    public static @Nullable Combiner of(Block body) {
        if (body.arguments().size() != 2 || body.terminator().operandCount() != 1) return null;
        Value result = body.terminator().operand(0);
        Combiner found = of(result, body.argument(0), body.argument(1));
        if (found == null) return null;
        for (Operation op : body.ops()) if (op.hasEffects()) return null;
        return found;
    }

    /** How {@code result} is made of two values, or null if in any other way. */
    public static @Nullable Combiner of(Value result, Value first, Value second) {
        if (result == first) return FIRST;
        if (result == second) return SECOND;
        Operation op = result.producer();
        if (op == null || op.operandCount() != 2 || !(result.element() instanceof DType dtype)) return null;
        Value a = op.operand(0), b = op.operand(1);
        if (!(a == first && b == second) && !(a == second && b == first)) return null;
        boolean logical = dtype == DType.BOOL;
        if (!(op.def().semantics() instanceof BinaryMath math)) return null;
        return switch (math) {
            case ADD -> logical ? OR : ADD;
            case MULTIPLY -> logical ? AND : MULTIPLY;
            case MAXIMUM -> logical ? OR : MAXIMUM;
            case MINIMUM -> logical ? AND : MINIMUM;
            case AND -> AND;
            case OR -> OR;
            case XOR -> XOR;
            default -> null;
        };
    }

    /** The scalar that leaves any other as it is. */
    public Tensor identity(DType dtype) {
        boolean exact = dtype.isInteger() || dtype == DType.BOOL;
        long least = dtype.isSigned() ? -1L << (8 * dtype.bytes() - 1) : 0;
        return switch (this) {
            case ADD, OR, XOR -> Tensor.scalar(dtype, 0);
            case MULTIPLY -> Tensor.scalar(dtype, 1);
            case AND -> Tensor.ofLongs(dtype, Shape.SCALAR, -1);
            case MAXIMUM ->
                exact ? Tensor.ofLongs(dtype, Shape.SCALAR, least) : Tensor.scalar(dtype, Double.NEGATIVE_INFINITY);
            case MINIMUM ->
                exact ? Tensor.ofLongs(dtype, Shape.SCALAR, ~least) : Tensor.scalar(dtype, Double.POSITIVE_INFINITY);
            case FIRST, SECOND -> throw new InvalidOpException("the region only passes an argument on");
        };
    }

    /** Whether a value is known to be the {@link #identity}. A zero of either sign counts for a sum. */
    public boolean isIdentity(Value value) {
        Tensor constant = value.constant();
        if (constant == null || this == FIRST || this == SECOND || !constant.isSplat()) return false;
        return constant.first().equals(identity(constant.dtype())) || (this == ADD && constant.isAll(0));
    }

    /** Not rounded to the element type. */
    public double apply(double a, double b) {
        return switch (this) {
            case ADD -> a + b;
            case MULTIPLY -> a * b;
            case MAXIMUM -> Math.max(a, b);
            case MINIMUM -> Math.min(a, b);
            case FIRST -> a;
            case SECOND -> b;
            case AND, OR, XOR -> throw new InvalidOpException("floats have no bits to combine");
        };
    }

    /** On elements as {@link Tensor#longs} gives them. Sums and products wrap when they are stored. */
    public long apply(long a, long b, DType dtype) {
        return switch (this) {
            case ADD -> a + b;
            case MULTIPLY -> a * b;
            case MAXIMUM, MINIMUM -> {
                boolean less = dtype == DType.U64 ? Long.compareUnsigned(a, b) < 0 : a < b;
                yield less == (this == MINIMUM) ? a : b;
            }
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case FIRST -> a;
            case SECOND -> b;
        };
    }
}
