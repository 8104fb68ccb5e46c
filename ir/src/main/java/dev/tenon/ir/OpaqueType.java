package dev.tenon.ir;

import org.jspecify.annotations.Nullable;

/** A type known only by its spelling, such as {@code !tf_executor.control}. */
public record OpaqueType(String spelling) implements ElementType {
    /** The type of an optional operand that is left out. */
    public static final OpaqueType NONE = new OpaqueType("none");

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OpaqueType that && spelling.equals(that.spelling);
    }

    @Override
    public int hashCode() {
        return spelling.hashCode();
    }

    @Override
    public String toString() {
        return spelling;
    }
}
