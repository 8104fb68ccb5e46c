package dev.tenon.ir;

/** An element type whose values a constant can store. */
public enum DType implements ElementType {
    BOOL("i1", 1),
    I8("i8", 1),
    I16("i16", 2),
    I32("i32", 4),
    I64("i64", 8),
    U8("ui8", 1),
    U16("ui16", 2),
    U32("ui32", 4),
    U64("ui64", 8),
    F16("f16", 2),
    BF16("bf16", 2),
    F32("f32", 4),
    F64("f64", 8),
    C64("complex<f32>", 8),
    C128("complex<f64>", 16),
    STRING("!tf_type.string", 0);

    private final String spelling;
    private final int bytes;

    DType(String spelling, int bytes) {
        this.spelling = spelling;
        this.bytes = bytes;
    }

    /** The width of one stored element; 0 for strings, which have none. */
    public int bytes() {
        return bytes;
    }

    public boolean isSigned() {
        return this == I8 || this == I16 || this == I32 || this == I64;
    }

    public boolean isUnsigned() {
        return this == U8 || this == U16 || this == U32 || this == U64;
    }

    public boolean isInteger() {
        return isSigned() || isUnsigned();
    }

    public boolean isFloat() {
        return this == F16 || this == BF16 || this == F32 || this == F64;
    }

    public boolean isComplex() {
        return this == C64 || this == C128;
    }

    @Override
    public String toString() {
        return spelling;
    }
}
