package dev.tenon.lite.file;

import com.google.flatbuffers.ArrayReadWriteBuf;
import com.google.flatbuffers.FlexBuffers;
import com.google.flatbuffers.FlexBuffersBuilder;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.InvalidOpException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Encodes the options of custom operators as FlexBuffers. */
public final class CustomOptions {
    /** The low bits of a FlexBuffers type byte that say its offsets are four bytes wide. */
    private static final int WIDE = 2;

    private CustomOptions() {}

    /** A map of attributes. An element type becomes its code in the schema. */
    public static Bytes ofAttributes(Attributes attributes) {
        FlexBuffersBuilder out = new FlexBuffersBuilder();
        int start = out.startMap();
        attributes.toMap().forEach((name, value) -> put(out, name, value));
        out.endMap(null, start);
        ByteBuffer encoded = out.finish();
        return Bytes.of(MemorySegment.ofBuffer(encoded).toArray(ValueLayout.JAVA_BYTE));
    }

    /** One number of a map of attributes, where a flag is 0 or 1. */
    public static double number(Bytes options, String key, double otherwise) {
        try {
            byte[] bytes = options.toArray();
            FlexBuffers.Reference value = FlexBuffers.getRoot(new ArrayReadWriteBuf(bytes, bytes.length))
                    .asMap()
                    .get(key);
            return value.isNull() ? otherwise : value.asFloat();
        } catch (IndexOutOfBoundsException | IllegalArgumentException | FlexBuffers.FlexBufferException e) {
            throw new InvalidOpException("its options are not a FlexBuffer map of numbers");
        }
    }

    private static void put(FlexBuffersBuilder out, @Nullable String key, Attribute attribute) {
        switch (attribute) {
            case Attribute.Int integer -> out.putInt(key, integer.value());
            case Attribute.Real real -> out.putFloat(key, (float) real.value());
            case Attribute.Bool flag -> out.putBoolean(key, flag.value());
            case Attribute.OfType(ElementType element) -> out.putInt(key, TensorTypes.code(element));
            case Bytes text when Bytes.of(text.text()).equals(text) -> out.putString(key, text.text());
            case Attribute.Array array -> {
                int start = out.startVector();
                for (Attribute item : array.items()) put(out, null, item);
                out.endVector(key, start, false, false);
            }
            default ->
                throw new InvalidOpException("a custom operator's options hold only numbers, text, types and lists");
        }
    }

    /** A vector of two strings, an op's name and its NodeDef. The library's builder takes no string that is not UTF-8. */
    public static Bytes ofFlexOp(String name, byte[] nodeDef) {
        List<byte[]> strings = List.of(name.getBytes(StandardCharsets.UTF_8), nodeDef);
        ByteBuffer out = ByteBuffer.allocate(strings.getFirst().length + nodeDef.length + 64)
                .order(ByteOrder.LITTLE_ENDIAN);
        List<Integer> starts = new ArrayList<>();
        for (byte[] string : strings) {
            starts.add(out.putInt(string.length).position());
            align(out.put(string).put((byte) 0));
        }
        int vector = out.putInt(strings.size()).position();
        for (int start : starts) out.putInt(out.position() - start);
        for (int i = 0; i < strings.size(); i++) out.put((byte) (FlexBuffers.FBT_STRING << 2 | WIDE));
        align(out);
        out.putInt(out.position() - vector)
                .put((byte) (FlexBuffers.FBT_VECTOR << 2 | WIDE))
                .put((byte) Integer.BYTES);
        return Bytes.of(Arrays.copyOf(out.array(), out.position()));
    }

    /** The NodeDef among what {@link #ofFlexOp} encodes; null if the options are not of that form. */
    public static byte @Nullable [] nodeOfFlexOp(Bytes options) {
        byte[] bytes = options.toArray();
        try {
            int width = bytes[bytes.length - 1];
            int root = bytes.length - 2 - width;
            int itemWidth = 1 << (bytes[bytes.length - 2] & 3);
            int item = root - unsigned(bytes, root, width) + itemWidth;
            int start = item - unsigned(bytes, item, itemWidth);
            // Only an untyped vector says how wide each string's length is.
            boolean untyped = Byte.toUnsignedInt(bytes[bytes.length - 2]) >> 2 == FlexBuffers.FBT_VECTOR;
            int lengthWidth = untyped ? 1 << (bytes[item + itemWidth + 1] & 3) : itemWidth;
            int length = unsigned(bytes, start - lengthWidth, lengthWidth);
            return Arrays.copyOfRange(bytes, Objects.checkFromIndexSize(start, length, bytes.length), start + length);
        } catch (IndexOutOfBoundsException e) {
            return null;
        }
    }

    private static int unsigned(byte[] bytes, int at, int width) {
        int value = 0;
        for (int i = width - 1; i >= 0; i--) value = value << Byte.SIZE | Byte.toUnsignedInt(bytes[at + i]);
        return value;
    }

    private static void align(ByteBuffer out) {
        out.position(Math.ceilDiv(out.position(), Integer.BYTES) * Integer.BYTES);
    }
}
