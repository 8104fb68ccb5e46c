package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** Writes the vectors of a flatbuffer, and the tables that point to them. */
final class Vectors {
    private Vectors() {}

    static int ints(FlatBufferBuilder out, int[] values) {
        out.startVector(Integer.BYTES, values.length, Integer.BYTES);
        for (int i = values.length - 1; i >= 0; i--) out.addInt(values[i]);
        return out.endVector();
    }

    /** An empty vector is left out. */
    static int floats(FlatBufferBuilder out, float[] values) {
        if (values.length == 0) return 0;
        out.startVector(Float.BYTES, values.length, Float.BYTES);
        for (int i = values.length - 1; i >= 0; i--) out.addFloat(values[i]);
        return out.endVector();
    }

    /** An empty vector is left out. */
    static int longs(FlatBufferBuilder out, long[] values) {
        if (values.length == 0) return 0;
        out.startVector(Long.BYTES, values.length, Long.BYTES);
        for (int i = values.length - 1; i >= 0; i--) out.addLong(values[i]);
        return out.endVector();
    }

    /** Elements that are already encoded. */
    static int raw(FlatBufferBuilder out, MemorySegment elements, int width, int alignment) {
        byte[] bytes = elements.toArray(ValueLayout.JAVA_BYTE);
        out.startVector(width, bytes.length / width, alignment);
        for (int i = bytes.length - 1; i >= 0; i--) out.putByte(bytes[i]);
        return out.endVector();
    }

    static int tables(FlatBufferBuilder out, List<Integer> offsets) {
        out.startVector(Integer.BYTES, offsets.size(), Integer.BYTES);
        for (int i = offsets.size() - 1; i >= 0; i--) out.addOffset(offsets.get(i));
        return out.endVector();
    }

    static int table(FlatBufferBuilder out, int... children) {
        out.startTable(children.length);
        return endTable(out, children);
    }

    /** Adds the fields that are offsets, by position; 0 leaves a field out. */
    static int endTable(FlatBufferBuilder out, int... children) {
        for (int field = 0; field < children.length; field++) out.addOffset(field, children[field], 0);
        return out.endTable();
    }
}
