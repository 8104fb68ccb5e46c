package dev.tenon.lowering.hlo.control;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfSeeded;
import java.util.List;

/** Lowers the stateless random ops to the Philox bits and the arithmetic of TensorFlow's CPU, so they draw the same. */
final class SeededDrawing {
    private static final long SCRAMBLING_KEY = 0x02461e29_3ec8f720L;
    private static final int PHILOX = 1;
    private static final int ANY_ALGORITHM = 3;

    static final List<Rule> RULES = List.of(
            Rule.of(
                    "hlo-key-and-counter",
                    TfSeeded.KEY_AND_COUNTER,
                    m -> m.replaceWith(keyAndCounter(m, m.operand(0)))),
            Rule.of(
                    "hlo-seeded-uniform",
                    TfSeeded.UNIFORM,
                    m -> shaped(m, uniform(m, m.result().dtype(), count(m)))),
            Rule.of("hlo-seeded-normal", TfSeeded.NORMAL, SeededDrawing::normal),
            Rule.of("hlo-seeded-integers", TfSeeded.UNIFORM_INT, SeededDrawing::integers),
            Rule.of(
                    "hlo-seeded-bits",
                    TfSeeded.UNIFORM_FULL_INT,
                    m -> shaped(m, Dims.cast(m, integerBits(m), m.result().element()))));

    private SeededDrawing() {}

    private static Value generate(Match m, List<? extends Input> state, DType dtype, long count) {
        return m.op(HloControl.RNG_BIT_GENERATOR, Dims.concat(m, 0, state))
                .set(HloAttrs.RNG_ALGORITHM, HloEnum.RngAlgorithm.PHILOX)
                .types(List.of(TensorType.of(DType.U64, 3), TensorType.of(dtype, count)))
                .values()
                .getLast();
    }

    private static Tensor word(long value) {
        return Tensor.ofLongs(DType.U64, Shape.of(1), value);
    }

    /** One draw, with the seed as its counter, gives the key and the top half of the counter. */
    private static List<Value> keyAndCounter(Match m, Value seed) {
        Value words = m.op(HloMath.BITCAST_CONVERT, Dims.cast(m, seed, DType.I64))
                .type(TensorType.of(DType.U64, 2))
                .value();
        Value mixed = generate(m, List.of(word(SCRAMBLING_KEY), words), DType.U64, 2);
        return List.of(slice(m, mixed, 0, 1), Dims.concat(m, 0, List.of(word(0), slice(m, mixed, 1, 1))));
    }

    private static Value slice(Match m, Value vector, long from, long count) {
        return m.call(TfArray.SLICE, vector, Tensor.ints(from), Tensor.ints(count));
    }

    private static boolean takesKey(Match m) {
        return m.root().name().endsWith("V2");
    }

    private static Value bits(Match m, DType dtype, long count) {
        if (!takesKey(m)) return generate(m, keyAndCounter(m, m.operand(1)), dtype, count);
        long algorithm = m.requireConstant(m.operand(3), "the algorithm").asLong();
        m.require(algorithm == PHILOX || algorithm == ANY_ALGORITHM, "the algorithm must be Philox");
        return generate(m, List.of(m.operand(1), slice(m, m.operand(2), 0, 2)), dtype, count);
    }

    private static long count(Match m) {
        return Tensor.lengthOf(
                Shape.of(m.requireConstant(m.operand(0), "the shape").longs()));
    }

    private static Outcome shaped(Match m, Value vector) {
        return m.replaceWith(m.call(TfArray.RESHAPE, vector, m.operand(0)));
    }

    /** The low bits of a word are the fraction. For f64 they are those of two words, the first of which is the higher. */
    private static Value uniform(Match m, DType dtype, long count) {
        int digits = switch (dtype) {
            case BF16 -> 7;
            case F16 -> 10;
            case F32 -> 23;
            case F64 -> 52;
            default -> throw new InvalidOpException("it cannot draw " + dtype);
        };
        Value words = bits(m, dtype == DType.F64 ? DType.U64 : DType.U32, count);
        if (dtype == DType.F64) {
            Tensor half = Tensor.scalar(DType.U64, Integer.SIZE);
            words = m.call(
                    TfMath.BITWISE_OR, m.call(TfMath.LEFT_SHIFT, words, half), m.call(TfMath.RIGHT_SHIFT, words, half));
        }
        Value fraction =
                m.call(TfMath.BITWISE_AND, words, Tensor.ofLongs(words.dtype(), Shape.SCALAR, (1L << digits) - 1));
        return m.call(TfMath.MUL, Dims.cast(m, fraction, dtype), Tensor.scalar(dtype, Math.scalb(1.0, -digits)));
    }

    /** Box and Muller's transform makes two numbers of each two. */
    private static Outcome normal(Match m) {
        DType dtype = m.result().dtype() == DType.F64 ? DType.F64 : DType.F32;
        Value pairs = m.call(TfArray.RESHAPE, uniform(m, dtype, (count(m) + 1) / 2 * 2), Tensor.ints(-1, 2));
        Value first = m.call(TfArray.SLICE, pairs, Tensor.ints(0, 0), Tensor.ints(-1, 1));
        Value second = m.call(TfArray.SLICE, pairs, Tensor.ints(0, 1), Tensor.ints(-1, 1));
        Value log = m.call(TfMath.LOG, m.call(TfMath.MAXIMUM, first, Tensor.scalar(dtype, 1e-7)));
        Value radius = m.call(TfMath.SQRT, m.call(TfMath.MUL, log, Tensor.scalar(dtype, -2)));
        Value angle = m.call(TfMath.MUL, second, Tensor.scalar(dtype, 2 * Math.PI));
        Value circle = Dims.concat(m, 1, List.of(m.call(TfMath.SIN, angle), m.call(TfMath.COS, angle)));
        Value drawn = slice(m, Dims.flatten(m, m.call(TfMath.MUL, circle, radius)), 0, count(m));
        return shaped(m, Dims.cast(m, drawn, m.result().element()));
    }

    private static Value integerBits(Match m) {
        return bits(m, m.result().dtype().bytes() == Long.BYTES ? DType.U64 : DType.U32, count(m));
    }

    private static Outcome integers(Match m) {
        int bounds = takesKey(m) ? 4 : 2;
        Value bits = integerBits(m), low = m.operand(bounds);
        Value span = Dims.cast(m, m.call(TfMath.SUB, m.operand(bounds + 1), low), bits.dtype());
        Value offset = m.call(HloMath.REMAINDER, bits, m.call(TfArray.BROADCAST_TO, span, Tensor.ints(count(m))));
        return shaped(m, m.call(TfMath.ADD_V2, Dims.cast(m, offset, low.dtype()), low));
    }
}
