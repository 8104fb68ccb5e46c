package dev.tenon;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tenon.ir.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes arrays in NumPy's formats. The same arrays always give the same bytes. */
final class NpyWriter {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final LocalDateTime FIXED_TIME = LocalDateTime.of(1980, 2, 1, 0, 0);

    private NpyWriter() {}

    static void writeArchive(Map<String, NdArray> arrays, OutputStream out) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, NdArray> array : arrays.entrySet()) {
                ZipEntry entry = new ZipEntry(array.getKey() + NumpyFiles.NPY);
                entry.setTimeLocal(FIXED_TIME);
                zip.putNextEntry(entry);
                write(array.getValue().tensor(), zip);
            }
        }
    }

    static void write(Tensor tensor, OutputStream out) throws IOException {
        switch (tensor.dtype()) {
            case STRING -> writeStrings(tensor, out);
            case BF16 -> write(Tensor.ofFloats(tensor.shape(), tensor.floats()), out);
            default -> writeNumbers(tensor, out);
        }
    }

    private static void writeNumbers(Tensor tensor, OutputStream out) throws IOException {
        String order = tensor.dtype().bytes() == 1 ? "|" : "<";
        out.write(new NpyHeader(order + NpyHeader.code(tensor.dtype()), false, tensor.shape()).toBytes());
        MemorySegment data = tensor.data();
        for (long at = 0; at < data.byteSize(); at += CHUNK_BYTES) {
            out.write(data.asSlice(at, Math.min(CHUNK_BYTES, data.byteSize() - at))
                    .toArray(JAVA_BYTE));
        }
    }

    private static void writeStrings(Tensor tensor, OutputStream out) throws IOException {
        int width = 1;
        for (byte[] string : tensor.strings()) width = Math.max(width, string.length);
        out.write(new NpyHeader("|S" + width, false, tensor.shape()).toBytes());
        for (byte[] string : tensor.strings()) out.write(Arrays.copyOf(string, width));
    }
}
