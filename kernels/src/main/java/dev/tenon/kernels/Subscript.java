package dev.tenon.kernels;

import static dev.tenon.ir.Inference.UNKNOWN_INT;
import static dev.tenon.kernels.ArrayAttrs.BEGIN_MASK;
import static dev.tenon.kernels.ArrayAttrs.ELLIPSIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.END_MASK;
import static dev.tenon.kernels.ArrayAttrs.NEW_AXIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.SHRINK_AXIS_MASK;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of a strided slice, as in Python's {@code x[3, None, 1::2]}, with the masks and the ellipsis resolved.
 *
 * @param position where the item is in the op's begin, end and strides; -1 if it is implied
 * @param size the size of the axis that the item applies to
 * @param begin like {@code end} and {@code stride}, {@code UNKNOWN_INT} if it is known only at run time
 */
public record Subscript(Kind kind, int position, long size, long begin, long end, long stride) {
    /** A bound that is left out, and so lies at the end of the axis. */
    public static final long OPEN = Long.MIN_VALUE + 1;

    /** What an item does to the rank. */
    public enum Kind {
        RANGE,
        INDEX,
        NEW_AXIS
    }

    /** The items of an op whose operands are a tensor, begin, end and strides; null if even their number is unknown. */
    public static @Nullable List<Subscript> of(Inference op) {
        Shape input = op.shape(0);
        int count =
                (int) op.shape(1, 1).merge(op.shape(2, 1)).merge(op.shape(3, 1)).dim(0);
        if (!input.isRanked() || count < 0) return null;
        op.require(count < Integer.SIZE, "the slice has too many items");
        int ellipsis = op.get(ELLIPSIS_MASK);
        op.require(Integer.bitCount(ellipsis) <= 1, "a slice can have only one ellipsis");
        int used = (1 << count) - 1;
        int newAxes = op.get(NEW_AXIS_MASK) & ~ellipsis;
        int implied = input.rank() - Integer.bitCount(used & ~ellipsis & ~newAxes);
        if (implied < 0) throw new InvalidOpException("the slice has more items than " + input + " has axes");
        long[] begin = Sizes.ints(op, 1, count);
        long[] end = Sizes.ints(op, 2, count);
        long[] strides = Sizes.ints(op, 3, count);
        List<Subscript> items = new ArrayList<>();
        int axis = 0;
        for (int i = 0; i < count; i++) {
            if (isSet(ellipsis, i)) {
                for (int k = 0; k < implied; k++) items.add(whole(input.dim(axis++)));
            } else if (isSet(newAxes, i)) {
                items.add(new Subscript(Kind.NEW_AXIS, -1, 1, OPEN, OPEN, 1));
            } else if (isSet(op.get(SHRINK_AXIS_MASK), i)) {
                items.add(index(i, input.dim(axis++), begin[i]));
            } else {
                op.require(strides[i] != 0, "a stride cannot be 0");
                long from = isSet(op.get(BEGIN_MASK), i) ? OPEN : bound(begin[i]);
                long to = isSet(op.get(END_MASK), i) ? OPEN : bound(end[i]);
                items.add(new Subscript(Kind.RANGE, i, input.dim(axis++), from, to, strides[i]));
            }
        }
        while (axis < input.rank()) items.add(whole(input.dim(axis++)));
        return items;
    }

    /** A bound that happens to be spelled like {@link #OPEN} lies just as far before the axis one step later. */
    private static long bound(long given) {
        return given == OPEN ? OPEN + 1 : given;
    }

    private static boolean isSet(int mask, int bit) {
        return (mask >> bit & 1) != 0;
    }

    /** The item that takes all of an axis. */
    public static Subscript whole(long size) {
        return new Subscript(Kind.RANGE, -1, size, OPEN, OPEN, 1);
    }

    private static Subscript index(int position, long size, long index) {
        if (index != UNKNOWN_INT && size != Shape.UNKNOWN && (index < -size || index >= size)) {
            throw new InvalidOpException("index " + index + " is not in an axis of size " + size);
        }
        return new Subscript(Kind.INDEX, position, size, index, OPEN, 1);
    }

    public boolean isConstant() {
        return begin != UNKNOWN_INT && end != UNKNOWN_INT && stride != UNKNOWN_INT;
    }

    /** Whether the item is certain to take every element of its axis, in order. */
    public boolean isWhole() {
        if (size != Shape.UNKNOWN) return count() == size && (size <= 1 || stride == 1);
        return kind == Kind.RANGE
                && stride == 1
                && (begin == OPEN || begin == 0)
                && (end == OPEN || end >= Integer.MAX_VALUE);
    }

    /** The index of the first element that is taken, for a constant item on an axis of known size. */
    public long first() {
        return clamped(begin, stride > 0 ? 0 : size - 1);
    }

    /** How many elements are taken, or {@link Shape#UNKNOWN}. */
    public long count() {
        if (kind != Kind.RANGE) return 1;
        if (size == Shape.UNKNOWN || !isConstant()) return Shape.UNKNOWN;
        return Math.max(0, Math.ceilDiv(clamped(end, stride > 0 ? size : -1) - first(), stride));
    }

    private long clamped(long bound, long open) {
        if (bound == OPEN) return open;
        long index = bound < 0 ? bound + size : bound;
        return stride > 0 ? Math.clamp(index, 0, size) : Math.clamp(index, -1, size - 1);
    }
}
