package dev.tenon.stablehlo.linear;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * How a window moves along one axis. The input has its elements {@code spacing} apart, and is then padded, or cut where
 * an amount is negative. The window has its taps {@code dilation} apart.
 */
public record Slide(long size, long stride, long before, long after, long spacing, long dilation) {
    /** Leaves an axis as it is. */
    public static final Slide IDLE = new Slide(1, 1, 0, 0, 1, 1);

    /** Keeps the product of two of the numbers within a long. */
    private static final long LARGEST = Integer.MAX_VALUE;

    public Slide {
        if (size == 0 || stride < 1 || spacing < 1 || dilation < 1) {
            throw new InvalidOpException("window sizes, strides and dilations must be positive");
        }
        if (LongStream.of(size, stride, before, after, spacing, dilation).anyMatch(n -> n > LARGEST || n < -LARGEST)) {
            throw new InvalidOpException("window sizes, strides, dilations and padding must be at most " + LARGEST);
        }
    }

    /** The slides of reduce_window or select_and_scatter, one for each axis. */
    public static List<Slide> ofWindow(Inference op) {
        int rank = op.shape(0).dims().length;
        long[] sizes = entries(op, HloAttrs.WINDOW_DIMENSIONS, rank, 1);
        op.require(Arrays.stream(sizes).allMatch(size -> size > 0), "window sizes must be positive");
        return of(op, sizes, padding(op, rank), HloAttrs.BASE_DILATIONS, HloAttrs.WINDOW_DILATIONS);
    }

    static List<Slide> of(Inference op, long[] sizes, long[] padding, Attr<long[]> spacing, Attr<long[]> dilation) {
        long[] strides = entries(op, HloAttrs.WINDOW_STRIDES, sizes.length, 1);
        long[] spacings = entries(op, spacing, sizes.length, 1);
        long[] dilations = entries(op, dilation, sizes.length, 1);
        List<Slide> slides = new ArrayList<>();
        for (int i = 0; i < sizes.length; i++) {
            slides.add(new Slide(sizes[i], strides[i], padding[2 * i], padding[2 * i + 1], spacings[i], dilations[i]));
        }
        return slides;
    }

    /** An attribute with an entry for each axis of the window. It may be left out. */
    static long[] entries(Inference op, Attr<long[]> attr, int count, long otherwise) {
        long[] given = op.has(attr) ? op.get(attr) : new long[0];
        if (given.length == 0)
            return LongStream.generate(() -> otherwise).limit(count).toArray();
        op.requireSame("the length of " + attr, given.length, "the rank of the window", count);
        return given;
    }

    static long[] padding(Inference op, int count) {
        if (!op.has(HloAttrs.PADDING) || op.get(HloAttrs.PADDING).size() == 0) return new long[2 * count];
        requirePadding(op.get(HloAttrs.PADDING).type(), count);
        return op.get(HloAttrs.PADDING).longs();
    }

    static void requirePadding(TensorType type, int count) {
        if (!type.dtype().isInteger() || !type.shape().isCompatibleWith(Shape.of(count, 2))) {
            throw new InvalidOpException("the padding must be " + count + " pairs of integers, not " + type);
        }
    }

    /** How many elements the window spans. */
    public long extent() {
        return (size - 1) * dilation + 1;
    }

    /** The length of an input once its elements are spaced. */
    public long spaced(long length) {
        return length == 0 ? 0 : (length - 1) * spacing + 1;
    }

    /** How many places the window takes on an input of this length. */
    public long steps(long length) {
        if (length == Shape.UNKNOWN || size == Shape.UNKNOWN) return Shape.UNKNOWN;
        long room = before + spaced(length) + after - extent();
        return room < 0 ? 0 : room / stride + 1;
    }

    /** The input element under a tap at one place of the window, or -1 if there is none. */
    public long source(long step, long tap, long length) {
        long at = step * stride + tap * dilation - before;
        return at < 0 || at % spacing != 0 || at / spacing >= length ? -1 : at / spacing;
    }

    /** How many input elements lie under the window at each place, in the least shape that broadcasts to the result. */
    public static Tensor counts(List<Slide> slides, Shape input, DType dtype) {
        long[] dims = new long[slides.size()], counts = {1};
        for (int axis = 0; axis < dims.length; axis++) {
            long[] own = slides.get(axis).counts(input.dim(axis));
            dims[axis] = own.length;
            counts = Arrays.stream(counts)
                    .flatMap(outer -> Arrays.stream(own).map(n -> n * outer))
                    .toArray();
        }
        return Tensor.ofLongs(dtype, counts.length == 1 ? Shape.SCALAR : Shape.of(dims), counts);
    }

    /** Just one if all are the same. */
    private long[] counts(long length) {
        if (before <= 0 && after <= 0 && spacing == 1) return new long[] {size};
        long[] counts = LongStream.range(0, steps(length))
                .map(step -> LongStream.range(0, size)
                        .filter(tap -> source(step, tap, length) >= 0)
                        .count())
                .toArray();
        return Arrays.stream(counts).distinct().count() == 1 ? new long[] {counts[0]} : counts;
    }

    public Slide padded(long newBefore, long newAfter) {
        return new Slide(size, stride, newBefore, newAfter, spacing, dilation);
    }
}
