package dev.tenon.lite.target;

import static dev.tenon.lite.ops.TflArray.CONCATENATION;
import static dev.tenon.lite.ops.TflArray.GATHER;
import static dev.tenon.lite.ops.TflArray.MIRROR_PAD;
import static dev.tenon.lite.ops.TflArray.ONE_HOT;
import static dev.tenon.lite.ops.TflArray.PAD;
import static dev.tenon.lite.ops.TflArray.PADV2;
import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflArray.SLICE;
import static dev.tenon.lite.ops.TflArray.SPLIT_V;
import static dev.tenon.lite.ops.TflArray.STRIDED_SLICE;
import static dev.tenon.lite.ops.TflArray.TILE;
import static dev.tenon.lite.ops.TflArray.TRANSPOSE;
import static dev.tenon.lite.ops.TflMath.CAST;
import static dev.tenon.lite.ops.TflMath.CUMSUM;
import static dev.tenon.lite.ops.TflMath.EQUAL;
import static dev.tenon.lite.ops.TflMath.GREATER;
import static dev.tenon.lite.ops.TflMath.GREATER_EQUAL;
import static dev.tenon.lite.ops.TflMath.LESS;
import static dev.tenon.lite.ops.TflMath.LESS_EQUAL;
import static dev.tenon.lite.ops.TflMath.LOGICAL_AND;
import static dev.tenon.lite.ops.TflMath.MEAN;
import static dev.tenon.lite.ops.TflMath.NOT_EQUAL;
import static dev.tenon.lite.ops.TflMath.PRELU;
import static dev.tenon.lite.ops.TflMath.REDUCE_MAX;
import static dev.tenon.lite.ops.TflMath.REDUCE_MIN;
import static dev.tenon.lite.ops.TflMath.REDUCE_PROD;
import static dev.tenon.lite.ops.TflMath.SELECT;
import static dev.tenon.lite.ops.TflMath.SELECT_V2;
import static dev.tenon.lite.ops.TflMath.SUM;
import static dev.tenon.lite.ops.TflNn.BETA;
import static dev.tenon.lite.ops.TflNn.CONV_2D;
import static dev.tenon.lite.ops.TflNn.DEPTHWISE_CONV_2D;
import static dev.tenon.lite.ops.TflNn.DEPTH_MULTIPLIER;
import static dev.tenon.lite.ops.TflNn.FULLY_CONNECTED;
import static dev.tenon.lite.ops.TflNn.RESIZE_BILINEAR;
import static dev.tenon.lite.ops.TflNn.RESIZE_NEAREST_NEIGHBOR;
import static dev.tenon.lite.ops.TflNn.TRANSPOSE_CONV;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lite.ops.TflOp;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the GPU delegate of runtime 2.19 takes: the ops that it has a parser for, within its compatibility checks. */
final class GpuDelegate {
    static final int MAX_RANK = 4;

    private static final Set<OpDef> COMPARISONS = Set.of(EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL);

    /** Ops whose operands after the first must be constant. */
    private static final Set<OpDef> CONFIGURED = Set.of(
            CUMSUM,
            MEAN,
            SUM,
            REDUCE_MAX,
            REDUCE_MIN,
            REDUCE_PROD,
            PAD,
            PADV2,
            MIRROR_PAD,
            ONE_HOT,
            RESHAPE,
            SLICE,
            STRIDED_SLICE,
            SPLIT_V,
            TILE,
            TRANSPOSE,
            RESIZE_BILINEAR,
            RESIZE_NEAREST_NEIGHBOR,
            PRELU);

    /** By name, since some are declared only where they are made. */
    private static final Set<String> OTHERS = Set.of("""
            abs add add_n average_pool_2d batch_matmul cast concatenation conv_2d cos densify depth_to_space
            depthwise_conv_2d dequantize div elu exp floor floor_div floor_mod fully_connected gather gelu hard_swish
            leaky_relu log logical_and logistic lstm max_pool_2d maximum minimum mul neg pack pow quantize relu relu6
            relu_n1_to_1 rsqrt select select_v2 sign sin softmax space_to_depth split sqrt square squared_difference
            sub tanh transpose_conv unpack""".split("\\s+"));

    /** The newest op version that a parser takes, where a file can have a newer one. */
    private static final Map<OpDef, Integer> NEWEST = Map.of(
            CONCATENATION,
            2,
            CONV_2D,
            6,
            DEPTHWISE_CONV_2D,
            6,
            FULLY_CONNECTED,
            9,
            GATHER,
            1,
            PAD,
            2,
            PADV2,
            2,
            SLICE,
            2,
            STRIDED_SLICE,
            4,
            TRANSPOSE_CONV,
            3);

    private GpuDelegate() {}

