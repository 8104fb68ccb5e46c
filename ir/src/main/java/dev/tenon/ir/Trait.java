package dev.tenon.ir;

/** A fact about every op of one kind. An op with none of the first three may have any effect. */
public enum Trait {
    /** The results depend on the operands alone, and nothing else happens. */
    PURE,
    /** Reads a variable or draws random numbers: it may go if unused, but may not be merged, folded or moved. */
    READS_STATE,
    /** Does only what the ops in its regions do. */
    EFFECTS_OF_REGIONS,
    /** The two operands can be swapped. */
    COMMUTATIVE,
    /** Gives the tensor in its {@link OpDef#VALUE} attribute. */
    CONSTANT,
    /** Ends a block. */
    TERMINATOR,
    /** Its regions use no value from outside. */
    ISOLATED,
    /** In its regions a value may be used before it is defined. */
    GRAPH_REGIONS,
    /** Its blocks need no terminator. */
    NO_TERMINATOR
}
