package dev.tenon.ir;

/** A type known only by its spelling, such as {@code !tf_executor.control}. */
public record OpaqueType(String spelling) implements ElementType {
    /** The type of an optional operand that is left out. */
    public static final OpaqueType NONE = new OpaqueType("none");

    @Override
    public String toString() {
        return spelling;
    }
}
