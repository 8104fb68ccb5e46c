package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Shape;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.support.Spelling;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.Escape;
import dev.tenon.lowering.HloToTf;
import dev.tenon.lowering.TfToTflite;
import dev.tenon.quantize.Quantizer;
import dev.tenon.stablehlo.bytecode.Version;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.InputTensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * How to convert a model. Each {@code with} method returns a changed copy.
 *
 * {@snippet :
 * ConvertOptions options = ConvertOptions.defaults().withInput("image", 1, 224, 224, 3).withOutput("logits");
 * }
 */
public final class ConvertOptions {
    private static final ConvertOptions DEFAULTS = new ConvertOptions(new Settings());

    /** Changed only before the options that hold it exist, so the final field publishes it safely. */
    private static final class Settings {
        final Set<String> signatures = new LinkedHashSet<>();
        final Set<String> tags = new LinkedHashSet<>();
        final Map<String, InputTensor> inputs = new LinkedHashMap<>();
        final Set<String> outputs = new LinkedHashSet<>();
        final Set<String> disabledRules = new LinkedHashSet<>();
        final Set<Path> decompositions = new LinkedHashSet<>();
        final Set<Escape> escapes = EnumSet.noneOf(Escape.class);
        OutputFormat format = OutputFormat.TFLITE;
        Target target = Target.CPU;
        boolean keepsBatching;
        TensorNames tensorNames = TensorNames.SIGNATURE;
        Optional<Version> stableHloVersion = Optional.empty();
        Optional<VerifyOptions> verification = Optional.empty();
        Optional<QuantizeOptions> quantization = Optional.empty();

        Settings copy() {
            Settings copy = new Settings();
            copy.signatures.addAll(signatures);
            copy.tags.addAll(tags);
            copy.inputs.putAll(inputs);
            copy.outputs.addAll(outputs);
            copy.disabledRules.addAll(disabledRules);
            copy.decompositions.addAll(decompositions);
            copy.escapes.addAll(escapes);
            copy.format = format;
            copy.verification = verification;
            copy.target = target;
            copy.keepsBatching = keepsBatching;
            copy.tensorNames = tensorNames;
            copy.stableHloVersion = stableHloVersion;
            copy.quantization = quantization;
            return copy;
        }
    }

    private final Settings settings;

    private ConvertOptions(Settings settings) {
        this.settings = settings;
    }

    /** Returns the options that convert a SavedModel's default signature, or a graph's likely outputs, to .tflite. */
    public static ConvertOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Adds a signature to convert. Without any, it is {@code serving_default}, or the model's only one. A SavedModel that
     * is written as one keeps them all.
     */
    public ConvertOptions withSignature(String key) {
        Settings next = settings.copy();
        next.signatures.add(Objects.requireNonNull(key));
        return new ConvertOptions(next);
    }

    /** Chooses a SavedModel's graph by its tags. Without any, it is the one tagged {@code serve}, or the only one. */
    public ConvertOptions withTags(String... tags) {
        Settings next = settings.copy();
        next.tags.clear();
        next.tags.addAll(List.of(tags));
        return new ConvertOptions(next);
    }

    /**
     * Adds an input and keeps its shape. The name is that of a signature's input, or of a graph's tensor ({@code node}
     * or {@code node:1}), where the graph is then cut.
     *
     * @throws TenonException with the code {@code invalid-option} if the input was added before
     */
    public ConvertOptions withInput(String name) {
        return withInput(new InputTensor(name, null));
    }

    /**
     * Adds an input as {@link #withInput(String)} does, and gives it a shape. A size of -1 stays unknown, and an empty
     * array is a scalar's shape.
     *
     * @throws TenonException with the code {@code invalid-option} if the input was added before, or a size is below -1
     */
    public ConvertOptions withInput(String name, long... shape) {
        for (long size : shape) {
            if (size < Shape.UNKNOWN) {
                throw invalid("input " + Texts.quote(name) + " has a size of " + size, "use -1 for an unknown size");
            }
        }
        return withInput(new InputTensor(name, Shape.of(shape)));
    }

