package dev.tenon.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;

/** Tensors as bytes and numbers. It decodes them itself, so that comparisons do not rest on the code under test. */
final class Elements {
    private Elements() {}

    static Tensor wrap(DType dtype, long[] dims, byte[] bytes) {
        return Tensor.of(TensorType.of(dtype, dims), MemorySegment.ofArray(bytes));
    }

    static Tensor wrap(long[] dims, List<byte[]> strings) {
        return Tensor.ofStrings(TensorType.of(DType.STRING, dims), strings);
    }

    static byte[] bytes(Tensor tensor) {
        return tensor.data().toArray(JAVA_BYTE);
    }

    static byte[] copy(Pointer from, long size) {
        byte[] bytes = new byte[Math.toIntExact(size)];
        if (size > 0) {
            new BytePointer(from).get(bytes);
        }
        return bytes;
    }

    static void copy(byte[] bytes, Pointer to) {
        if (bytes.length > 0) {
            new BytePointer(to).put(bytes);
        }
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static int count(long[] dims) {
        return Math.toIntExact(Arrays.stream(dims).reduce(1, Math::multiplyExact));
    }

    /** How many numbers make one element. */
    static int parts(DType dtype) {
        return dtype == DType.C64 || dtype == DType.C128 ? 2 : 1;
    }

    static boolean isInexact(DType dtype) {
        return switch (dtype) {
            case F16, BF16, F32, F64, C64, C128 -> true;
            default -> false;
        };
    }

    static Tensor encode(DType dtype, long[] dims, double[] values) {
        byte[] bytes = new byte[values.length * Double.BYTES];
        ByteBuffer out = littleEndian(bytes);
        for (double value : values) {
            switch (dtype) {
                case BOOL -> out.put((byte) (value == 0 ? 0 : 1));
                case I8, U8 -> out.put((byte) (long) value);
                case I16, U16 -> out.putShort((short) (long) value);
                case I32, U32 -> out.putInt((int) (long) value);
                case I64, U64 -> out.putLong((long) value);
                case F16 -> out.putShort(Float.floatToFloat16((float) value));
                case BF16 -> out.putShort((short) (Float.floatToIntBits((float) value) >>> 16));
                case F32, C64 -> out.putFloat((float) value);
                case F64, C128 -> out.putDouble(value);
                default -> throw new IllegalArgumentException(dtype + " does not hold numbers");
            }
        }
        return wrap(dtype, dims, Arrays.copyOf(bytes, out.position()));
    }

    static double[] decode(Tensor tensor) {
        ByteBuffer in = littleEndian(bytes(tensor));
        DoubleStream.Builder values = DoubleStream.builder();
        while (in.hasRemaining()) {
            values.add(next(tensor.dtype(), in));
        }
        return values.build().toArray();
    }

    private static double next(DType dtype, ByteBuffer in) {
        return switch (dtype) {
            case BOOL, I8 -> in.get();
            case U8 -> Byte.toUnsignedInt(in.get());
            case I16 -> in.getShort();
            case U16 -> Short.toUnsignedInt(in.getShort());
            case I32 -> in.getInt();
            case U32 -> (double) Integer.toUnsignedLong(in.getInt());
            case I64 -> (double) in.getLong();
            case U64 -> Double.parseDouble(Long.toUnsignedString(in.getLong()));
            case F16 -> Float.float16ToFloat(in.getShort());
            case BF16 -> Float.intBitsToFloat(in.getShort() << 16);
            case F32, C64 -> in.getFloat();
            case F64, C128 -> in.getDouble();
            default -> throw new IllegalArgumentException(dtype + " does not hold numbers");
        };
    }
}
