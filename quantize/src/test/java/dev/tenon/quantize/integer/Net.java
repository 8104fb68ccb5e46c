package dev.tenon.quantize.integer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Func;
import dev.tenon.ir.Input;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.lite.file.TfliteFile;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.target.Operators;
import dev.tenon.quantize.Quantizer;
import dev.tenon.quantize.calibrate.Data;
import dev.tenon.quantize.calibrate.RangeChoice;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A small float function, and samples for it. Its quantized copies are judged by the real interpreter. */
final class Net {
    private static final int SAMPLES = 6;

    final IrModule module = IrModule.create();
    private final Func function = module.addFunction("main");
    private Builder builder = new Builder(Tfl.CONST, function.body(), Location.UNKNOWN);
    private final List<LongFunction<Tensor>> feeds = new ArrayList<>();
    private int constants;

    /** Each input has another range, and none is symmetric, so that a wrong zero point shows. */
    Value x(long... dims) {
        return between(-1, 2 + feeds.size(), dims);
    }

    Value between(double low, double high, long... dims) {
        return input(TensorType.of(DType.F32, dims), seed -> Tensors.uniform(seed, DType.F32, low, high, dims));
    }

    Value input(TensorType type, LongFunction<Tensor> bySeed) {
        feeds.add(bySeed);
        return function.body().addArgument(type);
    }

    /** An input that is the same in each sample. */
    Value given(Tensor tensor) {
        return input(tensor.type(), _ -> tensor);
    }

    Value flags(long... dims) {
        return input(TensorType.of(DType.BOOL, dims), seed -> Tensors.random(seed, DType.BOOL, dims));
    }

    Tensor w(long... dims) {
        return Tensors.random(- ++constants, DType.F32, dims);
    }

    static Tensor number(double value) {
        return Tensor.scalar(DType.F32, value);
    }

    Value constant(Tensor tensor) {
        return builder.constant(tensor);
    }

    Draft op(OpDef def, Input... operands) {
        return builder.op(def, operands);
    }

    Value call(OpDef def, Input... operands) {
        return op(def, operands).build().result();
    }

    Value dense(Value input, Input weights) {
        return call(TflNn.FULLY_CONNECTED, input, weights, call(Tfl.NO_VALUE));
    }

    /** A region, which may use the values around it. */
    Block region(List<Value> like, UnaryOperator<List<Value>> body) {
        Block block = new Block();
        for (Value each : like) block.addArgument(each.type());
        Builder outer = builder;
        builder = new Builder(Tfl.CONST, block, Location.UNKNOWN);
        op(Tfl.YIELD, body.apply(block.arguments()).toArray(Value[]::new)).build();
        builder = outer;
        return block;
    }

    Net returning(Value... results) {
        op(Builtin.RETURN, results).build();
        return this;
    }

    List<Sample> samples() {
        return IntStream.range(0, SAMPLES)
                .mapToObj(sample -> new Sample(
                        "main",
                        IntStream.range(0, feeds.size())
                                .mapToObj(i -> feeds.get(i).apply(100L * sample + i))
                                .toList()))
                .toList();
    }

    Quantized quantize(Mode mode) {
        return quantize(Settings.of(mode));
    }

    Quantized quantize(Settings settings) {
        IrModule copy = module.copy();
        Statistics statistics = Statistics.of(copy, samples());
        statistics.choose(new RangeChoice.MinMax());
        MakeInteger pass = new MakeInteger(settings, statistics);
        Pipeline.of(pass).run(copy, PassContext.checked());
        return new Quantized(this, copy, pass.floatOps());
    }

    /** By all of the quantizer's steps, as a user would. */
    Quantized convert(Mode mode) {
        return convert(mode, mode.isInteger() ? Data.of(samples()) : null, PassContext.checked());
    }

    Quantized convert(Mode mode, @Nullable Data data, PassContext context) {
        IrModule copy = module.copy();
        return new Quantized(
                this,
                copy,
                new Quantizer(Settings.of(mode), data, context).run(copy).floatOps());
    }

    /** As a user would who has only the float .tflite file. */
    Quantized convertFile(Mode mode) {
        return convertFile(mode, _ -> {});
    }

