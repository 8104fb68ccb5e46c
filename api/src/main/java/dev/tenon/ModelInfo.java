package dev.tenon;

import dev.tenon.tensorflow.io.ModelDescription;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;

/** What a model holds, as {@link Model#inspect} finds it. */
public final class ModelInfo {
    private final ModelDescription description;

    ModelInfo(ModelDescription description) {
        this.description = description;
    }

    /** Returns how the model is stored: {@code saved-model} or {@code graph-def}. Later versions may add formats. */
    public String format() {
        return switch (description.format()) {
            case SAVED_MODEL -> "saved-model";
            case GRAPH_DEF -> "graph-def";
        };
    }

    /** Returns the tags of each graph in a SavedModel. */
    public List<List<String>> tagSets() {
        return description.tagSets().stream().map(List::copyOf).toList();
    }

    /** Returns the tags of the graph that the other methods describe. */
    public List<String> tags() {
        return List.copyOf(description.tags());
    }

    /** Returns the ways to call the model. A frozen graph has none. */
    public List<SignatureInfo> signatures() {
        return description.signatures().stream()
                .map(each -> new SignatureInfo(each.key(), tensors(each.inputs()), tensors(each.outputs())))
                .toList();
    }

    /** Returns the placeholders of a graph that has no signatures. */
    public List<TensorInfo> likelyInputs() {
        return tensors(description.likelyInputs());
    }

    /** Returns what a graph that has no signatures computes and does not use itself. */
    public List<TensorInfo> likelyOutputs() {
        return tensors(description.likelyOutputs());
    }

    /**
     * Returns how many ops of each kind the signatures reach, or the whole graph has if there are none, by names such
     * as {@code Conv2D}. A function counts once, however often it is called.
     */
    public SortedMap<String, Integer> operatorCounts() {
        return Collections.unmodifiableSortedMap(description.opCounts());
    }

    /** Returns the size in bytes of the constants and variables among {@linkplain #operatorCounts those ops}. */
    public long weightBytes() {
        return description.weightBytes();
    }

    private static List<TensorInfo> tensors(List<ModelDescription.TensorInfo> tensors) {
        return tensors.stream()
                .map(each -> new TensorInfo(each.name(), each.type()))
                .toList();
    }
}
