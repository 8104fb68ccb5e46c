package dev.tenon.lite.file;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.QuantizedType;

/** The schema's {@code TensorType}. */
public final class TensorTypes {
    /** Two elements to a byte. A constant of this type is read as i8. */
    static final int INT4 = 17;

    private TensorTypes() {}

    /** The type that a code stands for, which is opaque if Tenon does not know it. */
    static ElementType element(int code) {
        for (DType dtype : DType.values()) if (code(dtype) == code) return dtype;
        if (code == code(HandleType.RESOURCE)) return HandleType.RESOURCE;
        return code == code(HandleType.VARIANT) ? HandleType.VARIANT : new OpaqueType("!tfl.type<" + code + ">");
    }

    /** The code of an element type, or -1 if a file cannot hold it. */
    public static int code(ElementType element) {
        if (element instanceof DType plain) return code(plain);
        if (element instanceof QuantizedType quantized) return code(quantized.storage());
        if (element instanceof HandleType handle) return handle.kind() == HandleType.Kind.RESOURCE ? 13 : 14;
        return -1;
    }

    private static int code(DType dtype) {
        return switch (dtype) {
            case F32 -> 0;
            case F16 -> 1;
            case I32 -> 2;
            case U8 -> 3;
            case I64 -> 4;
            case STRING -> 5;
            case BOOL -> 6;
            case I16 -> 7;
            case C64 -> 8;
            case I8 -> 9;
            case F64 -> 10;
            case C128 -> 11;
            case U64 -> 12;
            case U32 -> 15;
            case U16 -> 16;
            case BF16 -> 18;
        };
    }
}
