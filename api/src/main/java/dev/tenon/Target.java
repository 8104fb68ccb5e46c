package dev.tenon;

/** What a converted model is meant to run on. Later versions may add targets. */
public enum Target {
    /** The interpreter on a CPU, with or without XNNPACK. */
    CPU,
    /** The GPU delegate. An unknown batch size becomes 1. */
    GPU,
    /** TensorFlow Lite for Microcontrollers. An unknown batch size becomes 1. */
    MICRO
}
