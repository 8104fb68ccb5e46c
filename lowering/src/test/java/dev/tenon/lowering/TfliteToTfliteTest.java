package dev.tenon.lowering;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.testkit.Tensors.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.file.TfliteFile;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.lite.target.Device;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.testkit.Damage;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Rules;
import dev.tenon.testkit.Tensors;
import dev.tenon.testkit.TestGraph;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TfliteToTfliteTest {
    private static final Rules RULES = new Rules(List.of(Tfl.DIALECT), Tfl.CONST);

    private static final String UNFUSED = """
            func.func @f(%x: tensor<?x4xf32>) {
              %w = tfl.pseudo_const random : tensor<3x4xf32>
              %s = tfl.pseudo_const random : tensor<3xf32>
              %b = tfl.no_value()
              %h = tfl.fully_connected(%x, %w, %b)
              %m = tfl.mul(%h, %s)
              %y = tfl.relu(%m)
              return %y
            }
            """;

    private static byte[] write(IrModule module) {
        return TfliteWriter.of(module).toByteArray();
    }

    /** A file that takes a 2x4 matrix. */
    private static byte[] file(BiFunction<Builder, Value, List<Value>> body) {
        IrModule module = IrModule.create();
        Func function = module.addFunction("f");
        Value x = function.body().addArgument(TensorType.of(F32, 2, 4));
        Builder b = new Builder(Tfl.CONST, function.body(), Location.UNKNOWN);
        b.op(Builtin.RETURN, body.apply(b, x)).build();
        return write(module);
    }

    private static TfliteWriter optimized(byte[] file) {
        TfliteReader reader = TfliteReader.of(TfliteFile.of("the model", MemorySegment.ofArray(file)));
        return TfliteWriter.of(TfliteToTflite.run(reader, Device.CPU, new PassContext(Set.of(), false)), reader);
    }

    /** Returns the new file's operators. */
    private static Map<String, Integer> assertKeepsBehaviour(byte[] file) {
        TfliteWriter writer = optimized(file);
        List<Tensor> inputs = List.of(Tensors.random(1, F32, 2, 4));
        for (LiteRt.Kernels kernels : LiteRt.Kernels.values()) {
            try (LiteRt before = LiteRt.load(file, kernels);
                    LiteRt after = LiteRt.load(writer.toByteArray(), kernels)) {
                assertThat(after.signatureKeys()).isEqualTo(before.signatureKeys());
                assertThat(after.inputNames()).isEqualTo(before.inputNames());
                assertThat(after.outputNames()).isEqualTo(before.outputNames());
                assertClose(before.run(inputs), after.run(inputs));
            }
        }
        return writer.operatorCounts();
    }

    private static byte[] quantized() {
        QuantizedType steps =
                new QuantizedType(DType.I8, -128, 127, F32, List.of(0.02), List.of(3L), QuantizedType.PER_TENSOR);
        return file((b, x) -> {
            Value q = b.op(TflQuantization.QUANTIZE, x).element(steps).value();
            // Stored ones, which stand for -0.04.
            Tensor ones = Tensor.ofLongs(DType.I8, Shape.of(4), 1, 1, 1, 1).reinterpret(TensorType.of(steps, 4));
            Value product = b.op(TflMath.MUL, q, ones).element(steps).value();
            return List.of(b.call(TflQuantization.DEQUANTIZE, product));
        });
    }

    private static byte[] halves() {
        return file((b, x) -> {
            Tensor narrow = Tensor.ofDoubles(DType.F16, Shape.of(4), 1, -2, 3, -4);
            Value wide = b.op(TflQuantization.DEQUANTIZE, narrow).build().result();
            return List.of(b.call(TflMath.RELU, b.call(TflMath.ADD, x, wide)));
        });
    }

    /** Adds its input three times. */
    private static byte[] loop() {
        return file((b, x) -> {
            List<Type> types = List.of(TensorType.of(DType.I32), x.type());
            Block test = b.block(
                    types,
                    Tfl.YIELD,
                    carried -> List.of(b.call(TflMath.LESS, carried.get(0), Tensor.scalar(DType.I32, 3))));
            Block body = b.block(
                    types,
                    Tfl.YIELD,
                    carried -> List.of(
                            b.call(TflMath.ADD, carried.get(0), Tensor.scalar(DType.I32, 1)),
                            b.call(TflMath.RELU, b.call(TflMath.ADD, carried.get(1), x))));
            return List.of(b.op(TflControl.WHILE, Tensor.scalar(DType.I32, 0), x)
                    .types(types)
                    .region(test)
                    .region(body)
                    .build()
                    .result(1));
        });
    }

    private static byte[] flex(String name) {
        return file((b, x) -> {
            Operation op = new Operation(
                    Tf.DIALECT.op("tf." + name), Location.UNKNOWN, List.of(x), List.of(x.type()), Attributes.EMPTY);
            Attributes wrapped = Objects.requireNonNull(Escape.FLEX.wrap(op));
            return List.of(
                    b.op(Tfl.CUSTOM, x).attributes(wrapped).type(x.type()).value());
        });
    }

    @Test
    void floatOpsAreFused() {
        assertThat(assertKeepsBehaviour(write(RULES.parse(UNFUSED)))).isEqualTo(Map.of("fully_connected", 1));
    }

    @Test
    void quantizedOpsAreLeftAlone() {
        assertThat(assertKeepsBehaviour(quantized())).isEqualTo(Map.of("quantize", 1, "mul", 1, "dequantize", 1));
    }

    @Test
    void halfPrecisionWeightsStayNarrow() {
        assertThat(assertKeepsBehaviour(halves())).isEqualTo(Map.of("dequantize", 1, "add", 1));
    }

    @Test
    void theBodyOfALoopIsFused() {
        assertThat(assertKeepsBehaviour(loop())).isEqualTo(Map.of("while", 1, "less", 1, "add", 2));
    }

    @Test
    void outputsThatTurnOutEqualKeepTheirNames() {
        byte[] file = file((b, x) -> List.of(
                b.call(TflMath.TANH, x), b.call(TflMath.TANH, x), b.call(TflMath.MUL, x, Tensor.scalar(F32, 1))));
        assertThat(assertKeepsBehaviour(file)).isEqualTo(Map.of("tanh", 1, "reshape", 2));
    }

    @Test
    void aFlexOpBecomesBuiltinsIfItCan() {
        Tensor input = Tensors.random(1, F32, 2, 4);
        TestGraph graph = new TestGraph();
        List<Tensor> expected = graph.run(Map.of("x", input), graph.op("Softsign", graph.input("x", F32, 2, 4)));
        try (LiteRt interpreter = LiteRt.load(optimized(flex("Softsign")).toByteArray(), LiteRt.Kernels.BUILTIN)) {
            assertClose(expected, interpreter.run(List.of(input)));
        }
        assertThat(optimized(flex("RandomShuffle")).operatorCounts()).containsOnlyKeys("FlexRandomShuffle");
    }

    static List<byte[]> files() {
        return List.of(write(RULES.parse(UNFUSED)), quantized(), halves(), loop(), flex("Softsign"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("files")
    void aDamagedFileIsRewrittenOrRefused(byte[] file) {
        Random random = new Random(file.length);
        int refused = 0;
        int rounds = 600;
        for (int round = 0; round < rounds; round++) {
            try {
                assertThat(optimized(Damage.to(file, random)).toByteArray()).isNotEmpty();
            } catch (Diagnostic e) {
                assertThat(e.code()).isEqualTo("corrupt-file");
                refused++;
            }
        }
        assertThat(refused).isStrictlyBetween(0, rounds);
    }
}
