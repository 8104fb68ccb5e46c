package dev.tenon;

/** How the float inputs or outputs of a quantized model are stored. */
public enum InterfaceType {
    /** As floats, so that the model is called as its source is. */
    FLOAT32,
    /** For {@link Precision#INT8}. */
    INT8,
    /** For {@link Precision#INT8}. */
    UINT8,
    /** For {@link Precision#INT16X8}. */
    INT16
}
