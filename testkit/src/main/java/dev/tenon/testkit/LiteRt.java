package dev.tenon.testkit;

import static dev.tenon.testkit.LiteRtErrors.check;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterAllocateTensors;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterCreate;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterDelete;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetInputTensor;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetInputTensorCount;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetOutputTensor;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetOutputTensorCount;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetSignatureCount;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetSignatureKey;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterGetSignatureRunner;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterInvoke;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterOptionsCreate;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterOptionsDelete;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterOptionsSetErrorReporter;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterOptionsSetNumThreads;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteInterpreterResizeInputTensor;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteModelCreate;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteModelDelete;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerAllocateTensors;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerDelete;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerGetInputCount;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerGetInputName;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerGetInputTensor;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerGetOutputCount;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerGetOutputName;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerGetOutputTensor;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerInvoke;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.TfLiteSignatureRunnerResizeInputTensor;

import dev.tenon.ir.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.tensorflowlite.TfLiteInterpreter;
import org.bytedeco.tensorflowlite.TfLiteInterpreterOptions;
import org.bytedeco.tensorflowlite.TfLiteModel;
import org.bytedeco.tensorflowlite.TfLiteSignatureRunner;
import org.bytedeco.tensorflowlite.TfLiteTensor;

/**
 * The real TFLite interpreter, on one thread. Variables keep their values between runs. A failure is an
 * {@link IllegalStateException} with the interpreter's message.
 */
public final class LiteRt implements AutoCloseable {
    /** Who computes the ops. */
    public enum Kernels {
        /** The interpreter's own kernels alone. */
        BUILTIN,
        /** XNNPACK wherever it takes the op, which is what users get by default. */
        XNNPACK
    }

    private static final int XNNPACK_OVERREAD = 128;

    private final Arena arena;
    private final TfLiteInterpreter interpreter;
    private final Optional<Xnnpack> xnnpack;
    private final Map<String, TfLiteSignatureRunner> runners = new HashMap<>();

    private LiteRt(Arena arena, TfLiteInterpreter interpreter, Kernels kernels) {
        this.arena = arena;
        this.interpreter = interpreter;
        this.xnnpack = kernels == Kernels.XNNPACK ? Optional.of(new Xnnpack()) : Optional.empty();
    }

