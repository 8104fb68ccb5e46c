package dev.tenon;

import dev.tenon.runtime.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.SequencedMap;

/**
 * The working memory and the state with which one thread at a time runs a {@link CompiledModel}. The model's variables
 * keep their values from call to call, and all signatures see the same ones; a new session starts afresh.
 */
public final class ModelSession {
    private final CompiledModel model;
    private final Session session;
    private final Map<String, SignatureRunner> runners = new HashMap<>();

    ModelSession(CompiledModel model, Session session) {
        this.model = model;
        this.session = session;
    }

    /** Calls {@code serving_default}, or the only signature, as {@link #run(String, Map)} does. */
    public SequencedMap<String, NdArray> run(Map<String, NdArray> inputs) {
        return run(model.defaultKey(), inputs);
    }

    /**
     * Calls a signature and returns its outputs by name. See {@link SignatureRunner#setInputs} for what the inputs may
     * be.
     *
     * @throws TenonException if there is no such signature, or the model cannot be run on these inputs
     */
    public SequencedMap<String, NdArray> run(String signature, Map<String, NdArray> inputs) {
        SignatureRunner runner = runner(signature);
        runner.setInputs(inputs);
        runner.run();
        return runner.outputs();
    }

    /**
     * Returns the runner of {@code serving_default}, or of the only signature.
     *
     * @throws TenonException if there is neither
     */
    public SignatureRunner runner() {
        return runner(model.defaultKey());
    }

    /**
     * Returns this session's one runner of a signature.
     *
     * @throws TenonException if there is no such signature
     */
    public SignatureRunner runner(String signature) {
        try {
            return runners.computeIfAbsent(
                    signature, key -> new SignatureRunner(model.signature(key), model.argumentsOf(key), session));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }
}
