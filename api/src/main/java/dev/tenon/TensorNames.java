package dev.tenon;

/** How a .tflite file names and orders a SavedModel's input and output tensors, for an app that uses no signature. */
public enum TensorNames {
    /** As the signature does, {@code image}, and sorted by those names. */
    SIGNATURE,
    /**
     * As TensorFlow 1's converter does: {@code serving_default_image}. They are sorted by these names, and the file's
     * signature uses them too.
     */
    TENSORFLOW_1,
    /**
     * As TensorFlow 2.19's converter does: {@code serving_default_image:0}, sorted by a hash of the signature's names. The
     * file's signature keeps those.
     */
    TENSORFLOW_2
}
