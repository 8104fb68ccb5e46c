package dev.tenon.quantize.accuracy;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.Quantizer;
import dev.tenon.quantize.calibrate.Data;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A small float function of one input. Its quantized forms are measured in the real interpreter, on unseen samples. */
final class Network {
    static final Set<String> PLAIN =
            Arrays.stream(Technique.values()).map(Technique::ruleName).collect(Collectors.toSet());

    private static final int UNSEEN = 16;

    final Value x;

    private final IrModule module = IrModule.create();
    private final Builder builder;
    private final LongFunction<Tensor> inputs;
    private int constants;

    /** Like a photograph, an input has a mean, and neighbours that are alike. */
    Network(long... dims) {
        this(TensorType.of(DType.F32, dims), seed -> smooth(seed, dims));
    }

    Network(TensorType type, LongFunction<Tensor> inputs) {
        Block body = module.addFunction("main").body();
        this.inputs = inputs;
        builder = new Builder(Tfl.CONST, body, Location.UNKNOWN);
        x = body.addArgument(type);
    }

    static Tensor smooth(long seed, long... dims) {
        float[] values = Tensors.uniform(seed, DType.F32, -0.2, 1, dims).floats();
        for (int i = 1; i < values.length; i++) values[i] = 0.9f * values[i - 1] + 0.1f * values[i];
        return Tensor.ofFloats(Shape.of(dims), values);
    }

    /** One large weight in each filter makes the grid coarse for the rest, so that rounding is the main error. */
    Tensor filters(int outputAxis, long... dims) {
        float[] values = random(dims).floats();
        int outputs = (int) dims[outputAxis];
        for (int i = 0; i < outputs; i++) values[outputAxis == 0 ? i * (values.length / outputs) : i] = 12;
        return Tensor.ofFloats(Shape.of(dims), values);
    }

    Tensor random(long... dims) {
        return Tensors.uniform(- ++constants, DType.F32, -1, 1, dims);
    }

    Draft op(OpDef def, Input... operands) {
        return builder.op(def, operands);
    }

    Value call(OpDef def, Input... operands) {
        return op(def, operands).build().result();
    }

    Value dense(Value input, long outputs) {
        return call(
                TflNn.FULLY_CONNECTED, input, filters(0, outputs, input.shape().dim(-1)), random(outputs));
    }

    Network returning(Value... results) {
        op(Builtin.RETURN, results).build();
        return this;
    }

    Result quantize(Mode mode, int samples, Set<String> disabled) {
        return quantize(Settings.of(mode), samples, disabled);
    }

    Result quantize(Settings settings, int samples, Set<String> disabled) {
        List<Sample> data = LongStream.range(0, samples)
                .mapToObj(seed -> new Sample("main", List.of(inputs.apply(seed))))
                .toList();
        IrModule copy = module.copy();
        PassContext context = new PassContext(disabled, true);
        new Quantizer(settings, Data.of(data), context).run(copy);
        Map<String, Integer> kept = new TreeMap<>(context.firings());
        kept.keySet().retainAll(PLAIN);
        return new Result(TfliteWriter.of(copy).toByteArray(), kept);
    }

    final class Result {
        final byte[] file;

        /** How many layers kept each technique. */
        final Map<String, Integer> kept;

        private Result(byte[] file, Map<String, Integer> kept) {
            this.file = file;
            this.kept = kept;
        }

        /** Of the first output, with the worse set of kernels. */
        double decibels() {
            return Arrays.stream(LiteRt.Kernels.values())
                    .mapToDouble(this::decibels)
                    .min()
                    .orElseThrow();
        }

        private double decibels(LiteRt.Kernels kernels) {
            double signal = 0, noise = 0;
            try (LiteRt exact = LiteRt.load(TfliteWriter.of(module).toByteArray(), LiteRt.Kernels.BUILTIN);
                    LiteRt quantized = LiteRt.load(file, kernels)) {
                for (long seed = 1000; seed < 1000 + UNSEEN; seed++) {
                    List<Tensor> input = List.of(inputs.apply(seed));
                    double[] wanted = exact.run(input).getFirst().doubles();
                    double[] got = quantized.run(input).getFirst().doubles();
                    for (int i = 0; i < wanted.length; i++) {
                        signal += wanted[i] * wanted[i];
                        noise += (wanted[i] - got[i]) * (wanted[i] - got[i]);
                    }
                }
            }
            return 10 * Math.log10(signal / noise);
        }
    }
}
