package dev.tenon.quantize.integer;

import static dev.tenon.ir.Tensor.ints;
import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.kernels.ArrayAttrs.BLOCK_SIZE;
import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflNn.PADDING;
import static dev.tenon.lite.ops.TflNn.STRIDE_H;
import static dev.tenon.lite.ops.TflNn.STRIDE_W;
import static dev.tenon.quantize.integer.Net.number;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Resize;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflEmbedding;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** One op each. Sizes are unequal, so that a scale on the wrong axis cannot pass. */
final class OpCases {
    /** The op's operands and attributes are added by {@code draft}. */
    record OpCase(TflOp def, String variant, Function<Net, Draft> draft) {
        Net net() {
            Net net = new Net();
            return net.returning(draft.apply(net).build().results().toArray(Value[]::new));
        }

        @Override
        public String toString() {
            return (def.shortName() + " " + variant).strip();
        }
    }

    private final List<OpCase> cases = new ArrayList<>();

    private OpCases() {}

    static List<OpCase> all() {
        OpCases all = new OpCases();
        all.weighted();
        all.elementwise();
        all.reducing();
        all.moving();
        return all.cases;
    }

    private void add(String variant, Function<Net, Draft> draft) {
        cases.add(new OpCase((TflOp) draft.apply(new Net()).build().def(), variant, draft));
    }

    private void add(Function<Net, Draft> draft) {
        add("", draft);
    }

    private static Tensor scalar(int value) {
        return Tensor.scalar(DType.I32, value);
    }

    private void weighted() {
        add(n -> n.op(TflNn.CONV_2D, n.x(2, 7, 9, 16), n.w(24, 3, 2, 16), n.w(24))
                .set(PADDING, Padding.SAME)
                .set(STRIDE_H, 2)
                .set(ACTIVATION, Activation.RELU));
        add(
                "grouped and dilated",
                n -> n.op(TflNn.CONV_2D, n.x(1, 7, 9, 32), n.w(12, 3, 2, 16), n.w(12))
                        .set(PADDING, Padding.VALID)
                        .set(TflNn.DILATION_W, 2));
        add(
                "to one channel",
                n -> n.op(TflNn.CONV_2D, n.x(1, 7, 9, 5), n.w(1, 1, 1, 5), n.w(1))
                        .set(PADDING, Padding.VALID));
        add(
                "by a computed filter",
                n -> n.op(TflNn.CONV_2D, n.x(1, 7, 9, 3), n.x(4, 2, 2, 3), n.w(4))
                        .set(PADDING, Padding.VALID));
        add(n -> n.op(TflNn.DEPTHWISE_CONV_2D, n.x(2, 7, 9, 64), n.w(1, 3, 3, 128), n.w(128))
                .set(PADDING, Padding.SAME)
                .set(TflNn.DEPTH_MULTIPLIER, 2));
        for (boolean biased : List.of(true, false)) {
            String variant = biased ? "" : "without a bias";
            add(
                    variant,
                    n -> n.op(
                                    TflNn.TRANSPOSE_CONV,
                                    ints(1, 8, 10, 12),
                                    n.w(12, 3, 3, 16),
                                    n.x(1, 4, 5, 16),
                                    biased ? n.w(12) : n.call(Tfl.NO_VALUE))
                            .set(PADDING, Padding.SAME)
                            .set(STRIDE_H, 2)
                            .set(STRIDE_W, 2));
            add(
                    variant,
                    n -> n.op(
                                    TflNn.FULLY_CONNECTED,
                                    n.x(2, 3, 64),
                                    n.w(20, 64),
                                    biased ? n.w(20) : n.call(Tfl.NO_VALUE))
                            .set(TflNn.KEEP_NUM_DIMS, true));
        }
        add("by computed weights", n -> n.op(TflNn.FULLY_CONNECTED, n.x(3, 16), n.x(5, 16), n.call(Tfl.NO_VALUE)));
        add(n -> n.op(TflNn.BATCH_MATMUL, n.x(2, 3, 16), n.x(2, 5, 16)).set(TflNn.ADJ_Y, true));
        add(
                "flipped",
                n -> n.op(TflNn.BATCH_MATMUL, n.x(2, 16, 3), n.x(2, 16, 5)).set(TflNn.ADJ_X, true));
        add("by a constant", n -> n.op(TflNn.BATCH_MATMUL, n.x(2, 3, 32), n.w(2, 32, 20)));
        add("of a constant", n -> n.op(TflNn.BATCH_MATMUL, n.w(20, 64), n.x(2, 64, 3)));
    }

