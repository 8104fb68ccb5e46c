package dev.tenon.lite.ops;

import dev.tenon.ir.Attr;

/** One field of an operator's options table, and where in the op its value is. */
public sealed interface Slot {
    /** A field that is deprecated. */
    Slot UNUSED = Derived.UNUSED;

    static Slot of(Attr<?> attr) {
        return new Stored(attr);
    }

    /** An attribute. An enum's constants are declared in the order of the schema's, and stored in one byte. */
    record Stored(Attr<?> attr) implements Slot {}

    /** An enum attribute that is stored in four bytes. */
    record WideEnum(Attr<? extends Enum<?>> attr) implements Slot {}

    /** The {@code TensorType} code of an operand's elements. */
    record OperandType(int operand) implements Slot {}

    /** The {@code TensorType} code of a result's elements. */
    record ResultType(int result) implements Slot {}

    /** The index of the subgraph that a region becomes. */
    record Subgraph(int region) implements Slot {}

    /** Fields that follow from the op as a whole. */
    enum Derived implements Slot {
        UNUSED,
        OPERAND_COUNT,
        RESULT_COUNT
    }
}