    public static LiteRt load(Path file, Kernels kernels) {
        try {
            return load(Files.readAllBytes(file), kernels);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static LiteRt load(byte[] file, Kernels kernels) {
        Arena arena = Arena.ofShared();
        try {
            MemorySegment copy = arena.allocate((long) file.length + XNNPACK_OVERREAD, 64);
            copy.copyFrom(MemorySegment.ofArray(file));
            TfLiteModel model = TfLiteModelCreate(new BytePointer(copy.asByteBuffer()), file.length);
            if (model == null) {
                throw new IllegalStateException("the interpreter could not read the file: it is not a valid model");
            }
            return new LiteRt(arena, createInterpreter(model), kernels);
        } catch (RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    private static TfLiteInterpreter createInterpreter(TfLiteModel model) {
        TfLiteInterpreterOptions options = TfLiteInterpreterOptionsCreate();
        TfLiteInterpreterOptionsSetNumThreads(options, 1);
        TfLiteInterpreterOptionsSetErrorReporter(options, LiteRtErrors.REPORTER, null);
        TfLiteInterpreter interpreter = TfLiteInterpreterCreate(model, options);
        TfLiteInterpreterOptionsDelete(options);
        TfLiteModelDelete(model);
        check(interpreter != null, "load the model");
        return interpreter;
    }

    public List<String> inputNames() {
        return list(
                TfLiteInterpreterGetInputTensorCount(interpreter),
                i -> input(i).name().getString());
    }

    public List<String> outputNames() {
        return list(
                TfLiteInterpreterGetOutputTensorCount(interpreter),
                i -> output(i).name().getString());
    }

    public List<String> signatureKeys() {
        return list(
                TfLiteInterpreterGetSignatureCount(interpreter),
                i -> TfLiteInterpreterGetSignatureKey(interpreter, i).getString());
    }

    public List<String> inputNames(String signature) {
        TfLiteSignatureRunner runner = runner(signature);
        return list(
                TfLiteSignatureRunnerGetInputCount(runner),
                i -> TfLiteSignatureRunnerGetInputName(runner, i).getString());
    }

    public List<String> outputNames(String signature) {
        TfLiteSignatureRunner runner = runner(signature);
        return list(
                TfLiteSignatureRunnerGetOutputCount(runner),
                i -> TfLiteSignatureRunnerGetOutputName(runner, i).getString());
    }

    /** Runs the first subgraph, resizing its inputs to those given. */
    public List<Tensor> run(List<Tensor> inputs) {
        if (inputs.size() != inputNames().size()) {
            throw new IllegalArgumentException("the model takes " + inputNames() + ", but got " + inputs.size());
        }
        for (int i = 0; i < inputs.size(); i++) {
            int[] dims = dims(inputs.get(i));
            if (!Arrays.equals(dims, LiteRtTensors.dims(input(i)))) {
                check(TfLiteInterpreterResizeInputTensor(interpreter, i, dims, dims.length) == 0, "resize an input");
            }
        }
        xnnpack.ifPresent(delegate -> delegate.applyTo(interpreter));
        check(TfLiteInterpreterAllocateTensors(interpreter) == 0, "prepare the model");
        for (int i = 0; i < inputs.size(); i++) {
            LiteRtTensors.write(inputs.get(i), input(i));
        }
        check(TfLiteInterpreterInvoke(interpreter) == 0, "run the model");
        return list(TfLiteInterpreterGetOutputTensorCount(interpreter), i -> LiteRtTensors.read(output(i)));
    }

    /** Runs a signature, resizing its inputs to those given. */
    public Map<String, Tensor> run(String signature, Map<String, Tensor> inputs) {
        TfLiteSignatureRunner runner = runner(signature);
        if (!inputs.keySet().equals(Set.copyOf(inputNames(signature)))) {
            throw new IllegalArgumentException(
                    signature + " takes " + inputNames(signature) + ", but got " + inputs.keySet());
        }
        inputs.forEach((name, value) -> {
            int[] dims = dims(value);
            if (!Arrays.equals(dims, LiteRtTensors.dims(TfLiteSignatureRunnerGetInputTensor(runner, name)))) {
                check(TfLiteSignatureRunnerResizeInputTensor(runner, name, dims, dims.length) == 0, "resize " + name);
            }
        });
        check(TfLiteSignatureRunnerAllocateTensors(runner) == 0, "prepare " + signature);
        inputs.forEach((name, value) -> LiteRtTensors.write(value, TfLiteSignatureRunnerGetInputTensor(runner, name)));
        check(TfLiteSignatureRunnerInvoke(runner) == 0, "run " + signature);
        Map<String, Tensor> outputs = new LinkedHashMap<>();
        for (String name : outputNames(signature)) {
            outputs.put(name, LiteRtTensors.read(TfLiteSignatureRunnerGetOutputTensor(runner, name)));
        }
        return outputs;
    }

    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            runners.values().forEach(runner -> TfLiteSignatureRunnerDelete(runner));
            TfLiteInterpreterDelete(interpreter);
            xnnpack.ifPresent(Xnnpack::close);
            arena.close();
        }
    }

    private TfLiteSignatureRunner runner(String signature) {
        if (!signatureKeys().contains(signature)) {
            throw new IllegalArgumentException("no signature " + signature + " among " + signatureKeys());
        }
        xnnpack.ifPresent(delegate -> delegate.applyTo(interpreter));
        return runners.computeIfAbsent(signature, key -> {
            TfLiteSignatureRunner runner = TfLiteInterpreterGetSignatureRunner(interpreter, key);
            check(runner != null, "prepare " + key);
            return runner;
        });
    }

    private TfLiteTensor input(int index) {
        return TfLiteInterpreterGetInputTensor(interpreter, index);
    }

    private TfLiteTensor output(int index) {
        return TfLiteInterpreterGetOutputTensor(interpreter, index);
    }

    private static int[] dims(Tensor tensor) {
        return Arrays.stream(tensor.dims()).mapToInt(Math::toIntExact).toArray();
    }

    private static <T> List<T> list(long size, IntFunction<T> element) {
        return IntStream.range(0, (int) size).mapToObj(element).toList();
    }
}
