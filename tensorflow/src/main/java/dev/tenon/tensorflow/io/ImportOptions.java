package dev.tenon.tensorflow.io;

import java.util.List;
import java.util.Set;

/**
 * Which part of a model to import. Whatever is empty takes its default.
 *
 * @param signatures by default {@code serving_default}, or the only one
 * @param tags which graph of a SavedModel; by default the one tagged {@code serve}, or the only one
 * @param inputs tensors to feed: inputs whose shape is to be narrowed, or places at which to cut the graph
 * @param outputs tensors to fetch, in place of the signature's or the graph's likely ones
 * @param keepsInternals whether ops keep their device and the attributes whose names start with an underscore
 * @param naming how a signature's tensors are named and ordered
 */
public record ImportOptions(
        List<String> signatures,
        Set<String> tags,
        List<InputTensor> inputs,
        List<String> outputs,
        boolean keepsInternals,
        Naming naming) {
    /** TensorFlow 1 renames a signature's tensors after the graph's; 2 only labels them so. Each has its order. */
    public enum Naming {
        SIGNATURE,
        TENSORFLOW_1,
        TENSORFLOW_2
    }

    public static final ImportOptions DEFAULTS = new ImportOptions(List.of(), Set.of(), List.of(), List.of());

    public ImportOptions {
        signatures = List.copyOf(signatures);
        tags = Set.copyOf(tags);
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
    }

    public ImportOptions(List<String> signatures, Set<String> tags, List<InputTensor> inputs, List<String> outputs) {
        this(signatures, tags, inputs, outputs, false, Naming.SIGNATURE);
    }

    /** For passes that place or compile ops. A conversion has no use for them. */
    public ImportOptions withInternals() {
        return new ImportOptions(signatures, tags, inputs, outputs, true, naming);
    }

    public ImportOptions withNaming(Naming other) {
        return new ImportOptions(signatures, tags, inputs, outputs, keepsInternals, other);
    }
}
