package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.F16;
import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Value;
import dev.tenon.kernels.LikeFirst;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ops that change how numbers are stored, and the options that only quantized kernels read. */
public final class TflQuantization {
    /**
     * The fewest weights that are made integer where activations stay float. Fewer save little, and are often those on
     * which much depends, such as a first layer's.
     */
    public static final int LEAST_WEIGHTS = 1024;

    /** Whether a kernel with integer weights gives its float input a zero point when it quantizes it. */
    public static final Attr<Boolean> ASYMMETRIC_INPUTS =
            Attr.bool("asymmetric_quantize_inputs").orElse(false);

    /** Whether the scales of 16-bit operands are powers of two. */
    public static final Attr<Boolean> POT_SCALE_INT16 =
            Attr.bool("pot_scale_int16").orElse(true);

    /** The type of the accumulator and the bias; f32 leaves the choice to the kernel. */
    public static final Attr<DType> BIAS_TYPE =
            Attr.type("quantized_bias_type", DType.class).orElse(F32);

    /** The schema's {@code FullyConnectedOptionsWeightsFormat}. */
    public enum WeightsFormat {
        DEFAULT,
        SHUFFLED4x16INT8
    }

    public static final Attr<WeightsFormat> WEIGHTS_FORMAT =
            Attr.enumeration("weights_format", WeightsFormat.class).orElse(WeightsFormat.DEFAULT);

    public static final TflOp QUANTIZE = pure(
                    "quantize", 114, "Rounds to the result's quantized type.", Recoding.TO_GIVEN)
            .options(89)
            .limit(TflQuantization::quantizeRefusal)
            .needsVersion(op -> isPerAxis(op.result()) ? 3 : op.result().dtype() == I16 ? 2 : 1)
            .runtimes("1.14.0", "1.15.0", "2.7.0");

    public static final TflOp DEQUANTIZE = pure(
                    "dequantize",
                    6,
                    "The floats that quantized or half-precision numbers stand for.",
                    Recoding.TO_FLOAT)
            .options(38)
            .limit(op -> op.operand(0).element() == F16 || isQuantized(op.operand(0), U8, I8, I16)
                    ? null
                    : "whose input cannot be " + op.operand(0).element())
            .needsVersion(op -> switch (op.operand(0).dtype()) {
                case I16, F16 -> 3;
                case I8 -> isPacked(op.operand(0)) ? 6 : isPerAxis(op.operand(0)) ? 5 : 2;
                default -> 1;
            })
            .runtimes("1.13.1", "1.14.0", "1.15.0", "2.2.0", "2.7.0", "2.18.0");

    public static final TflOp DENSIFY = pure("densify", 124, "Unpacks a sparse constant.", LikeFirst.INSTANCE)
            .options(99)
            .since(1, F32, F16, I8)
            .limit(_ -> "whose input must be stored sparsely, as only one from a .tflite file is")
            .runtimes("2.2.0");

    private enum Recoding implements Semantics {
        TO_GIVEN,
        TO_FLOAT;

        @Override
        public void infer(Inference op) {
            op.result(this == TO_FLOAT ? F32 : op.declared(0).element(), op.shape(0));
        }
    }

    private TflQuantization() {}

    /** Whether a type is symmetric and within four bits. The lowest of those, -8, is not one that all kernels take. */
    public static boolean fitsNibbles(QuantizedType type) {
        return type.storage() == I8
                && type.min() >= -7
                && type.max() <= 7
                && type.zeroPoints().stream().allMatch(zero -> zero == 0);
    }

    /** Whether a file has this value two to a byte: it is a constant that fits, and all its users give floats from it. */
    public static boolean isPacked(Value value) {
        if (value.constant() == null || value.shape().size() < 2) return false;
        if (!(value.element() instanceof QuantizedType type) || !fitsNibbles(type)) return false;
        return value.uses().stream().allMatch(use -> {
            Operation op = use.user();
            boolean hasWeights =
                    op.is(TflNn.FULLY_CONNECTED) || op.is(TflNn.CONV_2D) || op.is(TflEmbedding.EMBEDDING_LOOKUP);
            return op.is(DEQUANTIZE)
                    || (hasWeights && use.index() == 1 && op.result().element() == F32);
        });
    }

    private static @Nullable String quantizeRefusal(Operation op) {
        Value x = op.operand(0);
        if (x.element() != F32 && !isQuantized(x, U8, I8, I16, I32)) return "whose input cannot be " + x.element();
        boolean fits = switch (x.dtype()) {
            case F32 -> isQuantized(op.result(), U8, I8, I16);
            case I32 -> isQuantized(op.result(), I8, I16);
            case I16 -> isQuantized(op.result(), I8, I16, I32);
            default -> isQuantized(op.result(), U8, I8);
        };
        return fits ? null : "whose result cannot be " + op.result().element();
    }

    private static boolean isQuantized(Value value, DType... stored) {
        return value.element() instanceof QuantizedType && List.of(stored).contains(value.dtype());
    }

    private static boolean isPerAxis(Value value) {
        return value.element() instanceof QuantizedType type && type.axis() != QuantizedType.PER_TENSOR;
    }

    /** Loading the class declares its ops. */
    static void declare() {}
}
