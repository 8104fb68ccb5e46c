package dev.tenon.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Makes and compares tensors for tests. */
public final class Tensors {
    private static final double TOLERANCE = 2e-4;

    /** Keeps the bound above zero when all expected values are tiny. */
    private static final double SMALLEST_SCALE = 1e-3;

    private Tensors() {}

    /** Values are cast to the type. A complex element takes two. */
    public static Tensor of(DType dtype, double[] values, long... dims) {
        return Elements.encode(dtype, dims, values);
    }

    /** The elements as doubles. A complex element gives two. */
    public static double[] values(Tensor tensor) {
        return Elements.decode(tensor);
    }

    /** Floats in [-1, 1), signed integers in [-10, 10), unsigned ones in [0, 10), booleans, or short strings. */
    public static Tensor random(long seed, DType dtype, long... dims) {
        return switch (dtype) {
            case BOOL -> uniform(seed, dtype, 0, 2, dims);
            case U8, U16, U32, U64 -> uniform(seed, dtype, 0, 10, dims);
            case STRING -> randomStrings(seed, dims);
            default ->
                Elements.isInexact(dtype) ? uniform(seed, dtype, -1, 1, dims) : uniform(seed, dtype, -10, 10, dims);
        };
    }

    /** Random values in [low, high). */
    public static Tensor uniform(long seed, DType dtype, double low, double high, long... dims) {
        double[] values = new SplittableRandom(seed)
                .doubles((long) Elements.count(dims) * Elements.parts(dtype), low, high)
                .map(value -> Elements.isInexact(dtype) ? value : Math.floor(value))
                .toArray();
        return of(dtype, values, dims);
    }

    private static Tensor randomStrings(long seed, long[] dims) {
        List<byte[]> strings = new SplittableRandom(seed)
                .longs(Elements.count(dims))
                .mapToObj(bits ->
                        Long.toString(bits >>> 44, 36).repeat((int) (bits & 7)).getBytes(UTF_8))
                .toList();
        return Elements.wrap(dims, strings);
    }

    /**
     * Requires the same type and shape, equal integers and strings, and floats that differ by at most 2e-4 of the
     * largest finite expected magnitude, taken as at least 1e-3. NaN equals NaN.
     */
    public static void assertClose(Tensor expected, Tensor actual) {
        assertClose(expected, actual, TOLERANCE);
    }

    /** The tolerance is a fraction of the largest expected magnitude. */
    public static void assertClose(Tensor expected, Tensor actual, double tolerance) {
        compare("tensor", expected, actual, tolerance);
    }

    public static void assertClose(List<Tensor> expected, List<Tensor> actual) {
        assertClose(expected, actual, TOLERANCE);
    }

    public static void assertClose(List<Tensor> expected, List<Tensor> actual, double tolerance) {
        assertThat(actual.size()).as("number of tensors").isEqualTo(expected.size());
        for (int i = 0; i < expected.size(); i++) {
            compare("tensor " + i, expected.get(i), actual.get(i), tolerance);
        }
    }

    public static void assertClose(Map<String, Tensor> expected, Map<String, Tensor> actual) {
        assertThat(actual.keySet()).as("names of tensors").isEqualTo(expected.keySet());
        expected.forEach((name, tensor) -> compare(name, tensor, requireNonNull(actual.get(name)), TOLERANCE));
    }

    private static void compare(String name, Tensor expected, Tensor actual, double tolerance) {
        assertThat(actual.dtype()).as("type of %s", name).isEqualTo(expected.dtype());
        assertThat(actual.dims()).as("shape of %s", name).isEqualTo(expected.dims());
        if (expected.dtype() == DType.STRING) {
            assertThat(text(actual)).as(name).isEqualTo(text(expected));
        } else if (Elements.isInexact(expected.dtype())) {
            compareFloats(name, values(expected), values(actual), tolerance);
        } else {
            assertThat(values(actual)).as(name).isEqualTo(values(expected));
            // Doubles read better, but do not tell all 64-bit integers apart.
            assertThat(Elements.bytes(actual)).as("bytes of %s", name).isEqualTo(Elements.bytes(expected));
        }
    }

    private static void compareFloats(String name, double[] expected, double[] actual, double tolerance) {
        double scale =
                Arrays.stream(expected).filter(Double::isFinite).map(Math::abs).reduce(SMALLEST_SCALE, Math::max);
        double bound = tolerance * scale;
        for (int i = 0; i < expected.length; i++) {
            boolean close = Double.compare(expected[i], actual[i]) == 0 || Math.abs(expected[i] - actual[i]) <= bound;
            if (!close) {
                throw new AssertionError("element %d of %s is %s, not within %.3g of %s"
                        .formatted(i, name, actual[i], bound, expected[i]));
            }
        }
    }

    private static List<String> text(Tensor tensor) {
        return tensor.strings().stream()
                .map(bytes -> new String(bytes, ISO_8859_1))
                .toList();
    }
}
