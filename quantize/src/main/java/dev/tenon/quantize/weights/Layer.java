package dev.tenon.quantize.weights;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflEmbedding;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.lite.ops.TflRecurrent;
import dev.tenon.quantize.plan.Mode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The kinds of op that have weights, and what their hybrid kernels, which take float inputs, get right. */
enum Layer {
    DENSE,
    CONV,
    DEPTHWISE,
    TRANSPOSED,
    PRODUCT,
    GATHER,
    LOOKUP,
    /** Its kernel takes all of its weights as integers, with one scale each, or none of them. */
    RECURRENT,
    /** Only ever given floats. */
    OTHER;

    private static final List<Integer> LSTM_WEIGHTS = List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16);

    static Layer of(Operation op) {
        return Kinds.BY_OP.getOrDefault(op.def(), OTHER);
    }

    /** Which operands are weights, if they are constant. */
    List<Integer> operands(Operation op) {
        List<Integer> indices = switch (this) {
            case DENSE, CONV, DEPTHWISE, TRANSPOSED, LOOKUP -> List.of(1);
            case PRODUCT -> List.of(0, 1);
            case GATHER -> List.of(0);
            case RECURRENT -> op.operandCount() > TflRecurrent.OUTPUT_STATE ? LSTM_WEIGHTS : List.of(1, 2);
            case OTHER -> Kinds.FLOAT_ONLY.contains(op.def()) ? matrices(op) : List.of();
        };
        return indices.stream()
                .filter(index -> index < op.operandCount() && !op.operand(index).isNone())
                .toList();
    }

    private static List<Integer> matrices(Operation op) {
        return IntStream.range(1, op.operandCount())
                .filter(index ->
                        !op.operand(index).isNone() && op.operand(index).rank() > 1)
                .boxed()
                .toList();
    }

    /** The axis along which the scales of an operand should vary. */
    int axis(Operation op, int operand, Mode mode) {
        int rank = op.operand(operand).rank();
        boolean hybrid = mode != Mode.WEIGHTS;
        return switch (this) {
            case DENSE, CONV, TRANSPOSED, LOOKUP -> 0;
            case DEPTHWISE -> rank - 1;
            case PRODUCT -> {
                if (operand == 0) yield rank - (op.get(TflNn.ADJ_X) ? 1 : 2);
                // XNNPACK wants a scale for each column of each matrix, which is not along one axis.
                yield hybrid && isPlainProduct(op) ? QuantizedType.PER_TENSOR : rank - (op.get(TflNn.ADJ_Y) ? 2 : 1);
            }
            case GATHER -> Tables.picksRows(op) ? 0 : QuantizedType.PER_TENSOR;
            case RECURRENT -> hybrid || rank == 1 ? QuantizedType.PER_TENSOR : 0;
            case OTHER -> op.is(TflNn.CONV_3D) ? rank - 1 : op.is(TflNn.CONV_3D_TRANSPOSE) ? rank - 2 : 0;
        };
    }

    boolean isTable() {
        return this == GATHER || this == LOOKUP;
    }

    /** Whether there is a kernel for weights of four bits. */
    boolean takesNibbles(Operation op) {
        return this == DENSE || this == CONV || this == LOOKUP || (this == GATHER && Tables.picksRows(op));
    }

    /** Whether the op should get these operands, which are by index, as integers. */
    boolean takes(Operation op, Map<Integer, Tensor> stored) {
        // An op that is copied from its file keeps its old version. Only a recurrent one can be written anew.
        if (op.has(TfliteReader.ORIGIN) && this != RECURRENT) return false;
        if (!stored.containsKey(1) || stored.containsKey(0)) return false;
        QuantizedType type = typeOf(stored.get(1));
        boolean perTensor = type.axis() == QuantizedType.PER_TENSOR;
        if (TflQuantization.fitsNibbles(type) && !takesNibbles(op)) return false;
        if (this != LOOKUP && op.operand(this == TRANSPOSED ? 2 : 0).element() != DType.F32) return false;
        return switch (this) {
            // XNNPACK takes the op, and then rejects four bits with one scale.
            case DENSE -> type.scales().size() == 1 ? !TflQuantization.fitsNibbles(type) : type.axis() == 0;
            case LOOKUP -> perTensor || type.axis() == 0;
            // With groups, the kernel reads scales and offsets that it has only if the scales differ.
            case CONV ->
                op.operand(0).rank() == 4
                        && op.operand(0).shape().dim(3) == op.operand(1).shape().dim(3)
                        && (perTensor || type.axis() == 0)
                        && survivesLargerBatch(op, type);
            // Its hybrid kernel is slower than the float one, and XNNPACK does not take it.
            case DEPTHWISE -> false;
            case TRANSPOSED -> type.axis() == 0;
            case PRODUCT -> perTensor && isPlainProduct(op);
            case RECURRENT ->
                !op.get(TflRecurrent.DIAGONAL_RECURRENT)
                        && stored.keySet().equals(Set.copyOf(operands(op)))
                        && stored.values().stream()
                                .allMatch(each -> typeOf(each).axis() == QuantizedType.PER_TENSOR);
            case GATHER, OTHER -> false;
        };
    }

    /** Whether the options can ask for a zero point for the input. The convolutions choose for themselves. */
    boolean hasAsymmetricOption() {
        return this == DENSE || this == PRODUCT || this == RECURRENT;
    }

    static QuantizedType typeOf(Tensor stored) {
        return (QuantizedType) stored.type().element();
    }

    /** XNNPACK's hybrid convolution crashes when its batch grows. It leaves one of four bits alone. */
    private static boolean survivesLargerBatch(Operation conv, QuantizedType weights) {
        return TflQuantization.fitsNibbles(weights) || conv.operand(0).shape().dim(0) != Shape.UNKNOWN;
    }

    /** With more than one batch axis, the kernel gives rows the scales of other rows. */
    private static boolean isPlainProduct(Operation op) {
        int left = op.operand(0).rank();
        int right = op.operand(1).rank();
        return !op.get(TflNn.ADJ_X) && left >= 2 && left <= 3 && right <= 3;
    }

    private static final class Kinds {
        static final Map<OpDef, Layer> BY_OP = Map.ofEntries(
                Map.entry(TflNn.FULLY_CONNECTED, DENSE),
                Map.entry(TflNn.CONV_2D, CONV),
                Map.entry(TflNn.DEPTHWISE_CONV_2D, DEPTHWISE),
                Map.entry(TflNn.TRANSPOSE_CONV, TRANSPOSED),
                Map.entry(TflNn.BATCH_MATMUL, PRODUCT),
                Map.entry(TflArray.GATHER, GATHER),
                Map.entry(TflEmbedding.EMBEDDING_LOOKUP, LOOKUP),
                Map.entry(TflRecurrent.LSTM, RECURRENT),
                Map.entry(TflRecurrent.UNIDIRECTIONAL_SEQUENCE_LSTM, RECURRENT),
                Map.entry(TflRecurrent.RNN, RECURRENT),
                Map.entry(TflRecurrent.UNIDIRECTIONAL_SEQUENCE_RNN, RECURRENT));

        static final List<OpDef> FLOAT_ONLY = List.of(
                TflNn.CONV_3D,
                TflNn.CONV_3D_TRANSPOSE,
                TflRecurrent.BIDIRECTIONAL_SEQUENCE_LSTM,
                TflRecurrent.BIDIRECTIONAL_SEQUENCE_RNN,
                TflRecurrent.SVDF);
    }
}