    /** Each op is changed before the file is written. */
    Quantized convertFile(Mode mode, Consumer<Operation> change) {
        IrModule written = module.copy();
        written.walk().forEach(change);
        TfliteReader file = TfliteReader.of(TfliteFile.of(
                "the model", MemorySegment.ofArray(TfliteWriter.of(written).toByteArray())));
        List<FloatOp> floatOps = new Quantizer(Settings.of(mode), Data.of(samples()), PassContext.checked())
                .run(file.module())
                .floatOps();
        return new Quantized(this, file.module(), floatOps, file);
    }

    /** {@code source} is the file that the module was read from, if any. */
    record Quantized(
            Net net,
            IrModule module,
            List<FloatOp> floatOps,
            @Nullable TfliteReader source) {
        Quantized(Net net, IrModule module, List<FloatOp> floatOps) {
            this(net, module, floatOps, null);
        }

        List<Operation> all(OpDef def) {
            return module.walk().stream().filter(op -> op.is(def)).toList();
        }

        Operation only(OpDef def) {
            assertThat(all(def)).hasSize(1);
            return all(def).getFirst();
        }

        /** The operators in order, without their dialect. */
        List<String> operators() {
            return module.walk().stream()
                    .filter(Operators::isOperator)
                    .map(op -> op.def().shortName())
                    .toList();
        }

        List<String> reasons() {
            return floatOps.stream().map(FloatOp::reason).toList();
        }

        /** Every result must be this good with the builtin kernels, under XNNPACK, and in Tenon's runtime. */
        Quantized assertDecibels(double least) {
            for (Operation op : module.walk())
                assertThat(op.def().refusal(op)).as("%s", op).isNull();
            byte[] file = TfliteWriter.of(module, source).toByteArray();
            for (LiteRt.Kernels kernels : LiteRt.Kernels.values()) {
                try (LiteRt interpreter = LiteRt.load(file, kernels)) {
                    assertDecibels(least, kernels.name(), interpreter::run);
                }
            }
            Session session = Program.compile(module, PassContext.checked()).newSession(1);
            assertDecibels(least, "Tenon", inputs -> session.run("main", inputs));
            return this;
        }

        private void assertDecibels(double least, String runtime, UnaryOperator<List<Tensor>> run) {
            Session exact = Program.reference(net.module).newSession(1);
            Func main = module.entryPoints().getFirst();
            List<Value> results = main.results();
            double[] signal = new double[results.size()];
            double[] noise = new double[results.size()];
            for (Sample sample : net.samples()) {
                List<Tensor> expected = exact.run("main", sample.inputs());
                List<Tensor> actual = run.apply(main.arguments().stream()
                        .map(argument -> stored(sample.inputs().get(argument.index()), argument))
                        .toList());
                for (int i = 0; i < results.size(); i++) {
                    assertThat(actual.get(i).shape()).isEqualTo(expected.get(i).shape());
                    double[] wanted = expected.get(i).doubles();
                    double[] got = reals(actual.get(i), results.get(i));
                    for (int k = 0; k < wanted.length; k++) {
                        signal[i] += wanted[k] * wanted[k];
                        noise[i] += wanted[k] == got[k] ? 0 : (wanted[k] - got[k]) * (wanted[k] - got[k]);
                    }
                }
            }
            for (int i = 0; i < results.size(); i++) {
                if (noise[i] == 0) continue;
                assertThat(10 * Math.log10(signal[i] / noise[i]))
                        .as("dB of result %d in %s", i, runtime)
                        .isGreaterThan(least);
            }
        }

        private static Tensor stored(Tensor input, Value argument) {
            if (!(argument.element() instanceof QuantizedType type)) return input;
            long[] steps = Arrays.stream(input.doubles())
                    .mapToLong(x ->
                            Math.clamp(Math.round(x / Types.step(type)) + Types.zero(type), type.min(), type.max()))
                    .toArray();
            return Tensor.ofLongs(type.storage(), input.shape(), steps)
                    .reinterpret(input.type().with(type));
        }

        private static double[] reals(Tensor output, Value result) {
            if (!(result.element() instanceof QuantizedType type)) return output.doubles();
            return Arrays.stream(output.doubles())
                    .map(q -> (q - Types.zero(type)) * Types.step(type))
                    .toArray();
        }
    }
}