    /** Why the delegate leaves an operator to the CPU; null if it takes it. */
    static @Nullable String refusal(Operation op) {
        OpDef def = op.def();
        if (!COMPARISONS.contains(def) && !CONFIGURED.contains(def) && !OTHERS.contains(def.shortName())) {
            return "the GPU delegate has no such op";
        }
        if (Operators.highestRank(op) > MAX_RANK) return "the GPU delegate takes at most " + MAX_RANK + " dimensions";
        if (CONFIGURED.contains(def) && !op.operands().stream().skip(1).allMatch(Operators::isFixed)) {
            return "the GPU delegate needs every operand but the first to be constant";
        }
        for (Value value : Operators.tensors(op)) {
            if (!Operators.isFixed(value) && !takesType(op, value))
                return "the GPU delegate does not take " + value.element() + " here";
        }
        String need = unmetNeed(op);
        return need == null ? null : "the GPU delegate needs " + need;
    }

    private static boolean takesType(Operation op, Value value) {
        DType type = Operators.storage(value);
        if (value.element() instanceof QuantizedType) return type == DType.I8 || type == DType.U8;
        boolean isResult = op.equals(value.producer());
        if (type == DType.I32) return op.is(CAST) || (!isResult && (op.is(ONE_HOT) || op.is(GATHER)));
        if (type != DType.BOOL) return type == DType.F32 || type == DType.F16;
        return op.is(CAST) || op.is(LOGICAL_AND) || (isResult ? COMPARISONS.contains(op.def()) : isSelect(op));
    }

    private static @Nullable String unmetNeed(Operation op) {
        Integer newest = NEWEST.get(op.def());
        if (newest != null && ((TflOp) op.def()).version(op) > newest) return "an op version of at most " + newest;
        Value x = op.operand(0);
        return switch (op.def().shortName()) {
            case "add", "mul" -> unless(ranksAgree(x.shape(), op.operand(1).shape()), "operands of equal rank");
            case "add_n" -> unless(op.operandCount() == 2, "exactly two operands");
            case "cast" ->
                unless(x.element() == DType.F32 || op.result().element() == DType.F32, "a cast to or from f32");
            case "depthwise_conv_2d" ->
                unless(
                        op.get(DEPTH_MULTIPLIER) == 1 || x.shape().dim(3) == 1,
                        "a depth multiplier of 1, or one input channel");
            case "fully_connected" ->
                unless(
                        !Operators.isFixed(x) && !op.operands().stream().noneMatch(Operators::isFixed),
                        "a computed input, and constant weights or bias");
            case "gather" ->
                unless(op.operand(1).rank() == 1 && op.operand(1).element() == DType.I32, "a vector of i32 indices");
            case "mirror_pad" ->
                op.get(ArrayAttrs.MODE) == ArrayAttrs.Mirror.REFLECT ? imageRank(x) : "the mode REFLECT";
            case "one_hot" -> unless(isRowOfIndices(op), "the last axis, and indices in one row");
            case "pad", "padv2", "slice" -> imageRank(x);
            case "select", "select_v2" ->
                unless(
                        isChoice(op, 1) && isChoice(op, 2),
                        "choices that are scalars or have the result's shape, and no constant matrix");
            case "softmax" -> unless(op.get(BETA) == 1, "a beta of 1");
            case "strided_slice" -> changesRank(op) ? "a slice that neither adds nor drops axes" : imageRank(x);
            default -> null;
        };
    }

    static boolean changesRank(Operation slice) {
        return (slice.get(ArrayAttrs.SHRINK_AXIS_MASK)
                        | slice.get(ArrayAttrs.NEW_AXIS_MASK)
                        | slice.get(ArrayAttrs.ELLIPSIS_MASK))
                != 0;
    }

    /** The delegate reads the first axis of any tensor as its batch, so most shapes of unequal rank do not line up. */
    static boolean ranksAgree(Shape a, Shape b) {
        if (a.rank() < b.rank()) return ranksAgree(b, a);
        if (b.rank() <= 1 || a.rank() == b.rank()) return true;
        if (a.rank() != 4) return false;
        if (b.rank() == 3) return a.dim(0) == 1;
        return a.dim(0) == b.dim(0) && (a.dim(3) == b.dim(1) || b.size() == 1);
    }

    private static boolean isSelect(Operation op) {
        return op.is(SELECT) || op.is(SELECT_V2);
    }

    private static boolean isChoice(Operation select, int index) {
        Value choice = select.operand(index);
        if (choice.rank() == 2 && Operators.isFixed(choice)) return false;
        return choice.shape().equals(select.result().shape())
                || choice.rank() == 0
                || choice.shape().equals(Shape.of(1));
    }

    private static boolean isRowOfIndices(Operation oneHot) {
        Shape indices = oneHot.operand(0).shape();
        for (int axis = indices.rank() > 3 ? 1 : 0; axis < indices.rank() - 1; axis++)
            if (indices.dim(axis) != 1) return false;
        return oneHot.get(ArrayAttrs.ONE_HOT_AXIS) == -1;
    }

    private static @Nullable String imageRank(Value x) {
        return unless(x.rank() >= 3, "3 or 4 dimensions");
    }

    private static @Nullable String unless(boolean met, String need) {
        return met ? null : need;
    }
}
