package dev.tenon.quantize.plan;

import java.util.Locale;

/** How one op stores its weights and computes. */
public enum Mode {
    FLOAT,
    /** Half-precision weights, computed in float. */
    FLOAT16,
    /** 8-bit weights, computed in float. */
    WEIGHTS,
    /** 8-bit weights; the kernel quantizes its float input on each call. */
    DYNAMIC,
    /** 4-bit weights. */
    INT4,
    /** 8-bit weights and activations. */
    INT8,
    /** 8-bit weights and 16-bit activations. */
    INT16X8;

    /** Whether activations are stored as integers, whose ranges must be known beforehand. */
    public boolean isInteger() {
        return this == INT8 || this == INT16X8;
    }

    /** As users write it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
