package dev.tenon;

/** How an operator stores its weights and computes. Later versions may add precisions. */
public enum Precision {
    /** As in the source. */
    FLOAT,
    /** Half-precision weights, computed in float. */
    FLOAT16,
    /** 8-bit weights, computed in float. */
    WEIGHTS,
    /** 8-bit weights, whose operators quantize their input on each call. */
    DYNAMIC,
    /** 4-bit weights. */
    INT4,
    /** 8-bit weights and activations. It needs calibration data, or a quantization-aware model. */
    INT8,
    /** 8-bit weights and 16-bit activations. It needs calibration data. */
    INT16X8
}
