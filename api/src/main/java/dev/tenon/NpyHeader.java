package dev.tenon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The start of a .npy file: a magic string, a version, and a Python dictionary that describes the array. */
record NpyHeader(String descr, boolean fortranOrder, Shape shape) {
    private static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);
    private static final int ALIGNMENT = 64;
    private static final int MOST_BYTES = 65_535;
    private static final int MOST_DIMENSIONS = 64;

    /** What a structured array has as its {@code descr}, in place of a string. */
    static final String FIELDS = "[";

    private static final Pattern DESCR = Pattern.compile("['\"]descr['\"]\\s*:\\s*(?:['\"]([^'\"]{1,32})['\"]|\\[)");
    private static final Pattern ORDER = Pattern.compile("['\"]fortran_order['\"]\\s*:\\s*(True|False)");
    private static final Pattern SHAPE = Pattern.compile("['\"]shape['\"]\\s*:\\s*\\(([^)]*)\\)");
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18})L?");

    static boolean isAt(byte[] start) {
        return start.length >= MAGIC.length && Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    static NpyHeader read(InputStream in) throws IOException {
        if (!isAt(in.readNBytes(MAGIC.length))) throw new NpyReader.Malformed("it does not start as a .npy file does");
        int version = NpyReader.take(in, 2)[0];
        if (version < 1 || version > 3) throw new NpyReader.Malformed("its format version is " + version);
        byte[] field = Arrays.copyOf(NpyReader.take(in, version == 1 ? 2 : 4), Long.BYTES);
        long length = ByteBuffer.wrap(field).order(ByteOrder.LITTLE_ENDIAN).getLong();
        if (length > MOST_BYTES) throw new NpyReader.Malformed("its header claims " + length + " bytes");
        String text = new String(NpyReader.take(in, (int) length), ISO_8859_1);
        return new NpyHeader(
                Objects.requireNonNullElse(find(DESCR, "descr", text).group(1), FIELDS),
                find(ORDER, "fortran_order", text).group(1).equals("True"),
                shape(find(SHAPE, "shape", text).group(1)));
    }

    private static Matcher find(Pattern entry, String key, String text) throws IOException {
        Matcher matcher = entry.matcher(text);
        if (!matcher.find()) throw new NpyReader.Malformed("its header has no valid " + key);
        return matcher;
    }

    private static Shape shape(String tuple) throws IOException {
        if (tuple.isBlank()) return Shape.SCALAR;
        String[] sizes = tuple.strip().replaceFirst(",$", "").split(",", -1);
        if (sizes.length > MOST_DIMENSIONS) throw new NpyReader.Malformed("it has " + sizes.length + " dimensions");
        long[] dims = new long[sizes.length];
        for (int i = 0; i < dims.length; i++) {
            Matcher size = SIZE.matcher(sizes[i].strip());
            if (!size.matches()) throw new NpyReader.Malformed("its header has no valid shape");
            dims[i] = Long.parseLong(size.group(1));
        }
        return Shape.of(dims);
    }

    /** NumPy's name for a type of fixed width, without the byte order; null if it has none. */
    static @Nullable String code(DType dtype) {
        if (dtype == DType.BF16 || dtype == DType.STRING) return null;
        String kind = dtype.isSigned() ? "i" : dtype.isUnsigned() ? "u" : dtype.isFloat() ? "f" : "c";
        return (dtype == DType.BOOL ? "b" : kind) + dtype.bytes();
    }

    byte[] toBytes() {
        StringBuilder text = new StringBuilder("{'descr': '" + descr + "', 'fortran_order': ");
        text.append(fortranOrder ? "True" : "False").append(", 'shape': (");
        for (long dim : shape.dims()) text.append(dim).append(", ");
        text.append("), }");
        int start = MAGIC.length + 4;
        text.repeat(' ', Math.floorMod(-(start + text.length() + 1), ALIGNMENT)).append('\n');
        return ByteBuffer.allocate(start + text.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .put(new byte[] {1, 0})
                .putShort((short) text.length())
                .put(text.toString().getBytes(ISO_8859_1))
                .array();
    }
}
