package dev.tenon;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflRecurrent;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloLinear;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Counts the arithmetic of one run of a convolution, matrix product or recurrent layer. An unknown size counts as 1. */
final class MultiplyAdds {
    private static final int BASIC_LSTM_OPERANDS = 5;

    private MultiplyAdds() {}

    /** Is 0 for any other op. */
    static double of(Operation op) {
        if (op.is(TflNn.CONV_2D) || op.is(TflNn.FULLY_CONNECTED)) return sliding(op.result(), op.operand(1), 0);
        if (op.is(TflNn.DEPTHWISE_CONV_2D) || op.is(TflNn.CONV_3D)) return sliding(op.result(), op.operand(1), -1);
        if (op.is(TflNn.TRANSPOSE_CONV) || op.is(TflNn.CONV_3D_TRANSPOSE))
            return sliding(op.operand(2), op.operand(1), -1);
        if (op.is(TflNn.BATCH_MATMUL))
            return size(op.result()) * depth(op, op.get(TflNn.ADJ_X) ? -2 : -1, op.get(TflNn.ADJ_Y) ? -1 : -2);
        if (op.is(HloLinear.DOT)) return size(op.result()) * depth(op, -1, 0);
        if (op.is(HloLinear.DOT_GENERAL)) return contraction(op, op.get(HloAttrs.DOT_AXES));
        if (op.is(HloLinear.CONVOLUTION) || op.is(HloLinear.DYNAMIC_CONV))
            return convolution(op, op.get(HloAttrs.CONV_AXES));
        return recurrent(op);
    }

    private static double contraction(Operation op, DotAxes axes) {
        double count = size(op.result());
        for (int i = 0; i < axes.lhsContracted().size(); i++)
            count *= depth(op, axes.lhsContracted().get(i), axes.rhsContracted().get(i));
        return count;
    }

    /** A dilated input makes a transposed convolution, whose holes are not multiplied. */
    private static double convolution(Operation op, ConvAxes axes) {
        boolean isTransposed = op.has(HloAttrs.LHS_DILATION)
                && Arrays.stream(op.get(HloAttrs.LHS_DILATION)).anyMatch(step -> step > 1);
        if (!isTransposed)
            return sliding(op.result(), op.operand(1), axes.kernel().batch());
        return rows(op.operand(0), axes.input().feature()) * size(op.operand(1));
    }

    /** Each step of each sequence meets every matrix of weights once. */
    private static double recurrent(Operation op) {
        if (op.is(TflRecurrent.LSTM) && op.operandCount() == BASIC_LSTM_OPERANDS) return steps(op, 2);
        if (op.is(TflRecurrent.LSTM) || op.is(TflRecurrent.UNIDIRECTIONAL_SEQUENCE_LSTM)) return lstm(op, 1);
        // The second direction starts at operand 18, and the weights of an auxiliary input at 40.
        if (op.is(TflRecurrent.BIDIRECTIONAL_SEQUENCE_LSTM))
            return lstm(op, 1)
                    + lstm(op, 18)
                    + steps(op, IntStream.range(40, 48).toArray());
        if (op.is(TflRecurrent.RNN) || op.is(TflRecurrent.UNIDIRECTIONAL_SEQUENCE_RNN) || op.is(TflRecurrent.SVDF))
            return steps(op, 1, 2);
        return op.is(TflRecurrent.BIDIRECTIONAL_SEQUENCE_RNN) ? steps(op, 1, 2, 5, 6, 10, 11) : 0;
    }

    /** Eight matrices for the gates, and a projection after the peepholes and biases. */
    private static double lstm(Operation op, int first) {
        return steps(op, IntStream.range(first, first + 8).toArray()) + steps(op, first + 15);
    }

    private static double steps(Operation op, int... matrices) {
        double weights = 0;
        for (int index : matrices)
            if (index < op.operandCount() && !op.operand(index).isNone()) weights += size(op.operand(index));
        return rows(op.operand(0), -1) * weights;
    }

    /** Each element meets the part of the filter that belongs to its channel. */
    private static double sliding(Value elements, Value filter, int channelAxis) {
        return size(elements) * rows(filter, channelAxis);
    }

    /** The length of the axis that two operands share, which either may know. */
    private static long depth(Operation op, int leftAxis, int rightAxis) {
        return Math.max(dim(op.operand(0), leftAxis), dim(op.operand(1), rightAxis));
    }

    private static double rows(Value value, int axis) {
        return size(value) / Math.max(1, dim(value, axis));
    }

    private static double size(Value value) {
        double size = 1;
        for (int axis = 0; axis < value.rank(); axis++) size *= dim(value, axis);
        return size;
    }

    private static long dim(Value value, int axis) {
        int at = axis < 0 ? axis + value.rank() : axis;
        if (at < 0 || at >= value.rank()) return 1;
        return value.shape().dim(at) == Shape.UNKNOWN ? 1 : value.shape().dim(at);
    }
}
