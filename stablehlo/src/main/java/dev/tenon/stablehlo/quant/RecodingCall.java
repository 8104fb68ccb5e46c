package dev.tenon.stablehlo.quant;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.stablehlo.math.Recoding;
import dev.tenon.stablehlo.types.QuantTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A call of a function that quantizes or dequantizes by hand, given a value, the inverse scale and the zero point. */
record RecodingCall(Operation op, QuantizedType type) {
    private static final String QUANTIZE = "uniform_quantize";
    private static final String DEQUANTIZE = "uniform_dequantize";

    /** A function is tried on this many steps, which pass both ends of the range. */
    private static final int PROBES = 300;

    static @Nullable RecodingCall quantizing(@Nullable Operation op) {
        return of(op, QUANTIZE, DType.F32, DType.I8);
    }

    static @Nullable RecodingCall dequantizing(@Nullable Operation op) {
        return of(op, DEQUANTIZE, DType.I8, DType.F32);
    }

    private static @Nullable RecodingCall of(@Nullable Operation op, String word, DType from, DType to) {
        if (op == null || !op.is(Builtin.CALL) || !op.get(Builtin.CALLEE).contains(word)) return null;
        if (op.operandCount() != 3 || op.resultCount() != 1) return null;
        if (!holds(op.operand(0), from) || !holds(op.result(), to)) return null;
        if (!op.operand(0).shape().equals(op.result().shape())) return null;
        Tensor inverse = op.operand(1).constant(), zero = op.operand(2).constant();
        if (inverse == null || inverse.size() != 1 || !inverse.dtype().isFloat()) return null;
        if (zero == null || zero.size() != 1 || !zero.dtype().isInteger()) return null;
        double scale = 1 / inverse.asDouble();
        boolean valid = scale > 0 && Double.isFinite(scale) && zero.asLong() == (byte) zero.asLong();
        return valid ? new RecodingCall(op, QuantTypes.full(DType.I8, scale, zero.asLong())) : null;
    }

    private static boolean holds(Value value, DType element) {
        return value.type() instanceof TensorType tensor && tensor.element() == element;
    }

    long zero() {
        return type.zeroPoints().getFirst();
    }

    /** Whether the function, when it is run, does what its name says. */
    boolean keepsItsWord(Map<String, Operation> symbols) {
        Operation callee = symbols.get(op.get(Builtin.CALLEE));
        Shape shape = op.operand(0).shape();
        if (callee == null || !new Func(callee).hasBody() || !shape.isStatic() || shape.size() == 0) return false;
        try {
            for (long first = 0; first < PROBES; first += shape.size())
                if (!agrees(new Func(callee), first)) return false;
            return true;
        } catch (Diagnostic | InvalidOpException cannotRun) {
            return false;
        }
    }

    private boolean agrees(Func callee, long first) {
        boolean quantizes = op.result().dtype() == DType.I8;
        double[] probes = new double[Tensor.lengthOf(op.operand(0).shape())];
        for (int i = 0; i < probes.length; i++) {
            double level = (first + i) % PROBES - PROBES / 2.0;
            // On either side of a level, but clear of the ties.
            probes[i] = quantizes ? (level - zero() + (level % 2 == 0 ? 0.4 : -0.4)) * QuantTypes.scale(type) : level;
        }
        Tensor x = Tensor.ofDoubles(op.operand(0).dtype(), op.operand(0).shape(), probes);
        List<Tensor> arguments = new ArrayList<>(List.of(x));
        for (int i = 1; i < 3; i++)
            arguments.add(Objects.requireNonNull(op.operand(i).constant()));
        double[] actual = Interpreter.run(callee, arguments).getFirst().doubles();
        double[] expected =
                (quantizes ? Recoding.quantize(x, type) : Recoding.dequantize(QuantTypes.as(type, x))).doubles();
        double slack = quantizes ? 0 : QuantTypes.scale(type) / 100;
        return IntStream.range(0, probes.length).allMatch(i -> Math.abs(actual[i] - expected[i]) <= slack);
    }
}