    private void elementwise() {
        for (TflOp def : List.of(
                TflMath.ADD, TflMath.SUB, TflMath.MUL, TflMath.SQUARED_DIFFERENCE, TflMath.MAXIMUM, TflMath.MINIMUM)) {
            add(n -> n.op(def, n.x(3, 20), n.x(3, 20)));
            add("broadcasting", n -> n.op(def, n.x(2, 1, 4, 5), n.x(3, 4, 1)));
            add("of a constant", n -> n.op(def, n.w(20), n.x(3, 20)));
            add("with a number", n -> n.op(def, n.x(3, 20), number(0.7)));
        }
        for (TflOp def : List.of(TflMath.ADD, TflMath.SUB, TflMath.MUL)) {
            add("clamped", n -> n.op(def, n.x(3, 20), n.x(20)).set(ACTIVATION, Activation.RELU_N1_TO_1));
            add("of rank 6", n -> n.op(def, n.x(2, 1, 2, 1, 3, 2), n.x(1, 3, 1, 2, 1, 2)));
        }
        for (TflOp def : List.of(
                TflMath.ABS,
                TflMath.RELU,
                TflMath.RELU_N1_TO_1,
                TflMath.RELU_0_TO_1,
                TflMath.HARD_SWISH,
                TflMath.ELU,
                TflMath.GELU,
                TflMath.EXP,
                TflMath.LOGISTIC,
                TflMath.TANH,
                TflNn.SOFTMAX,
                TflNn.LOG_SOFTMAX,
                TflNn.L2_NORMALIZATION)) add(n -> n.op(def, n.x(12, 5)));
        add(n -> n.op(TflMath.RELU6, n.between(-3, 9, 60)));
        add(n -> n.op(TflMath.LOG, n.between(0.5, 4, 60)));
        add(n -> n.op(TflMath.RSQRT, n.between(0.5, 4, 60)));
        add(n -> n.op(TflMath.LEAKY_RELU, n.x(60)).set(TflMath.ALPHA, 0.3f));
        add("with a negative slope", n -> n.op(TflMath.LEAKY_RELU, n.x(60)).set(TflMath.ALPHA, -2f));
        add(n -> n.op(TflMath.PRELU, n.x(1, 3, 4, 5), n.w(1, 1, 5)));
        add(n -> n.op(TflMath.SELECT, n.flags(3, 20), n.x(3, 20), n.x(3, 20)));
        add(n -> n.op(TflMath.SELECT_V2, n.flags(20), n.x(3, 20), number(-3)));
        // Values are far enough apart for rounding to keep their order.
        Tensor left = Tensor.ofFloats(Shape.of(2, 3), -1, 0, 2, 1, 3, -0.5f);
        Tensor right = Tensor.ofFloats(Shape.of(3), -2, 0, 5);
        for (TflOp def : List.of(
                TflMath.EQUAL,
                TflMath.NOT_EQUAL,
                TflMath.LESS,
                TflMath.LESS_EQUAL,
                TflMath.GREATER,
                TflMath.GREATER_EQUAL)) add(n -> n.op(def, n.given(left), n.given(right)));
        for (TflOp def : List.of(TflMath.ARG_MAX, TflMath.ARG_MIN))
            add(n -> n.op(def, n.given(left), scalar(1)).element(DType.I32));
        add(n -> n.op(TflArray.TOPK_V2, n.given(left), scalar(2)));
    }

    private void reducing() {
        for (TflOp def : List.of(TflMath.MEAN, TflMath.SUM, TflMath.REDUCE_MAX, TflMath.REDUCE_MIN)) {
            add("of images", n -> n.op(def, n.x(2, 3, 4, 5), ints(1, 2)).set(TflMath.KEEP_DIMS, true));
            add("of rows", n -> n.op(def, n.x(9, 7), ints(-1)));
        }
        for (TflOp def : List.of(TflNn.AVERAGE_POOL_2D, TflNn.MAX_POOL_2D)) {
            add(n -> n.op(def, n.x(1, 7, 9, 3))
                    .set(PADDING, Padding.SAME)
                    .set(TflNn.FILTER_H, 3)
                    .set(TflNn.FILTER_W, 2)
                    .set(STRIDE_H, 2));
        }
        for (TflOp def : List.of(TflNn.RESIZE_BILINEAR, TflNn.RESIZE_NEAREST_NEIGHBOR))
            add(n -> n.op(def, n.x(1, 3, 4, 2), ints(6, 8)).set(Resize.HALF_PIXEL_CENTERS, true));
    }

