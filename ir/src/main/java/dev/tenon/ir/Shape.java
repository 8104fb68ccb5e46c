package dev.tenon.ir;

import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The dimensions of a tensor. Any of them, or the rank itself, may be unknown. */
public final class Shape implements Attribute {
    /** The size of a dimension that is known only at run time. */
    public static final long UNKNOWN = -1;

    public static final Shape UNRANKED = new Shape(null);
    public static final Shape SCALAR = new Shape(new long[0]);

    private final long @Nullable [] dims;

    private Shape(long @Nullable [] dims) {
        this.dims = dims;
    }

    /** Every negative size means unknown. */
    public static Shape of(long... dims) {
        long[] copy = new long[dims.length];
        for (int i = 0; i < dims.length; i++) copy[i] = Math.max(dims[i], UNKNOWN);
        return new Shape(copy);
    }

    /** A shape of which only the rank is known; unranked if that is negative. */
    public static Shape ofRank(int rank) {
        if (rank < 0) return UNRANKED;
        long[] dims = new long[rank];
        Arrays.fill(dims, UNKNOWN);
        return new Shape(dims);
    }

    public boolean isRanked() {
        return dims != null;
    }

    /** The number of dimensions, or -1 if unranked. */
    public int rank() {
        return dims == null ? -1 : dims.length;
    }

    /** The size of an axis, counted from the end if negative. Every axis of an unranked shape is unknown. */
    public long dim(int axis) {
        return dims == null ? UNKNOWN : dims[axis(axis)];
    }

    /** A copy of the dimensions of a ranked shape. */
    public long[] dims() {
        if (dims == null) throw new InvalidOpException("the rank of a tensor is unknown");
        return dims.clone();
    }

    /** Checks an axis that may count from the end, and returns it counted from the start. */
    public int axis(long axis) {
        int rank = rank();
        if (axis < -rank || axis >= rank) throw new InvalidOpException("axis " + axis + " is not in shape " + this);
        return (int) (axis < 0 ? axis + rank : axis);
    }

    public int unknownDims() {
        int count = 0;
        for (int i = 0; i < rank(); i++) if (dim(i) == UNKNOWN) count++;
        return count;
    }

    public boolean isStatic() {
        return isRanked() && unknownDims() == 0;
    }

    /** The number of elements, or {@link #UNKNOWN}. */
    public long size() {
        if (dims == null || !isStatic()) return UNKNOWN;
        long size = 1;
        for (long dim : dims) {
            if (dim != 0 && size > Long.MAX_VALUE / 16 / dim) {
                throw new InvalidOpException("shape " + this + " has too many elements");
            }
            size *= dim;
        }
        return size;
    }

    public Shape withDim(int axis, long size) {
        if (dims == null) return this;
        long[] changed = dims.clone();
        changed[axis(axis)] = size;
        return of(changed);
    }

    /** The axes from {@code from} up to, but without, {@code to}. */
    public Shape slice(int from, int to) {
        return new Shape(Arrays.copyOfRange(dims(), from, to));
    }

    public Shape concat(Shape tail) {
        if (dims == null || tail.dims == null) return UNRANKED;
        long[] joined = Arrays.copyOf(dims, dims.length + tail.dims.length);
        System.arraycopy(tail.dims, 0, joined, dims.length, tail.dims.length);
        return new Shape(joined);
    }

    /** Adds a dimension that becomes {@code axis} of the result. */
    public Shape insert(long axis, long size) {
        if (dims == null) return this;
        int at = ofRank(dims.length + 1).axis(axis);
        return slice(0, at).concat(of(size)).concat(slice(at, dims.length));
    }

    public Shape remove(long axis) {
        return dims == null ? this : slice(0, axis(axis)).concat(slice(axis(axis) + 1, dims.length));
    }

    /** Whether one tensor can have both shapes. */
    public boolean isCompatibleWith(Shape other) {
        if (dims == null || other.dims == null) return true;
        if (dims.length != other.dims.length) return false;
        for (int i = 0; i < dims.length; i++) {
            if (dims[i] != other.dims[i] && dims[i] != UNKNOWN && other.dims[i] != UNKNOWN) return false;
        }
        return true;
    }

    /** All that the two shapes together say of one tensor. */
    public Shape merge(Shape other) {
        if (!isCompatibleWith(other)) throw new InvalidOpException("shapes " + this + " and " + other + " differ");
        if (other.dims == null || equals(other)) return this;
        if (dims == null) return other;
        long[] merged = dims.clone();
        for (int i = 0; i < merged.length; i++) merged[i] = Math.max(merged[i], other.dims[i]);
        return new Shape(merged);
    }

    /** What is known of a tensor that has either shape. */
    public Shape join(Shape other) {
        if (dims == null || other.dims == null || dims.length != other.dims.length) return UNRANKED;
        long[] joined = dims.clone();
        for (int i = 0; i < joined.length; i++) if (joined[i] != other.dims[i]) joined[i] = UNKNOWN;
        return new Shape(joined);
    }

    /** The shape of an element-wise result, by NumPy's rules. */
    public Shape broadcast(Shape other) {
        if (dims == null || other.dims == null) return UNRANKED;
        if (equals(other)) return this;
        long[] result = new long[Math.max(dims.length, other.dims.length)];
        for (int i = 1; i <= result.length; i++) {
            long a = i <= dims.length ? dims[dims.length - i] : 1;
            long b = i <= other.dims.length ? other.dims[other.dims.length - i] : 1;
            if (a != b && a != 1 && b != 1 && a != UNKNOWN && b != UNKNOWN) {
                throw new InvalidOpException("shapes " + this + " and " + other + " do not broadcast");
            }
            result[result.length - i] = a == 1 ? b : b == 1 ? a : Math.max(a, b);
        }
        return new Shape(result);
    }

    /** Whether broadcasting against {@code target} is certain to leave the target's shape as it is. */
    public boolean broadcastsTo(Shape target) {
        if (dims == null || dims.length > Math.max(target.rank(), 0)) return false;
        for (int i = 1; i <= dims.length; i++) {
            long own = dims[dims.length - i];
            if (own != 1 && (own == UNKNOWN || own != target.dim(-i))) return false;
        }
        return true;
    }

    /** As in a tensor type: {@code ?x3}, {@code *} if unranked, and empty for a scalar. */
    public String spelling() {
        return dims == null ? "*" : joined("x");
    }

    private String joined(String separator) {
        StringJoiner text = new StringJoiner(separator);
        for (long dim : dims()) text.add(dim == UNKNOWN ? "?" : Long.toString(dim));
        return text.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape that && Arrays.equals(dims, that.dims);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(dims);
    }

    @Override
    public String toString() {
        return dims == null ? "[*]" : "[" + joined(", ") + "]";
    }
}
