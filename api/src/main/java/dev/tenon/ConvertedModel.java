package dev.tenon;

import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.target.CArray;
import dev.tenon.lite.target.Device;
import dev.tenon.lite.target.MicroReport;
import dev.tenon.stablehlo.HloFiles;
import dev.tenon.stablehlo.text.HloText;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.function.Function;

/** The result of a conversion, ready to be written. */
public final class ConvertedModel {
    private final List<Path> source;
    private final Function<String, Content> contentByName;
    private volatile Content content;
    private final List<String> misfits;
    private final Optional<Verification> verification;
    private final Optional<QuantizationReport> quantization;
    private final Optional<String> microSetup;
    private final List<SignatureInfo> signatures;
    private final SortedMap<String, Integer> operatorCounts;
    private final List<String> warnings;
    private final SequencedMap<String, Duration> timings = new LinkedHashMap<>();
    private final Optional<Trace> trace;

    /** What a report draws. */
    record Trace(Source.Lowered lowered, Device device, Map<String, Integer> firings) {}

    ConvertedModel(
            List<Path> source,
            Source origin,
            Model.Finished finished,
            ConvertOptions options,
            Duration readTime,
            PassContext context) {
        this.source = source;
        Source.Lowered lowered = finished.lowered();
        IrModule module = lowered.module();
        trace = Optional.of(new Trace(lowered, options.device(), context.firings()));
        signatures = signaturesOf(module);
        long start = System.nanoTime();
        TfliteWriter writer = TfliteWriter.of(module, lowered.origin());
        operatorCounts = writer.operatorCounts();
        quantization = finished.quantizing().map(done -> new QuantizationReport(done, writer.size(), source));
        contentByName = name -> switch (options.format()) {
            case TFLITE -> Content.of(writer);
            case MLIR -> TextContent.mlir(module);
            case C_ARRAY -> new TextContent(channel -> CArray.write(writer, name, channel));
            case STABLEHLO, STABLEHLO_BYTECODE, SAVED_MODEL, GRAPH_DEF ->
                throw new IllegalStateException("the module is of tfl ops");
        };
        content = contentByName.apply("model");
        misfits =
                options.device().misfits(module).stream().map(Texts::printable).toList();
        microSetup = options.device() == Device.MICRO
                ? Optional.of(MicroReport.of(module).toString())
                : Optional.empty();
        context.timed("lay-out", start);
        verification = options.verification().isEmpty()
                ? Optional.empty()
                : Optional.of(verified(origin, options, finished.quantizing(), writer, context));
        warnings = context.warnings().stream().map(Texts::printable).toList();
        addTimings(readTime, context);
    }

    /** For a module of StableHLO. */
    ConvertedModel(
            List<Path> source,
            Source origin,
            IrModule module,
            ConvertOptions options,
            Duration readTime,
            PassContext context) {
        this.source = source;
        signatures = signaturesOf(module);
        long start = System.nanoTime();
        trace = Optional.of(new Trace(new Source.Lowered(module, null), Device.CPU, context.firings()));
        operatorCounts = HloSource.operatorCounts(module);
        Content laidOut = options.format() == OutputFormat.STABLEHLO
                ? TextContent.of(out -> HloText.print(module, out))
                : Content.of(
                        HloFiles.toBytecode(module, options.stableHloVersion().orElse(null), context));
        contentByName = _ -> laidOut;
        content = laidOut;
        quantization = Optional.empty();
        misfits = List.of();
        microSetup = Optional.empty();
        context.timed("lay-out", start);
        start = System.nanoTime();
        verification = options.verification()
                .map(how -> Verifier.verify(origin, options, module, how).orThrow());
        if (verification.isPresent()) context.timed("verify", start);
        warnings = context.warnings().stream().map(Texts::printable).toList();
        addTimings(readTime, context);
    }

    /** For a SavedModel or a GraphDef. */
    ConvertedModel(
            List<Path> source,
            Source origin,
            TensorFlowOutput output,
            ConvertOptions options,
            Duration readTime,
            PassContext context) {
        this.source = source;
        trace = Optional.empty();
        signatures = output.signatures();
        operatorCounts = output.operatorCounts();
        contentByName = _ -> output;
        content = output;
        quantization = Optional.empty();
        misfits = List.of();
        microSetup = Optional.empty();
        long start = System.nanoTime();
        verification =
                options.verification().map(how -> output.verify(origin, how).orThrow());
        if (verification.isPresent()) context.timed("verify", start);
        warnings = context.warnings().stream().map(Texts::printable).toList();
        addTimings(readTime, context);
    }

