package dev.tenon.ir;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tensor's element type, and what is known of its shape. An encoding, such as the bounds of unknown sizes, says more of the shape, and is dropped when that changes. */
public record TensorType(ElementType element, Shape shape, Attribute.@Nullable OfDialect encoding) implements Type {
    public TensorType(ElementType element, Shape shape) {
        this(element, shape, null);
    }

    public static TensorType of(ElementType element, long... dims) {
        return new TensorType(element, Shape.of(dims));
    }

    public static TensorType unranked(ElementType element) {
        return new TensorType(element, Shape.UNRANKED);
    }

    public TensorType with(Shape other) {
        return encoding != null && other.equals(shape) ? this : new TensorType(element, other);
    }

    public TensorType with(ElementType other) {
        return new TensorType(other, shape, encoding);
    }

    /** How the elements are stored. Handles and opaque types are not stored, and are invalid here. */
    public DType dtype() {
        if (element instanceof DType plain) return plain;
        if (element instanceof QuantizedType quantized) return quantized.storage();
        throw new InvalidOpException(
                "expected a tensor of values, not " + this, element instanceof OpaqueType opaque ? opaque : null);
    }

    /** All that the two types together say of one value, or null if they contradict each other. */
    public @Nullable TensorType merge(TensorType other) {
        if (!shape.isCompatibleWith(other.shape)) return null;
        Shape merged = shape.merge(other.shape);
        if (element.equals(other.element)) return merged.equals(shape) ? this : with(merged);
        if (element instanceof HandleType a && other.element instanceof HandleType b && a.kind() == b.kind()) {
            if (a.contents().size() != 1 || b.contents().size() != 1) {
                return new TensorType(a.contents().isEmpty() ? b : a, merged);
            }
            TensorType content = a.contents().getFirst().merge(b.contents().getFirst());
            return content == null ? null : new TensorType(a.holding(content), merged);
        }
        return null;
    }

    /** What is known of a value that has either type. */
    public TensorType join(TensorType other) {
        Shape joined = shape.join(other.shape);
        if (element.equals(other.element)) return equals(other) ? this : new TensorType(element, joined);
        if (element instanceof HandleType a && other.element instanceof HandleType b && a.kind() == b.kind()) {
            boolean known = a.contents().size() == 1
                    && b.contents().size() == 1
                    && a.contents().getFirst().canJoin(b.contents().getFirst());
            List<TensorType> contents =
                    known ? List.of(a.contents().getFirst().join(b.contents().getFirst())) : List.of();
            return new TensorType(new HandleType(a.kind(), contents), joined);
        }
        throw new InvalidOpException("one value cannot be both " + this + " and " + other);
    }

    private boolean canJoin(TensorType other) {
        return element.equals(other.element)
                || (element instanceof HandleType a && other.element instanceof HandleType b && a.kind() == b.kind());
    }

    // Written out, as in other hot records: the generated methods take milliseconds to link, and are slow until
    // compiled.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TensorType that
                && element.equals(that.element)
                && shape.equals(that.shape)
                && Objects.equals(encoding, that.encoding);
    }

    @Override
    public int hashCode() {
        return 31 * element.hashCode() + shape.hashCode();
    }

    @Override
    public String toString() {
        String dims = shape.spelling();
        return "tensor<" + (dims.isEmpty() ? "" : dims + "x") + element
                + (encoding == null ? "" : ", " + encoding.spelling()) + ">";
    }
}
