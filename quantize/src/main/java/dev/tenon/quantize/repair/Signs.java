package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.ABS;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.CAST;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.EXP;
import static dev.tenon.lite.ops.TflMath.LOGISTIC;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MEAN;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.REDUCE_MAX;
import static dev.tenon.lite.ops.TflMath.REDUCE_MIN;
import static dev.tenon.lite.ops.TflMath.RELU;
import static dev.tenon.lite.ops.TflMath.RELU6;
import static dev.tenon.lite.ops.TflMath.RELU_0_TO_1;
import static dev.tenon.lite.ops.TflMath.RSQRT;
import static dev.tenon.lite.ops.TflMath.SQRT;
import static dev.tenon.lite.ops.TflMath.SQUARE;
import static dev.tenon.lite.ops.TflMath.SQUARED_DIFFERENCE;
import static dev.tenon.lite.ops.TflMath.SUM;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import java.util.Arrays;
import java.util.List;

/** Proves that values are never negative. The integer rsqrt kernel stops the model if it is given one that is. */
final class Signs {
    private static final List<TflOp> ALWAYS = List.of(
            RELU, RELU6, RELU_0_TO_1, ABS, SQUARE, SQUARED_DIFFERENCE, EXP, LOGISTIC, SQRT, RSQRT, TflNn.SOFTMAX);
    private static final List<TflOp> LIKE_FIRST =
            List.of(SUM, MEAN, REDUCE_MAX, REDUCE_MIN, TflNn.AVERAGE_POOL_2D, TflNn.MAX_POOL_2D);
    private static final List<TflOp> LIKE_BOTH = List.of(ADD, MUL, DIV, MINIMUM);
    private static final int MAX_DEPTH = 10;

    private Signs() {}

    static boolean isNeverNegative(Value value) {
        return holds(value, MAX_DEPTH);
    }

    static boolean isPositive(Value value) {
        Operation op = value.producer();
        return op != null
                && (op.is(ADD) || op.is(MAXIMUM))
                && isNeverNegative(value)
                && op.operands().stream().map(Flags::repeated).anyMatch(floor -> floor != null && floor.asDouble() > 0);
    }

    private static boolean holds(Value value, int depth) {
        Tensor constant = value.constant();
        if (constant != null) return Arrays.stream(constant.doubles()).allMatch(each -> each >= 0);
        Operation op = value.producer();
        if (op == null || depth == 0) return false;
        Activation activation = op.get(Activation.ACTIVATION);
        if (ALWAYS.contains(op.def()) || activation == Activation.RELU || activation == Activation.RELU6) return true;
        if (op.is(CAST)) return op.operand(0).element() == DType.BOOL;
        if (op.is(MUL) && op.operand(0) == op.operand(1)) return true;
        if (op.is(MAXIMUM)) return holds(op.operand(0), depth - 1) || holds(op.operand(1), depth - 1);
        if (LIKE_BOTH.contains(op.def())) return holds(op.operand(0), depth - 1) && holds(op.operand(1), depth - 1);
        return (LIKE_FIRST.contains(op.def()) || Flags.MOVES.contains(op.def())) && holds(op.operand(0), depth - 1);
    }
}