    private void moving() {
        Tensor border = ints(1, 2, 0, 1).reshape(2, 2);
        add(n -> n.op(TflArray.RESHAPE, n.x(3, 4), ints(2, 6)));
        add(n -> n.op(TflArray.SQUEEZE, n.x(3, 1, 4)));
        add(n -> n.op(TflArray.EXPAND_DIMS, n.x(3, 4), scalar(1)));
        add(n -> n.op(TflArray.TRANSPOSE, n.x(2, 3, 4), ints(2, 0, 1)));
        add(n -> n.op(TflArray.REVERSE_V2, n.x(3, 4), ints(1)));
        add(n -> n.op(TflArray.REVERSE_SEQUENCE, n.x(2, 4), ints(3, 2)).set(ArrayAttrs.SEQ_DIM, 1));
        add(n -> n.op(TflArray.CONCATENATION, n.x(3, 4), n.w(3, 1), n.x(3, 2)).set(AXIS, 1));
        add(n -> n.op(TflArray.PACK, n.x(3, 4), n.x(3, 4)).set(AXIS, 1));
        add(n -> n.op(TflArray.UNPACK, n.x(2, 9)).types(Collections.nCopies(2, TensorType.of(DType.F32, 9))));
        add(n -> n.op(TflArray.SPLIT, scalar(1), n.x(3, 4))
                .types(Collections.nCopies(2, TensorType.of(DType.F32, 3, 2))));
        add(n -> n.op(TflArray.SPLIT_V, n.x(3, 5), ints(2, 3), scalar(1))
                .types(Collections.nCopies(2, TensorType.unranked(DType.F32))));
        add(n -> n.op(TflArray.SLICE, n.x(4, 5), ints(1, 1), ints(2, 3)));
        add(n -> n.op(TflArray.STRIDED_SLICE, n.x(4, 5), ints(1, 0), ints(4, 5), ints(1, 2)));
        add(n -> n.op(TflArray.GATHER, n.x(4, 5), ints(3, 0)).set(AXIS, 1));
        add("from a table", n -> n.op(TflArray.GATHER, n.w(50, 32), n.given(ints(3, 0, 49))));
        add(n -> n.op(TflArray.GATHER_ND, n.x(4, 5), ints(3, 0).reshape(2, 1)));
        add(n -> n.op(TflEmbedding.EMBEDDING_LOOKUP, n.given(ints(3, 0, 49)), n.w(50, 32)));
        add(n -> n.op(TflArray.PAD, n.x(3, 4), border));
        add(n -> n.op(TflArray.PADV2, n.x(3, 4), border, number(-4)));
        add(n -> n.op(TflArray.MIRROR_PAD, n.x(3, 4), border).set(ArrayAttrs.MODE, ArrayAttrs.Mirror.REFLECT));
        add(n -> n.op(TflArray.TILE, n.x(3, 4), ints(2, 3)));
        add(n -> n.op(TflArray.BROADCAST_TO, n.x(3, 1), ints(2, 3, 4)));
        add(n -> n.op(TflArray.FILL, ints(2, 3), n.x()));
        add(n -> n.op(TflArray.SPARSE_TO_DENSE, ints(1, 4, 5), ints(7), n.x(3), number(0.5)));
        add(n -> n.op(TflControl.DYNAMIC_UPDATE_SLICE, n.x(4, 5), n.x(2, 3), n.given(ints(1, 2))));
        add(n -> n.op(TflArray.MATRIX_SET_DIAG, n.x(2, 3, 3), n.x(2, 3)));
        add(n -> n.op(TflArray.SPACE_TO_BATCH_ND, n.x(1, 3, 5, 2), ints(2, 3), border));
        add(n -> n.op(TflArray.BATCH_TO_SPACE_ND, n.x(6, 3, 2, 2), ints(2, 3), border));
        add(n -> n.op(TflArray.SPACE_TO_DEPTH, n.x(1, 4, 6, 2)).set(BLOCK_SIZE, 2));
        add(n -> n.op(TflArray.DEPTH_TO_SPACE, n.x(1, 2, 3, 8)).set(BLOCK_SIZE, 2));
        add(n -> n.op(TflArray.SHAPE, n.call(TflMath.ABS, n.x(3, 4))).element(DType.I32));
        add(n -> n.op(TflArray.RANK, n.call(TflMath.ABS, n.x(3, 4))));
    }
}
