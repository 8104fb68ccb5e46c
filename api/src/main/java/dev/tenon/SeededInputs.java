package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Makes inputs up. Nothing says which sizes fit a model or which integers are its indices, so there is a series of
 * guesses, the most telling first, of which the source must accept one.
 */
final class SeededInputs {
    /** For unknown sizes: that of the first axis, and that of the others. */
    private static final long[][] SIZES = {{3, 3}, {4, 4}, {1, 1}, {1, 32}, {1, 224}};

    /** For unknown ranks. */
    private static final int[] RANKS = {2, 4, 3, 1, 0};

    /** Of an image whose rank was unknown. */
    private static final long[] CHANNELS = {3, 1};

    /** Integers lie in {@code [least, bound)}. */
    private static final long[][] INTEGERS = {{0, 8}, {0, 3}, {0, 2}, {1, 2}, {0, 1}};

    /** Floats lie between one of these and 1. */
    private static final double[] LEAST_FLOATS = {-1, 0.1};

    private static final long MOST_ELEMENTS = 1 << 26;

    private final List<TensorType> types;
    private final List<byte[]> words;

    /** Strings are drawn from the file's own, so that look-ups both hit and miss. */
    SeededInputs(List<TensorType> types, IrModule file) {
        this.types = types;
        words = new ArrayList<>(List.of("tenon".getBytes(StandardCharsets.UTF_8)));
        for (Operation op : file.walk()) {
            if (op.has(Trait.CONSTANT) && op.get(OpDef.VALUE).dtype() == DType.STRING)
                words.addAll(op.get(OpDef.VALUE).strings());
        }
    }

    /** Each guess is drawn when it is asked for. */
    List<Supplier<List<Tensor>>> guesses(long seed) {
        boolean integers = types.stream().anyMatch(type -> type.element() instanceof DType dtype && dtype.isInteger());
        boolean floats = types.stream().anyMatch(type -> type.element() instanceof DType dtype && dtype.isFloat());
        List<Supplier<List<Tensor>>> guesses = new ArrayList<>();
        for (List<TensorType> sized : sizings()) {
            if (sized.stream().anyMatch(type -> isTooLarge(type.shape()))) continue;
            for (long[] range : Arrays.copyOf(INTEGERS, integers ? INTEGERS.length : 1)) {
                for (double least : Arrays.copyOf(LEAST_FLOATS, floats ? LEAST_FLOATS.length : 1)) {
                    guesses.add(() -> {
                        Random random = new Random(seed);
                        return sized.stream()
                                .map(type -> draw(type, range, least, random))
                                .toList();
                    });
                }
            }
        }
        return guesses;
    }

    /** The different ways to fill in what the types leave unknown. */
    private Set<List<TensorType>> sizings() {
        Set<List<TensorType>> sizings = new LinkedHashSet<>();
        for (int rank : RANKS) {
            for (long[] sizes : SIZES) {
                for (long channels : CHANNELS) {
                    sizings.add(types.stream()
                            .map(type -> type.with(shapeOf(type.shape(), rank, sizes, channels)))
                            .toList());
                }
            }
        }
        return sizings;
    }

    private static Shape shapeOf(Shape declared, int rank, long[] sizes, long channels) {
        long[] dims = (declared.isRanked() ? declared : Shape.ofRank(rank)).dims();
        if (!declared.isRanked() && rank == 4) dims[3] = channels;
        Arrays.setAll(dims, axis -> dims[axis] >= 0 ? dims[axis] : sizes[Math.min(axis, 1)]);
        return Shape.of(dims);
    }

    private static boolean isTooLarge(Shape shape) {
        return Arrays.stream(shape.dims()).asDoubleStream().reduce(1, (a, b) -> a * b) > MOST_ELEMENTS;
    }

    private Tensor draw(TensorType type, long[] range, double least, Random random) {
        Shape shape = type.shape();
        DType dtype = type.dtype();
        if (dtype == DType.STRING)
            return Tensor.ofStrings(
                    type,
                    random.ints(shape.size(), 0, words.size())
                            .mapToObj(words::get)
                            .toList());
        if (dtype.isFloat())
            return Tensor.ofDoubles(
                    dtype, shape, random.doubles(shape.size(), least, 1).toArray());
        if (dtype.isComplex())
            return draw(
                            TensorType.of(dtype == DType.C64 ? DType.F32 : DType.F64, 2 * shape.size()),
                            range,
                            least,
                            random)
                    .reinterpret(type);
        long[] bounds = range;
        if (type.element() instanceof QuantizedType stored) bounds = new long[] {stored.min(), stored.max() + 1};
        else if (dtype == DType.BOOL) bounds = new long[] {0, 2};
        else if (dtype == DType.U8 && range == INTEGERS[0]) bounds = new long[] {0, 256}; // most likely pixels
        return Tensor.ofLongs(
                        dtype,
                        shape,
                        random.longs(shape.size(), bounds[0], bounds[1]).toArray())
                .reinterpret(type);
    }
}
