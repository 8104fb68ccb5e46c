package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.runtime.Program;
import dev.tenon.tensorflow.ops.TfQuantized;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.ops.VariableUpdate;
import dev.tenon.tensorflow.reference.TfInterpreter;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs a source by the reference loops and a file on the runtime, and compares them. */
final class Verifier {
    private static final double FLOAT_TOLERANCE = 1e-4;
    private static final double HALF_TOLERANCE = 1e-2;
    private static final double QUANTIZED_TOLERANCE = 1e-1;

    /** Made-up inputs may send a loop on for ever. */
    private static final long MOST_SEEDED_ITERATIONS = 100_000;

    /** A loop of the file counts as endless when it is this many times as long as any of the source's. */
    private static final long LOOP_MARGIN = 10;
    /** How many inputs that give empty or infinite outputs are tried before the first of them must do. */
    private static final int MOST_DULL_TRIALS = 4;

    private final IrModule file;
    private final ConvertOptions selection;
    private final VerifyOptions options;
    private final LongFunction<Supplier<Evaluation>> referenceWithin;
    private final Supplier<Evaluation> newReference;
    private final List<SignaturePair> pairs;
    private final double tolerance;
    private final boolean keepsState;
    private final List<Trial> trials = new ArrayList<>();
    private Evaluation reference;

    /** One call, with what the source gave. */
    record Trial(SignaturePair pair, List<Tensor> inputs, List<Tensor> expected) {
        List<Tensor> runSource(Evaluation evaluation, BiConsumer<Value, Tensor> observer) {
            return pair.runSource(evaluation, inputs, observer);
        }

        List<Tensor> runFile(Evaluation evaluation, BiConsumer<Value, Tensor> observer) {
            return evaluation.run(pair.file(), inputs, observer);
        }
    }

    private Verifier(Source origin, ConvertOptions selection, IrModule file, VerifyOptions options) {
        this.selection = selection;
        IrModule source = origin.imported(selection, new PassContext(Set.of(), false));
        this.file = file;
        this.options = options;
        pairs = SignaturePair.of(source, file, selection.importOptions().signatures());
        List<Operation> ops =
                Stream.concat(source.walk().stream(), file.walk().stream()).toList();
        tolerance = options.tolerance.orElse(
                ops.stream().mapToDouble(Verifier::toleranceFor).max().orElse(FLOAT_TOLERANCE));
        keepsState = ops.stream().anyMatch(Verifier::writesState);
        for (Operation op : source.walk()) if (origin.isRandom(op)) throw TfInterpreter.drawsRandomly(op);
        referenceWithin = mostIterations -> origin.reference(source, mostIterations);
        newReference = referenceWithin.apply(options.inputs.isEmpty() ? MOST_SEEDED_ITERATIONS : Long.MAX_VALUE);
        reference = newReference.get();
    }

