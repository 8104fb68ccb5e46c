package dev.tenon;

import dev.tenon.ir.Texts;
import java.util.List;

/** One way to call a model. */
public final class SignatureInfo {
    private final String key;
    private final List<TensorInfo> inputs;
    private final List<TensorInfo> outputs;

    SignatureInfo(String key, List<TensorInfo> inputs, List<TensorInfo> outputs) {
        this.key = key;
        this.inputs = List.copyOf(inputs);
        this.outputs = List.copyOf(outputs);
    }

    /** Returns the name by which it is called, such as {@code serving_default}. */
    public String key() {
        return key;
    }

    /** Returns what it takes. */
    public List<TensorInfo> inputs() {
        return inputs;
    }

    /** Returns what it gives. */
    public List<TensorInfo> outputs() {
        return outputs;
    }

    /** Returns a line for people to read, safe to print to a terminal. */
    @Override
    public String toString() {
        return Texts.printable(key) + "(" + Texts.join(inputs) + ") -> (" + Texts.join(outputs) + ")";
    }
}
