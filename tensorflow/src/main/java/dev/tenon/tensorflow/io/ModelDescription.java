package dev.tenon.tensorflow.io;

import dev.tenon.ir.TensorType;
import java.util.List;
import java.util.SortedMap;

/**
 * What a model holds, as far as can be said without importing it.
 *
 * @param tagSets the sorted tags of each graph in a SavedModel
 * @param tags those of the graph that the rest describes
 * @param likelyInputs empty if there are signatures, as is {@code likelyOutputs}
 * @param opCounts the nodes that the signatures reach, or all if there are no signatures; a function counts once
 * @param weightBytes the size of the constants and variables among those nodes
 */
public record ModelDescription(
        Format format,
        List<List<String>> tagSets,
        List<String> tags,
        List<SignatureInfo> signatures,
        List<TensorInfo> likelyInputs,
        List<TensorInfo> likelyOutputs,
        SortedMap<String, Integer> opCounts,
        long weightBytes) {
    /** How a model is stored. */
    public enum Format {
        SAVED_MODEL,
        GRAPH_DEF
    }

    /** A signature, with its tensors in natural order of name. */
    public record SignatureInfo(String key, List<TensorInfo> inputs, List<TensorInfo> outputs) {}

    /** A tensor, under the name by which options refer to it. */
    public record TensorInfo(String name, TensorType type) {}
}