    private ConvertOptions withInput(InputTensor input) {
        String name = Objects.requireNonNull(input.name());
        Settings next = settings.copy();
        if (next.inputs.put(name, input) != null) {
            throw invalid("input " + Texts.quote(name) + " is given twice", "name each input once");
        }
        return new ConvertOptions(next);
    }

    /** Adds an output: one of a signature's, or a graph's tensor ({@code node} or {@code node:1}). */
    public ConvertOptions withOutput(String name) {
        Settings next = settings.copy();
        next.outputs.add(Objects.requireNonNull(name));
        return new ConvertOptions(next);
    }

    /** Chooses how a SavedModel's inputs and outputs are named and ordered. The default is {@link TensorNames#SIGNATURE}. */
    public ConvertOptions withTensorNames(TensorNames names) {
        Settings next = settings.copy();
        next.tensorNames = Objects.requireNonNull(names);
        return new ConvertOptions(next);
    }

    /** Chooses what is written. The default is {@link OutputFormat#TFLITE}. */
    public ConvertOptions withFormat(OutputFormat format) {
        Settings next = settings.copy();
        next.format = Objects.requireNonNull(format);
        return new ConvertOptions(next);
    }

    /**
     * Chooses the version, such as {@code 1.9.0}, of {@link OutputFormat#STABLEHLO_BYTECODE}. A consumer reads those up
     * to its own. The default is 1.4.0.
     *
     * @throws TenonException with the code {@code invalid-option} if Tenon does not write that version
     */
    public ConvertOptions withStableHloVersion(String version) {
        Settings next = settings.copy();
        try {
            next.stableHloVersion = Optional.of(Version.parse(version));
        } catch (Diagnostic e) {
            throw TenonException.of(e);
        }
        return new ConvertOptions(next);
    }

    /**
     * Switches a rewrite rule or a quantization technique off, to find or to avoid a faulty one. Their names may change between versions.
     *
     * @throws TenonException with the code {@code invalid-option} if there is no such rule
     */
    public ConvertOptions withDisabledRule(String name) {
        List<String> rules = new ArrayList<>(TfToTflite.ruleNames());
        rules.addAll(Quantizer.techniques());
        if (!rules.contains(name)) for (Rule rule : HloToTf.rulesBothWays()) rules.add(rule.name());
        if (!rules.contains(name)) {
            String nearest = Texts.quoteSome(Spelling.nearest(name, rules));
            throw invalid("there is no rule named " + Texts.quote(name), "the nearest names are " + nearest);
        }
        Settings next = settings.copy();
        next.disabledRules.add(name);
        return new ConvertOptions(next);
    }

    /** Chooses what the file is to run on. The default is {@link Target#CPU}. */
    public ConvertOptions withTarget(Target target) {
        Settings next = settings.copy();
        next.target = Objects.requireNonNull(target);
        return new ConvertOptions(next);
    }

    /** Keeps TensorFlow ops that have no builtin as Flex ops, for an app that includes the Flex delegate. */
    public ConvertOptions withSelectTfOps() {
        return with(Escape.FLEX);
    }

    /** Keeps ops that have no builtin as custom operators, for an app that registers kernels for them. */
    public ConvertOptions withCustomOps() {
        return with(Escape.CUSTOM);
    }

    /**
     * Adds a file of MLIR text that defines TensorFlow ops, such as custom ones, in terms of others. Each op that it
     * defines is replaced when the model is read. The file is read then too.
     */
    public ConvertOptions withDecompositions(Path file) {
        Settings next = settings.copy();
        next.decompositions.add(Objects.requireNonNull(file));
        return new ConvertOptions(next);
    }

    List<Path> decompositions() {
        return List.copyOf(settings.decompositions);
    }

    /** For a source that has no custom TensorFlow ops. */
    void refuseDecompositions(String format) {
        if (!settings.decompositions.isEmpty())
            throw invalid("--decompositions defines TensorFlow ops, and the model is " + format, "leave it out");
    }

