package dev.tenon.kernels;

/** How a sliding window treats the edges. The first two are in the order of TensorFlow Lite's schema. */
public enum Padding {
    /** Just enough for one result per stride; an odd amount puts the extra element at the end. */
    SAME,
    VALID,
    /** Given for each axis. TensorFlow only. */
    EXPLICIT
}
