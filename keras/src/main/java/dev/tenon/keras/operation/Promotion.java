package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import java.util.List;

/** The type in which Keras 3 combines operands of different types. */
final class Promotion {
    private Promotion() {}

    /** A Python number decides only between booleans, integers and floats, and never the width. */
    static DType of(List<Argument> operands) {
        DType dtype = DType.BOOL;
        for (Argument operand : operands) if (!operand.isNumber()) dtype = join(dtype, operand.dtype());
        for (Argument operand : operands) {
            if (operand.isNumber() && (dtype == DType.BOOL || (operand.dtype().isFloat() && !dtype.isFloat())))
                dtype = operand.dtype();
        }
        return dtype;
    }

    static DType join(DType a, DType b) {
        if (a == b || b == DType.BOOL) return a;
        if (a == DType.BOOL) return b;
        if (a.isFloat() != b.isFloat()) return a.isFloat() ? a : b;
        DType wider = a.bytes() > b.bytes() ? a : b;
        if (a.isFloat()) return a.bytes() == b.bytes() ? DType.F32 : wider;
        if (a.isSigned() == b.isSigned() || (wider.isSigned() && a.bytes() != b.bytes())) return wider;
        return switch (wider.bytes()) {
            case 1 -> DType.I16;
            case 2 -> DType.I32;
            case 4 -> DType.I64;
            default -> DType.F32;
        };
    }
}