    private ConvertOptions with(Escape escape) {
        Settings next = settings.copy();
        next.escapes.add(escape);
        return new ConvertOptions(next);
    }

    Set<Escape> escapes() {
        return EnumSet.copyOf(settings.escapes);
    }

    /** Keeps {@code tf.BatchFunction} for the runtime, unless the model is to run as some file would have it. */
    ConvertOptions keepingBatching() {
        Settings next = settings.copy();
        next.keepsBatching = next.target == Target.CPU && next.escapes.isEmpty() && next.quantization.isEmpty();
        return new ConvertOptions(next);
    }

    Pipeline lowering() {
        if (settings.keepsBatching) return TfToTflite.batchingPipeline();
        boolean forIntegers = quantization()
                .filter(how -> how.settings().recipe().hasIntegerMode())
                .isPresent();
        return TfToTflite.pipeline(device(), escapes(), forIntegers);
    }

    Device device() {
        return Device.valueOf(settings.target.name());
    }

    /**
     * Has the conversion {@linkplain Model#verify(java.nio.file.Path) verify} its result, and fail with the code {@code
     * mismatch} rather than give a wrong one.
     */
    public ConvertOptions withVerification(VerifyOptions how) {
        Settings next = settings.copy();
        next.verification = Optional.of(how);
        return new ConvertOptions(next);
    }

    /** Has the conversion quantize the model. */
    public ConvertOptions withQuantization(QuantizeOptions how) {
        Settings next = settings.copy();
        next.quantization = Optional.of(how);
        return new ConvertOptions(next);
    }

    Optional<QuantizeOptions> quantization() {
        return settings.quantization;
    }

    Optional<VerifyOptions> verification() {
        return settings.verification;
    }

    ImportOptions importOptions() {
        ImportOptions options = new ImportOptions(
                List.copyOf(settings.signatures),
                settings.tags,
                List.copyOf(settings.inputs.values()),
                List.copyOf(settings.outputs));
        options = options.withNaming(ImportOptions.Naming.valueOf(settings.tensorNames.name()));
        return isForTensorFlow() ? options.withInternals() : options;
    }

    Set<String> disabledRules() {
        return Set.copyOf(settings.disabledRules);
    }

    OutputFormat format() {
        return settings.format;
    }

    boolean isForStableHlo() {
        return settings.format == OutputFormat.STABLEHLO || settings.format == OutputFormat.STABLEHLO_BYTECODE;
    }

    boolean isForTensorFlow() {
        return settings.format == OutputFormat.SAVED_MODEL || settings.format == OutputFormat.GRAPH_DEF;
    }

    Optional<Version> stableHloVersion() {
        return settings.stableHloVersion;
    }

    /** Refuses the options that mean nothing for the format. */
    void checkFormat() {
        if (settings.stableHloVersion.isPresent() && settings.format != OutputFormat.STABLEHLO_BYTECODE)
            throw invalid(
                    "only StableHLO bytecode has a version", "write a .mlirbc file, or leave out --stablehlo-version");
        if (isForTensorFlow()) checkForTensorFlow();
        if (!isForStableHlo()) return;
        if (settings.target != Target.CPU) throw invalid("--target does not go with StableHLO", "leave it out");
        if (!settings.escapes.isEmpty())
            throw invalid("StableHLO has no Flex or custom ops", "leave out --select-tf-ops and --allow-custom-ops");
        settings.quantization.ifPresent(Quantizing::weightsOfStableHlo);
    }

    private void checkForTensorFlow() {
        if (settings.target != Target.CPU)
            throw invalid("--target steers TFLite operators, and TensorFlow places its own", "leave it out");
        if (!settings.escapes.isEmpty())
            throw invalid(
                    "a model for TensorFlow keeps all of its ops as they are",
                    "leave out --select-tf-ops and --allow-custom-ops");
        if (settings.quantization.isPresent())
            throw invalid(
                    "a model for TensorFlow cannot be quantized", "leave out --quantize, or write a .tflite file");
    }

    private static TenonException invalid(String what, String fix) {
        return new TenonException("invalid-option", what, "", fix);
    }
}
