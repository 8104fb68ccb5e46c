package dev.tenon;

/** What a model is converted to. Later versions may add formats. */
public enum OutputFormat {
    /** A flatbuffer that the TensorFlow Lite (LiteRT) interpreter runs. */
    TFLITE,
    /** The same operators as MLIR text in the {@code tfl} dialect, for reading. */
    MLIR
}
