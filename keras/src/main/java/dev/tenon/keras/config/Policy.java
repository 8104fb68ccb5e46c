package dev.tenon.keras.config;

import dev.tenon.ir.DType;

/** The types in which a layer computes and keeps its weights. */
public record Policy(DType compute, DType variables) {
    public static final Policy FLOAT32 = new Policy(DType.F32, DType.F32);

    /** From a layer's {@code dtype} option: a name, or a serialized policy that has one. */
    public static Policy of(Json dtype) {
        if (dtype.isNull()) return FLOAT32;
        Json name = dtype.isObject() ? dtype.get("config").get("name") : dtype;
        if (name.isNull()) throw dtype.unsupported();
        return switch (name.string()) {
            case "mixed_float16" -> new Policy(DType.F16, DType.F32);
            case "mixed_bfloat16" -> new Policy(DType.BF16, DType.F32);
            default -> new Policy(dtype(name), dtype(name));
        };
    }

    /** The type of a NumPy name. */
    public static DType dtype(Json name) {
        return switch (name.string()) {
            case "float16" -> DType.F16;
            case "bfloat16" -> DType.BF16;
            case "float32" -> DType.F32;
            case "float64" -> DType.F64;
            case "int8" -> DType.I8;
            case "int16" -> DType.I16;
            case "int32" -> DType.I32;
            case "int64" -> DType.I64;
            case "uint8" -> DType.U8;
            case "uint16" -> DType.U16;
            case "uint32" -> DType.U32;
            case "uint64" -> DType.U64;
            case "bool" -> DType.BOOL;
            case "string" -> DType.STRING;
            default -> throw name.unsupported();
        };
    }
}
