package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Progress;
import dev.tenon.lowering.Escape;
import dev.tenon.lowering.quant.QuantPasses;
import dev.tenon.runtime.Program;
import dev.tenon.tensorflow.ops.TfControl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;

/** A model that {@link Tenon#load} opened. It can be converted any number of times. */
public final class Model {
    private final List<Path> paths;
    private final Source source;
    private final Duration readTime;

    /** A module as it is to be written, and how it was quantized. */
    record Finished(Source.Lowered lowered, Optional<Quantizing> quantizing) {}

    Model(List<Path> paths, Source source, Duration readTime) {
        this.paths = paths;
        this.source = source;
        this.readTime = readTime;
    }

    /**
     * Describes the model without converting it.
     *
     * @param tags those of the graph to describe, in a SavedModel that holds several; none for the default graph
     * @throws TenonException if the model is corrupt, or has no graph with these tags
     */
    public ModelInfo inspect(String... tags) {
        Set<String> chosen = Set.copyOf(List.of(tags));
        try (var _ = Progress.of("inspecting")) {
            return source.inspect(chosen);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Converts the model with the {@linkplain ConvertOptions#defaults default options}.
     *
     * @throws TenonException if the model is refused
     */
    public ConvertedModel convert() {
        return convert(ConvertOptions.defaults());
    }

    /**
     * Converts the model. The same model and options always give the same bytes.
     *
     * @throws TenonException if the model is refused, or lacks a signature or tensor that the options name
     */
    public ConvertedModel convert(ConvertOptions options) {
        PassContext context = new PassContext(options.disabledRules(), false);
        try (var _ = Progress.of("converting")) {
            options.checkFormat();
            if (source.isLowered() && (options.isForTensorFlow() || options.isForStableHlo())) {
                throw new TenonException(
                        "invalid-option",
                        "a TFLite model cannot be converted to "
                                + (options.isForTensorFlow() ? "TensorFlow" : "StableHLO"),
                        "",
                        "convert the model that it was made from");
            }
            if (options.isForTensorFlow())
                return new ConvertedModel(
                        paths, source, TensorFlowOutput.of(source, options, context), options, readTime, context);
            if (options.isForStableHlo())
                return new ConvertedModel(paths, source, toStableHlo(options, context), options, readTime, context);
            return new ConvertedModel(paths, source, finished(options, context), options, readTime, context);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Converts the model and {@linkplain ConvertedModel#write(Path) writes} it. A file that cannot be written is found
     * before the work rather than after it.
     *
     * @throws TenonException if the model is refused or the file cannot be written
     */
    public ConvertedModel convertTo(Path file, ConvertOptions options) {
        if (options.format() == OutputFormat.SAVED_MODEL) {
            OutputFolder.at(file, paths);
            ConvertedModel converted = convert(options);
            converted.write(file);
            return converted;
        }
        OutputFile output = OutputFile.at(file, paths.toArray(Path[]::new));
        ConvertedModel converted = convert(options);
        converted.write(output);
        return converted;
    }

    /**
     * Checks on seeded inputs that a .tflite file, StableHLO or a SavedModel computes what this model does. This model
     * is evaluated as it was read, by plain loops; a .tflite file runs on Tenon's runtime.
     *
     * @throws TenonException if either cannot be run, or their inputs and outputs do not correspond. Wrong values are
     *     no exception, but a result that has not {@linkplain Verification#passed passed}.
     */
    public Verification verify(Path converted) {
        return verify(converted, ConvertOptions.defaults(), VerifyOptions.defaults());
    }

    /**
     * As {@link #verify(Path)}, for the part of this model that {@code selection} chooses by its signatures, tags, inputs
     * and outputs. If it names no signature, all those of the file are checked.
     */
    public Verification verify(Path converted, ConvertOptions selection, VerifyOptions options) {
        try (var _ = Progress.of("verifying")) {
            ConvertedFile file = ConvertedFile.read(converted, source);
            return Verifier.verify(source, file.matching(source, selection), file.module(), options);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Prepares the model to be run on the JVM, with the {@linkplain ConvertOptions#defaults default options}.
     *
     * @throws TenonException if the model is refused
     */
    public CompiledModel compile() {
        return compile(ConvertOptions.defaults());
    }

    /**
     * Prepares the model to be run on the JVM. What runs is what {@link #convert(ConvertOptions)} would write, so the
     * options choose the signatures, inputs and outputs. Only a {@code tf.BatchFunction} differs: it joins the calls of
     * all sessions, unless the options quantize the model or name another target than the CPU. Of a .tflite file, all
     * signatures are prepared unless some are named.
     *
     * @throws TenonException if the model is refused, or has a custom operator or another that Tenon cannot run
     */
    public CompiledModel compile(ConvertOptions options) {
        PassContext context = new PassContext(options.disabledRules(), false);
        try (var _ = Progress.of("compiling")) {
            IrModule module = lowerToRun(options, context);
            source.keepChosen(module, options);
            return new CompiledModel(Program.compile(module, context), module);
        } catch (Diagnostic refusal) {
            throw TenonException.of(Escape.withoutAdvice(refusal));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Calls a signature of the model as it was read, by plain loops. That is slow, but takes what no .tflite file can
     * compute, and makes the checks that the model has. Arrays are matched as by {@link SignatureRunner#setInputs}.
     *
     * @param selection chooses one signature, and its inputs and outputs
     * @throws TenonException if the model cannot be run on these inputs; with the code {@code mismatch} if one of a
     *     StableHLO module's {@code check} calls fails
     */
    public SequencedMap<String, NdArray> evaluate(ConvertOptions selection, Map<String, NdArray> inputs) {
        try (var _ = Progress.of("running", "op", 0)) {
            IrModule module = source.imported(selection, new PassContext(Set.of(), false));
            Func function = chosenIn(module, selection.importOptions().signatures());
            List<Tensor> arguments = Feeds.match(Feeds.inputsOf(function), inputs);
            List<Tensor> results =
                    source.reference(module, Long.MAX_VALUE).get().run(function, arguments, Evaluation.UNOBSERVED);
            List<String> names = Signature.of(function).outputs();
            SequencedMap<String, NdArray> outputs = new LinkedHashMap<>();
            for (int i = 0; i < names.size(); i++) outputs.put(names.get(i), NdArray.of(results.get(i)));
            return Collections.unmodifiableSequencedMap(outputs);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /** Returns whether this is StableHLO with {@code check} calls, which only {@link #evaluate} makes. */
    public boolean checksItself() {
        return source.checksItself();
    }

    private static Func chosenIn(IrModule module, List<String> keys) {
        List<Func> signatures =
                module.entryPoints().stream().filter(Signature::isOn).toList();
        List<String> wanted = keys.isEmpty() ? List.of(CompiledModel.DEFAULT_SIGNATURE) : keys;
        for (Func function : signatures)
            if (signatures.size() == 1
                    || wanted.equals(List.of(Signature.of(function).key()))) return function;
        throw new TenonException("invalid-option", "only one signature can be run at a time", "", "choose one");
    }

    Source source() {
        return source;
    }

    /** The module of {@code tfl} ops that {@link #convert} would write. */
    IrModule lower(ConvertOptions options, PassContext context) {
        return finished(options, context).lowered().module();
    }

    private IrModule lowerToRun(ConvertOptions options, PassContext context) {
        try {
            return lower(options.keepingBatching(), context);
        } catch (Diagnostic refusal) {
            ModelInfo info = source.inspect(options.importOptions().tags());
            if (!info.operatorCounts().containsKey(TfControl.BATCH_FUNCTION.shortName())) throw refusal;
            // Some ops lower only at a known batch size, which they have once they are inlined.
            return lower(options, context);
        }
    }

    private IrModule toStableHlo(ConvertOptions options, PassContext context) {
        IrModule module = source.toStableHlo(options, context);
        QuantPasses.forXla(options.quantization()
                        .map(Quantizing::weightsOfStableHlo)
                        .orElse(QuantPasses.Weights.FLOAT))
                .run(module, context);
        return module;
    }

    private Finished finished(ConvertOptions options, PassContext context) {
        options.quantization().ifPresent(how -> Quantizing.check(how, options.device()));
        Source.Lowered lowered = source.lower(options, context);
        return new Finished(lowered, options.quantization().map(how -> Quantizing.run(lowered, how, context)));
    }
}