    Optional<Trace> trace() {
        return trace;
    }

    private void addTimings(Duration readTime, PassContext context) {
        timings.put("read", readTime);
        for (PassContext.Timing timing : context.timings()) {
            timings.put(timing.step(), timing.time().plus(timings.getOrDefault(timing.step(), Duration.ZERO)));
        }
    }

    /**
     * Writes the model to a temporary file beside this one, then renames it into place. Whatever goes wrong, an
     * existing file stays whole. The same holds for the folder of a {@link OutputFormat#SAVED_MODEL}, which replaces only
     * an empty folder or another SavedModel.
     *
     * @throws TenonException with the code {@code cannot-write} if that fails, or the file is part of the source model
     */
    public void write(Path file) {
        if (!(content instanceof TensorFlowOutput output && output.isFolder())) {
            write(OutputFile.at(file, source.toArray(Path[]::new)));
            return;
        }
        try (var _ = Progress.of("writing", Progress.BYTES, output.size())) {
            OutputFolder.at(file, source).write(output::fill);
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    void write(OutputFile output) {
        try {
            content = contentByName.apply(output.name());
            // Text would have to be printed twice to know its length.
            try (var _ = Progress.of("writing", Progress.BYTES, content instanceof TextContent ? 0 : content.size())) {
                output.write(content);
            }
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /**
     * Writes the model to a stream, and leaves the stream open.
     *
     * @throws IOException if the stream fails
     * @throws TenonException with the code {@code invalid-option} for a {@link OutputFormat#SAVED_MODEL}
     */
    public void write(OutputStream stream) throws IOException {
        try {
            content.writeTo(Channels.newChannel(stream));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    /** Returns the length in bytes of the file, or of all files of a SavedModel. */
    public long size() {
        return content.size();
    }

    /** Returns the ways to call the model. Their inputs and outputs are in the file's order. */
    public List<SignatureInfo> signatures() {
        return signatures;
    }

    /** Returns how many operators of each kind the file has, by names such as {@code conv_2d}. */
    public SortedMap<String, Integer> operatorCounts() {
        return Collections.unmodifiableSortedMap(operatorCounts);
    }

    /** Returns what the user should know of a result that is still right, as sentences that are safe to print. */
    public List<String> warnings() {
        return warnings;
    }

    /** Returns the operators that the {@link Target} does not run, as one line for each kind and reason. */
    public List<String> misfits() {
        return misfits;
    }

    /** Returns, for {@link Target#MICRO}, the C++ that registers the model's operators and sizes its arena. */
    public Optional<String> microSetup() {
        return microSetup;
    }

    /** Returns the errors that were measured, if the options {@linkplain ConvertOptions#withVerification asked} for that. */
    public Optional<Verification> verification() {
        return verification;
    }

    /** Returns what quantizing did, if the options {@linkplain ConvertOptions#withQuantization asked} for it. */
    public Optional<QuantizationReport> quantization() {
        return quantization;
    }

    /** Returns how long each step before writing took, in order. The steps may change between versions. */
    public SequencedMap<String, Duration> timings() {
        return Collections.unmodifiableSequencedMap(timings);
    }

    private static Verification verified(
            Source origin,
            ConvertOptions options,
            Optional<Quantizing> quantizing,
            TfliteWriter writer,
            PassContext context) {
        long start = System.nanoTime();
        VerifyOptions how = options.verification().orElseThrow();
        if (quantizing.isPresent())
            how = how.withSamples(quantizing.get().outcome().samples());
        Verification result = Verifier.verify(origin, options, writer, how);
        context.timed("verify", start);
        return quantizing.isEmpty()
                ? result.orThrow()
                : result.orThrow(
                        "keep more precision with --keep-float, --min-snr or another mode, or raise --tolerance");
    }

    private static List<SignatureInfo> signaturesOf(IrModule module) {
        List<SignatureInfo> signatures = new ArrayList<>();
        for (Func function : module.entryPoints()) {
            if (!Signature.isOn(function)) continue;
            Signature names = Signature.of(function);
            signatures.add(new SignatureInfo(
                    names.key(),
                    tensors(names.inputs(), function.arguments()),
                    tensors(names.outputs(), function.results())));
        }
        return List.copyOf(signatures);
    }

    private static List<TensorInfo> tensors(List<String> names, List<Value> values) {
        List<TensorInfo> tensors = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            tensors.add(new TensorInfo(names.get(i), (TensorType) values.get(i).type()));
        }
        return tensors;
    }
}
