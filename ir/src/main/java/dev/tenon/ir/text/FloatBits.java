package dev.tenon.ir.text;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;

/** Converts between a float of any width and its bits. */
final class FloatBits {
    private FloatBits() {}

    /** The type of each half of a complex number; any other type is its own. */
    static DType partOf(DType type) {
        return type == DType.C64 ? DType.F32 : type == DType.C128 ? DType.F64 : type;
    }

    /** The unsigned integer type that is as wide as a float type. */
    static DType carrierOf(DType type) {
        return type == DType.F64 ? DType.U64 : type == DType.F32 ? DType.U32 : DType.U16;
    }

    static double toDouble(long bits, DType type) {
        return switch (type) {
            case F64 -> Double.longBitsToDouble(bits);
            case F32 -> Float.intBitsToFloat((int) bits);
            case F16 -> Float.float16ToFloat((short) bits);
            default -> Float.intBitsToFloat((int) bits << 16);
        };
    }

    static long of(double value, DType type) {
        return switch (type) {
            case F64 -> Double.doubleToRawLongBits(value);
            case F32 -> Integer.toUnsignedLong(Float.floatToRawIntBits((float) value));
            default -> of(Tensor.scalar(type, value))[0];
        };
    }

    /** The bits of each element of a float tensor, or of each half of a complex one's. */
    static long[] of(Tensor tensor) {
        DType carrier = carrierOf(partOf(tensor.dtype()));
        return Tensor.of(TensorType.of(carrier, tensor.byteSize() / carrier.bytes()), tensor.data())
                .longs();
    }
}
