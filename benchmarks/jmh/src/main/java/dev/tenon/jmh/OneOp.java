package dev.tenon.jmh;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.runtime.Call;
import dev.tenon.runtime.Program;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Times a function of one op through the runtime, which picks the kernel as it would in a model. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
public abstract class OneOp {
    @Param("1")
    public int threads;

    @SuppressWarnings("NullAway.Init") // JMH calls compile first
    private Call call;

    /** Words of sizes joined by x. The first is the input's shape. */
    abstract String layer();

    abstract Draft op(Builder builder, Value input);

    final long[] sizes(int word) {
        return Arrays.stream(layer().split(" ", -1)[word].split("x", -1))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    static Tensor random(long... dims) {
        Shape shape = Shape.of(dims);
        return Tensor.ofDoubles(
                DType.F32, shape, new Random(0).doubles(shape.size(), -1, 1).toArray());
    }

    @Setup
    public void compile() {
        Tensor input = random(sizes(0));
        IrModule module = IrModule.create();
        Func function = module.addFunction("main");
        Builder builder = new Builder(Tfl.CONST, function.body(), module.op().location());
        builder.op(
                        Builtin.RETURN,
                        op(builder, function.body().addArgument(input.type())).value())
                .build();
        call = Program.compile(module).newSession(threads).call("main");
        call.inputs().getFirst().set(input);
    }

    @Benchmark
    public void run() {
        call.run();
    }
}
