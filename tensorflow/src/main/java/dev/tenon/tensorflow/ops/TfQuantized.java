package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import java.util.List;
import java.util.Map;

/** The ops on {@code qint} tensors that take their scales and zero points as operands. */
public final class TfQuantized {
    private static final Map<String, DType> STORAGES = Map.of(
            "!tf_type.qint8", DType.I8,
            "!tf_type.quint8", DType.U8,
            "!tf_type.qint16", DType.I16,
            "!tf_type.quint16", DType.U16,
            "!tf_type.qint32", DType.I32);

    /** A tensor cannot have a {@code qint} type, so this op's {@link OpDef#VALUE} has the plain one. */
    public static final OpDef CONST = pure("QuantizedConst", "A constant of a qint type.", Semantics.UNKNOWN);

    public static final OpDef DEQUANTIZE_RANGE =
            pure("Dequantize", "The floats that steps within a range stand for.", Result.LIKE_FIRST);
    public static final OpDef QUANTIZE = pure("UniformQuantize", "Rounds floats to steps.", Result.LIKE_FIRST);
    public static final OpDef DEQUANTIZE =
            pure("UniformDequantize", "The floats that steps stand for.", Result.LIKE_FIRST);
    public static final OpDef REQUANTIZE = pure("UniformRequantize", "Rounds steps to others.", Result.LIKE_FIRST);
    public static final OpDef ADD = pure("UniformQuantizedAdd", "Sum of quantized tensors.", Result.BROADCAST);
    public static final OpDef CLIP =
            pure("UniformQuantizedClipByValue", "Limits a quantized tensor to a range.", Result.LIKE_FIRST);
    public static final OpDef DOT = pure("UniformQuantizedDot", "Multiplies quantized matrices.", Result.MATRIX);
    public static final OpDef DOT_HYBRID =
            pure("UniformQuantizedDotHybrid", "Multiplies a float matrix by a quantized one.", Result.MATRIX);
    public static final OpDef CONVOLUTION =
            pure("UniformQuantizedConvolution", "Convolves quantized tensors.", Result.SAME_RANK);
    public static final OpDef CONVOLUTION_HYBRID =
            pure("UniformQuantizedConvolutionHybrid", "Convolves floats with a quantized filter.", Result.SAME_RANK);

    public static final List<OpDef> UNIFORM =
            List.of(QUANTIZE, DEQUANTIZE, REQUANTIZE, ADD, CLIP, DOT, DOT_HYBRID, CONVOLUTION, CONVOLUTION_HYBRID);

    private enum Result implements Semantics {
        LIKE_FIRST,
        BROADCAST,
        MATRIX,
        SAME_RANK;

        @Override
        public void infer(Inference op) {
            Shape shape = switch (this) {
                case LIKE_FIRST -> op.shape(0);
                case BROADCAST -> op.shape(0).broadcast(op.shape(1));
                case MATRIX -> Shape.of(op.shape(0, 2).dim(0), op.shape(1, 2).dim(1));
                case SAME_RANK -> Shape.ofRank(op.shape(1).rank());
            };
            op.result(op.declared(0).element(), shape);
        }
    }

    private TfQuantized() {}

    /** The integers behind a {@code qint} type. Any other type is itself. */
    public static ElementType stored(ElementType element) {
        DType storage = element instanceof OpaqueType(String spelling) ? STORAGES.get(spelling) : null;
        return storage == null ? element : storage;
    }

    public static boolean isQint(Value value) {
        return value.type() instanceof TensorType type && stored(type.element()) != type.element();
    }

    /** Loading the class declares its ops. */
    static void declare() {}
}