    /** Reads back what the writer writes. That goes through a file, since it need not fit the heap. */
    static Verification verify(Source source, ConvertOptions selection, TfliteWriter writer, VerifyOptions options) {
        Path file = Path.of(System.getProperty("java.io.tmpdir"));
        IrModule written;
        try {
            file = Files.createTempFile("tenon-", ".tflite");
            try (FileChannel channel = FileChannel.open(
                    file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
                writer.writeTo(channel);
                written = TfliteReader.read(
                        channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), Arena.ofAuto()));
            }
        } catch (IOException e) {
            throw cannotCopy(file, e);
        }
        return verify(source, selection, written, options);
    }

    static Diagnostic cannotCopy(Path file, IOException e) {
        return new Diagnostic(
                "cannot-write",
                "cannot write a copy to verify at " + Texts.quote(file.toString()),
                String.valueOf(e.getMessage()),
                "check the free space there, or set java.io.tmpdir");
    }

    static Verification verify(Source source, ConvertOptions selection, IrModule file, VerifyOptions options) {
        try (var _ = Progress.of("verifying")) {
            Verifier verifier = new Verifier(source, selection, file, options);
            try (var _ = Progress.of("running the source", "op", 0)) {
                verifier.runSource();
            }
            try (var _ = Progress.of("running the converted model", "op", 0)) {
                return verifier.compare(verifier.resultsOfFile());
            }
        }
    }

    /** That is all that shows of int8 weights in StableHLO. */
    private static boolean widensWeights(Operation op) {
        return op.name().equals("stablehlo.convert")
                && op.operand(0).constant() != null
                && op.operand(0).element() == DType.I8
                && op.result().element() == DType.F32;
    }

    private static double toleranceFor(Operation op) {
        // A value that lies near a step may round either way, and the layers after it spread that.
        if (op.def().semantics() instanceof FakeQuant || op.name().startsWith("tf.QuantizeAndDequantize"))
            return QUANTIZED_TOLERANCE;
        if (TfQuantized.UNIFORM.contains(op.def()) || widensWeights(op)) return QUANTIZED_TOLERANCE;
        double tolerance = FLOAT_TOLERANCE;
        for (Value result : op.results()) {
            if (!(result.type() instanceof TensorType type)) continue;
            if (type.element() instanceof QuantizedType) return QUANTIZED_TOLERANCE;
            if (type.element() == DType.F16 || type.element() == DType.BF16) tolerance = HALF_TOLERANCE;
        }
        return tolerance;
    }

    private static boolean writesState(Operation op) {
        return op.def() instanceof VariableUpdate
                || op.is(TfState.ASSIGN_VARIABLE_OP)
                || op.is(TfState.ASSIGN)
                || op.is(TflControl.ASSIGN_VARIABLE)
                || op.is(Tfl.STATE);
    }

    /** What a call writes shows only in the next, so a model with state goes round twice. */
    private void runSource() {
        List<SignaturePair> fed = pairs.stream().filter(this::takesGivenInputs).toList();
        if (pairs.size() > 1) requireAllTaken(fed);
        for (int round = 0; round < (keepsState ? 2 : 1); round++) {
            for (SignaturePair pair : pairs) {
                trials.add(fed.contains(pair) ? givenTrial(pair) : defaultTrial(pair, options.seed + round));
            }
        }
    }

    /** An array that no signature takes is likely misnamed, and seeded values must not silently stand in for it. */
    private void requireAllTaken(List<SignaturePair> fed) {
        for (String name : options.inputs.keySet()) {
            if (fed.stream().anyMatch(pair -> givenTo(pair).containsKey(name))) continue;
            List<String> expected = pairs.stream()
                    .map(pair -> pair.key() + "(" + Texts.join(Feeds.inputsOf(pair.source())) + ")")
                    .toList();
            throw new Diagnostic(
                    "invalid-input",
                    "no signature takes the array " + Texts.quote(name),
                    "expected all the inputs of one or more of " + Texts.join(expected),
                    "name the arrays after the inputs, or choose one signature with --signature");
        }
    }

    private boolean takesGivenInputs(SignaturePair pair) {
        if (options.inputs.isEmpty()) return false;
        return pairs.size() == 1
                || options.inputs
                        .keySet()
                        .containsAll(Signature.of(pair.source()).inputs());
    }

    private Map<String, NdArray> givenTo(SignaturePair pair) {
        Map<String, NdArray> arrays = new LinkedHashMap<>(options.inputs);
        if (pairs.size() > 1)
            arrays.keySet().retainAll(Signature.of(pair.source()).inputs());
        return arrays;
    }

    private Trial trial(SignaturePair pair, List<Tensor> inputs) {
        return new Trial(pair, inputs, pair.runSource(reference, inputs, Evaluation.UNOBSERVED));
    }

    private Trial givenTrial(SignaturePair pair) {
        List<Tensor> inputs = pair.match(givenTo(pair));
        try {
            return trial(pair, inputs);
        } catch (Diagnostic e) {
            if (!isRejection(e)) throw e;
            Diagnostic.Detail cause = e.details().getFirst();
            throw new Diagnostic(
                    "run-failed",
                    "the source cannot be run on these inputs",
                    List.of(new Diagnostic.Detail(cause.where(), cause.why(), "check the inputs' sizes and values")));
        }
    }

    private Trial defaultTrial(SignaturePair pair, long seed) {
        for (Sample sample : options.samples)
            if (sample.signature().equals(pair.key())) return trial(pair, pair.asStored(sample.inputs()));
        return seededTrial(pair, seed);
    }

    private Trial seededTrial(SignaturePair pair, long seed) {
        List<Trial> dull = new ArrayList<>();
        Diagnostic refusal = null;
        for (Supplier<List<Tensor>> guess : new SeededInputs(pair.inputTypes(), file).guesses(seed)) {
            if (dull.size() == MOST_DULL_TRIALS) break;
            try {
                Trial trial = trial(pair, guess.get());
                if (trial.expected.stream().allMatch(Verifier::isTelling)) return trial;
                dull.add(trial);
            } catch (Diagnostic e) {
                if (!isRejection(e)) throw e;
                if (refusal == null) refusal = e;
            }
            if (keepsState) reference = referenceAfter(trials.size());
        }
        if (!dull.isEmpty()) return keepsState ? trial(pair, dull.getFirst().inputs) : dull.getFirst();
        Diagnostic.Detail cause = refusal == null
                ? new Diagnostic.Detail("", "they would be too large", "")
                : refusal.details().getFirst();
        throw new Diagnostic(
                "cannot-verify",
                "cannot make up inputs that signature " + Texts.quote(pair.key()) + " accepts",
                List.of(new Diagnostic.Detail(cause.where(), cause.why(), "give real ones with --inputs")));
    }

    private static boolean isTelling(Tensor output) {
        return output.size() > 0
                && (Difference.isExact(output)
                        || Arrays.stream(Difference.numbers(output)).allMatch(Double::isFinite));
    }

    private Evaluation referenceAfter(int calls) {
        Evaluation fresh = newReference.get();
        if (keepsState) for (Trial earlier : trials.subList(0, calls)) earlier.runSource(fresh, Evaluation.UNOBSERVED);
        return fresh;
    }

    private Evaluation evaluationOfFile(long mostIterations) {
        if (selection.isForStableHlo()) return Evaluation.ofStableHlo(mostIterations);
        if (selection.isForTensorFlow())
            return Source.referenceOfTf(file, mostIterations).get();
        return Evaluation.of(Program.compile(file, new PassContext(Set.of(), false)), mostIterations);
    }

    /** The source took these inputs, so a file that does not is wrong, unless its loops were cut too short. */
    private List<List<Tensor>> resultsOfFile() {
        for (long most = Math.max(MOST_SEEDED_ITERATIONS, largestTensor()); ; most *= LOOP_MARGIN) {
            Evaluation converted = evaluationOfFile(most);
            try {
                return trials.stream()
                        .map(trial -> trial.runFile(converted, Evaluation.UNOBSERVED))
                        .toList();
            } catch (Diagnostic e) {
                if (!isRejection(e)) throw e;
                if (!sourceEndsWithin(most / LOOP_MARGIN)) continue;
                Diagnostic.Detail cause = e.details().getFirst();
                throw Verification.mismatch(List.of(new Diagnostic.Detail(
                        cause.where(),
                        "it fails on inputs that the source accepts: " + cause.why(),
                        "if Tenon converted this source, report it")));
            }
        }
    }

    /** One op of the source may have become a loop over a tensor's elements. */
    private long largestTensor() {
        return trials.stream()
                .flatMap(trial -> Stream.concat(trial.inputs.stream(), trial.expected.stream()))
                .mapToLong(Tensor::size)
                .max()
                .orElse(0);
    }

    private boolean sourceEndsWithin(long iterations) {
        // No loop that has ended was this long, so the search for a limit ends too.
        if (iterations > Integer.MAX_VALUE) return true;
        Evaluation limited = referenceWithin.apply(iterations).get();
        try {
            for (Trial trial : trials) trial.runSource(limited, Evaluation.UNOBSERVED);
            return true;
        } catch (Diagnostic _) {
            return false;
        }
    }

    private Verification compare(List<List<Tensor>> results) {
        Map<List<Object>, Verification.Output> worst = new LinkedHashMap<>();
        int firstWrong = -1;
        for (int call = 0; call < trials.size(); call++) {
            Trial trial = trials.get(call);
            List<Tensor> actual = results.get(call);
            List<String> names = Signature.of(trial.pair.file()).outputs();
            for (int i = 0; i < actual.size(); i++) {
                Tensor expected = trial.expected.get(i);
                Verification.Output output = new Verification.Output(
                        trial.pair.key(), names.get(i), Difference.of(expected, actual.get(i)), toleranceFor(expected));
                worst.merge(List.of(output.signature(), i), output, (a, b) -> b.error() > a.error() ? b : a);
                if (!output.passed() && firstWrong < 0) firstWrong = call;
            }
        }
        return new Verification(
                List.copyOf(worst.values()),
                firstWrong < 0 || selection.isForStableHlo() || selection.isForTensorFlow()
                        ? Optional.empty()
                        : firstDeparture(firstWrong));
    }

    /** Whether an op refused the values that it was given. */
    private static boolean isRejection(Diagnostic failure) {
        return failure.code().equals("invalid-model")
                || failure.code().equals("invalid-shape")
                || failure.code().equals("run-failed");
    }

    /** Integers must be exact, unless the user or a quantized model says otherwise. */
    private double toleranceFor(Tensor expected) {
        boolean loose = options.tolerance.isPresent() || tolerance == QUANTIZED_TOLERANCE;
        return Difference.isExact(expected) && !loose ? 0 : tolerance;
    }

    /** Runs a call again. The file is run operator by operator this time, since the runtime's fusions hide tensors. */
    private Optional<Verification.Departure> firstDeparture(int call) {
        Program program = Program.reference(file);
        Evaluation converted = Evaluation.of(program, Long.MAX_VALUE);
        if (keepsState) for (Trial earlier : trials.subList(0, call)) earlier.runFile(converted, Evaluation.UNOBSERVED);
        Trial trial = trials.get(call);
        Func function = Objects.requireNonNull(program.entries().get(trial.pair.key()));
        return new DepartureSearch(trial, function, this::toleranceFor).run(referenceAfter(call), converted);
    }
}
