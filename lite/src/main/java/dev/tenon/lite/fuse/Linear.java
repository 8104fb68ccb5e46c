package dev.tenon.lite.fuse;

import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where an op that multiplies by weights and adds a bias keeps its operands, and which axes its weights have. */
public enum Linear {
    CONV(TflNn.CONV_2D, 0, 2, 0, 3),
    DEPTHWISE(TflNn.DEPTHWISE_CONV_2D, 0, 2, 3, 3),
    DENSE(TflNn.FULLY_CONNECTED, 0, 2, 0, 1),
    TRANSPOSED(TflNn.TRANSPOSE_CONV, 2, 3, 0, 3),
    CONV_3D(TflNn.CONV_3D, 0, 2, 4, 3),
    TRANSPOSED_3D(TflNn.CONV_3D_TRANSPOSE, 2, 3, 3, 4);

    public static final int WEIGHTS = 1;

    public static final List<TflOp> OPS =
            Arrays.stream(values()).map(each -> each.def).toList();

    @SuppressWarnings("ImmutableEnumChecker") // a declaration does not change once its dialect is loaded
    private final TflOp def;

    public final int input;
    public final int bias;
    public final int outputAxis;
    public final int inputAxis;

    Linear(TflOp def, int input, int bias, int outputAxis, int inputAxis) {
        this.def = def;
        this.input = input;
        this.bias = bias;
        this.outputAxis = outputAxis;
        this.inputAxis = inputAxis;
    }

    public static Linear of(Operation op) {
        return values()[OPS.indexOf(op.def())];
    }

    /** Null if the bias is left out. An op from a file may not even have the operand. */
    public static @Nullable Value biasOf(Operation op) {
        int position = of(op).bias;
        return position >= op.operandCount() || op.operand(position).isNone() ? null : op.operand(position);
    }

    /** The bias that a fusion may replace, which is zero if it is left out. */
    Tensor bias(Match m, Operation op) {
        m.require(bias < op.operandCount(), "it has no operand for a bias");
        Value given = biasOf(op);
        if (given != null) return m.requireConstant(given, "the bias");
        long channels = op.operand(WEIGHTS).shape().dim(outputAxis);
        m.require(channels != Shape.UNKNOWN, "the number of channels is unknown");
        return Tensor.splat(Shape.of(channels), Tensor.scalar(DType.F32, 0));
    }

    /** The weights times one factor per index of an axis. */
    static Tensor scaledWeights(Match m, Operation op, Tensor factors, int axis) {
        Tensor weights = m.requireConstant(op.operand(WEIGHTS), "the weights");
        m.require(
                op.operand(WEIGHTS).hasOneUse() || weights.byteSize() <= Folding.MAX_GROWTH,
                "the weights are shared, and would be stored twice");
        return m.evaluate(TflMath.MUL, weights, along(factors, axis, weights.rank()));
    }

    /** A vector as a tensor that broadcasts along one axis. */
    static Tensor along(Tensor vector, int axis, int rank) {
        long[] dims = new long[rank];
        Arrays.fill(dims, 1);
        dims[axis] = vector.size();
        return vector.reshape(dims);
    }

    /** A constant as a vector, if it varies along the last axis of {@code value} at most and leaves its shape alone. */
    static Tensor perChannel(Match m, Tensor constant, Value value, String what) {
        boolean lastAxisOnly = constant.rank() == 0 || constant.shape().dim(constant.rank() - 1) == constant.size();
        m.require(lastAxisOnly && constant.shape().broadcastsTo(value.shape()), "the " + what + " is not per channel");
        return constant.reshape(constant.size());
    }
}
