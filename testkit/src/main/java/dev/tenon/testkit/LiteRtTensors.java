package dev.tenon.testkit;

import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteTensorData;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteTensorDim;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteTensorNumDims;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteTensorRealloc;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.tensorflowlite.TfLiteTensor;

/** Copies tensors into and out of the interpreter. Its strings are a count, count + 1 offsets, and then the bytes. */
final class LiteRtTensors {
    private LiteRtTensors() {}

    static int[] dims(TfLiteTensor tensor) {
        return IntStream.range(0, TfLiteTensorNumDims(tensor))
                .map(i -> TfLiteTensorDim(tensor, i))
                .toArray();
    }

    static void write(Tensor value, TfLiteTensor input) {
        DType dtype = TypeCodes.ofLite(input.type());
        if (value.dtype() != dtype) {
            throw new IllegalArgumentException(
                    input.name().getString() + " is " + dtype + ", but got " + value.dtype());
        }
        byte[] bytes = dtype == DType.STRING ? pack(value.strings()) : Elements.bytes(value);
        if (dtype == DType.STRING) {
            TfLiteTensorRealloc(bytes.length, input);
        }
        if (input.bytes() != bytes.length || (bytes.length > 0 && TfLiteTensorData(input) == null)) {
            throw new IllegalStateException(
                    "the interpreter did not allocate " + input.name().getString());
        }
        Elements.copy(bytes, TfLiteTensorData(input));
    }

    static Tensor read(TfLiteTensor output) {
        if (output.bytes() > 0 && TfLiteTensorData(output) == null) {
            throw new IllegalStateException(
                    "the interpreter did not compute " + output.name().getString());
        }
        DType dtype = TypeCodes.ofLite(output.type());
        long[] dims = Arrays.stream(dims(output)).asLongStream().toArray();
        byte[] bytes = Elements.copy(TfLiteTensorData(output), output.bytes());
        return dtype == DType.STRING
                ? Elements.wrap(dims, unpack(bytes, Elements.count(dims)))
                : Elements.wrap(dtype, dims, bytes);
    }

    private static byte[] pack(List<byte[]> strings) {
        int offset = Integer.BYTES * (strings.size() + 2);
        int size = offset + strings.stream().mapToInt(string -> string.length).sum();
        byte[] bytes = new byte[size];
        ByteBuffer out = Elements.littleEndian(bytes).putInt(strings.size()).putInt(offset);
        for (byte[] string : strings) {
            out.put(offset, string);
            offset += string.length;
            out.putInt(offset);
        }
        return bytes;
    }

    private static List<byte[]> unpack(byte[] bytes, int count) {
        ByteBuffer in = Elements.littleEndian(bytes);
        List<byte[]> strings = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            strings.add(Arrays.copyOfRange(bytes, in.getInt(Integer.BYTES * i), in.getInt(Integer.BYTES * (i + 1))));
        }
        return strings;
    }
}
