package dev.tenon.lite.ops;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Value;
import java.util.function.ToIntFunction;

/** The op versions that depend on how several tensors are quantized. A hybrid op has integer weights and float input. */
enum QuantizedVersion implements ToIntFunction<Operation> {
    ADD,
    SUB,
    MUL,
    CONV,
    DEPTHWISE_CONV,
    TRANSPOSE_CONV,
    FULLY_CONNECTED,
    BATCH_MATMUL,
    EMBEDDING_LOOKUP,
    LSTM,
    SEQUENCE_LAYER,
    SVDF;

    @Override
    public int applyAsInt(Operation op) {
        // The input gate of an LSTM is optional, so its forget gate is asked.
        Value weights = op.operand(op.operandCount() > TflRecurrent.OUTPUT_STATE ? 2 : 1);
        if (weights.isNone() || !(weights.element() instanceof QuantizedType type)) return 1;
        DType input = op.operand(this == TRANSPOSE_CONV ? 2 : 0).dtype();
        boolean perAxis = type.axis() != QuantizedType.PER_TENSOR;
        if (TflQuantization.isPacked(weights)) return this == CONV ? 7 : this == FULLY_CONNECTED ? 12 : 4;
        if (input == DType.F32 && type.storage() == DType.I8) return hybrid(op, perAxis);
        boolean wide = input == DType.I16;
        return switch (this) {
            case ADD -> wide && !op.get(TflQuantization.POT_SCALE_INT16) ? 3 : 1;
            case SUB -> wide && !op.get(TflQuantization.POT_SCALE_INT16) ? 5 : 1;
            case MUL -> scale(op.operand(0)) * scale(weights) >= scale(op.result()) ? 3 : 1;
            case CONV -> wide && statesBiasType(op) ? 8 : 1;
            case TRANSPOSE_CONV -> wide && statesBiasType(op) ? 5 : 1;
            case FULLY_CONNECTED -> {
                if (wide && statesBiasType(op)) yield 11;
                yield op.get(TflQuantization.WEIGHTS_FORMAT) == TflQuantization.WeightsFormat.DEFAULT ? 1 : 2;
            }
            case EMBEDDING_LOOKUP -> perAxis ? 4 : 1;
            default -> 1;
        };
    }

    private int hybrid(Operation op, boolean perAxis) {
        boolean asymmetric = op.get(TflQuantization.ASYMMETRIC_INPUTS);
        return switch (this) {
            case CONV -> perAxis ? 5 : 2;
            case DEPTHWISE_CONV -> perAxis ? 6 : 4;
            case TRANSPOSE_CONV -> 2;
            case FULLY_CONNECTED -> perAxis ? 12 : asymmetric ? 9 : 3;
            case BATCH_MATMUL -> asymmetric ? 4 : 1;
            case LSTM -> asymmetric ? 4 : 3;
            case SEQUENCE_LAYER -> asymmetric ? 3 : 2;
            case SVDF -> asymmetric ? 4 : 2;
            case ADD, SUB, MUL, EMBEDDING_LOOKUP -> 1;
        };
    }

    private static boolean statesBiasType(Operation op) {
        return op.get(TflQuantization.BIAS_TYPE) != DType.F32;
    }

    private static double scale(Value value) {
        return value.element() instanceof QuantizedType type ? type.scales().getFirst() : Double.NaN;
    }
}
