package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;

/** What the arithmetic kernels share. Integers are computed as longs, which wrap when they are stored. */
final class Numbers {
    private Numbers() {}

    static boolean isFloat(ElementType element) {
        return element instanceof DType type && type.isFloat();
    }

    /** Whether the elements are integers or booleans. */
    static boolean isExact(ElementType element) {
        return element instanceof DType type && (type.isInteger() || type == DType.BOOL);
    }

    static boolean isReal(ElementType element) {
        return isFloat(element) || isExact(element);
    }

    static int compare(long a, long b, DType type) {
        return type == DType.U64 ? Long.compareUnsigned(a, b) : Long.compare(a, b);
    }

    /** Quantized operands may differ in their scales. */
    static void requireSameElement(Inference op, int first, int second) {
        if (op.element(first) instanceof DType a && op.element(second) instanceof DType b && a != b) {
            throw new InvalidOpException("operands " + first + " and " + second + " are " + a + " and " + b);
        }
    }
}
