package dev.tenon.quantize.integer;

import static dev.tenon.ir.DType.I8;
import static dev.tenon.quantize.integer.Scheme.Kind.JUDGING;
import static dev.tenon.quantize.integer.Scheme.Kind.LOG_PROBABILITY;
import static dev.tenon.quantize.integer.Scheme.Kind.MEASURING;
import static dev.tenon.quantize.integer.Scheme.Kind.MOVING;
import static dev.tenon.quantize.integer.Scheme.Kind.PROBABILITY;
import static dev.tenon.quantize.integer.Scheme.Kind.RESCALING;
import static dev.tenon.quantize.integer.Scheme.Kind.TIED;
import static dev.tenon.quantize.integer.Scheme.Kind.UNIT;
import static dev.tenon.quantize.integer.Scheme.Kind.WEIGHTED;
import static dev.tenon.quantize.integer.Scheme.row;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflEmbedding;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.lite.ops.TflRecurrent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One row for each builtin that Tenon makes integer. Some that take integers are left out: {@code matrix_diag} and
 * {@code scatter_nd} fill with the integer 0 rather than the zero point, {@code reduce_prod} rounds after each factor,
 * and {@code unique} would find other elements.
 */
final class Schemes {
    static final List<Scheme> ALL = List.of(
            weighted(TflNn.CONV_2D),
            weighted(TflNn.DEPTHWISE_CONV_2D),
            weighted(TflNn.TRANSPOSE_CONV),
            weighted(TflNn.FULLY_CONNECTED),
            row(TflRecurrent.UNIDIRECTIONAL_SEQUENCE_LSTM, Scheme.Kind.RECURRENT)
                    .with(Limit.PLAIN_LSTM, Limit.CELL_FITS),
            new Scheme(TflMath.FAKE_QUANT, Scheme.Kind.TRAINED, List.of(I8, DType.I16), Floor.NONE, List.of()),
            row(TflNn.BATCH_MATMUL, RESCALING).with(Floor.PRODUCT),
            row(TflMath.ADD, RESCALING).with(Floor.OPERAND),
            row(TflMath.SUB, RESCALING).with(Floor.OPERAND),
            row(TflMath.MUL, RESCALING).with(Floor.PRODUCT),
            row(TflMath.SQUARED_DIFFERENCE, RESCALING).with(Floor.SQUARE),
            row(TflMath.MEAN, RESCALING).with(Floor.OPERAND).with(Limit.TERMS),
            // On 16 bits the kernel does not rescale, and wraps around.
            row(TflMath.SUM, RESCALING).only(I8).with(Floor.OPERAND).with(Limit.TERMS),
            row(TflMath.ABS, RESCALING).with(Floor.OPERAND),
            row(TflMath.RELU, RESCALING).with(Floor.OPERAND),
            row(TflMath.RELU6, RESCALING).with(Floor.OPERAND),
            row(TflMath.RELU_N1_TO_1, RESCALING).with(Floor.OPERAND),
            row(TflMath.RELU_0_TO_1, RESCALING).with(Floor.OPERAND),
            row(TflMath.LEAKY_RELU, RESCALING).with(Floor.OPERAND),
            row(TflMath.PRELU, RESCALING).with(Floor.SLOPE),
            row(TflMath.HARD_SWISH, RESCALING).with(Floor.OPERAND),
            row(TflMath.ELU, RESCALING),
            row(TflMath.GELU, RESCALING),
            row(TflMath.EXP, RESCALING),
            row(TflMath.LOG, RESCALING),
            row(TflMath.RSQRT, RESCALING),
            row(TflMath.LOGISTIC, PROBABILITY).with(Limit.MODERATE_INPUT),
            row(TflNn.SOFTMAX, PROBABILITY).with(Limit.MODERATE_INPUT),
            row(TflMath.TANH, UNIT).with(Limit.MODERATE_INPUT),
            row(TflNn.L2_NORMALIZATION, UNIT),
            row(TflNn.LOG_SOFTMAX, LOG_PROBABILITY).with(Limit.RESULT_FITS),
            row(TflNn.AVERAGE_POOL_2D, TIED).with(Limit.TERMS),
            row(TflNn.MAX_POOL_2D, TIED),
            row(TflNn.RESIZE_BILINEAR, TIED),
            row(TflMath.MAXIMUM, TIED),
            row(TflMath.MINIMUM, TIED),
            row(TflMath.REDUCE_MAX, TIED),
            row(TflMath.REDUCE_MIN, TIED),
            row(TflArray.TOPK_V2, TIED),
            row(TflMath.SELECT, MOVING),
            row(TflMath.SELECT_V2, MOVING),
            row(TflNn.RESIZE_NEAREST_NEIGHBOR, MOVING),
            row(TflArray.RESHAPE, MOVING),
            row(TflArray.SQUEEZE, MOVING),
            row(TflArray.EXPAND_DIMS, MOVING),
            row(TflArray.TRANSPOSE, MOVING),
            row(TflArray.REVERSE_V2, MOVING),
            row(TflArray.REVERSE_SEQUENCE, MOVING),
            row(TflArray.CONCATENATION, MOVING),
            row(TflArray.PACK, MOVING),
            row(TflArray.UNPACK, MOVING),
            row(TflArray.SPLIT, MOVING),
            row(TflArray.SPLIT_V, MOVING),
            row(TflArray.SLICE, MOVING),
            row(TflArray.STRIDED_SLICE, MOVING),
            row(TflControl.DYNAMIC_UPDATE_SLICE, MOVING),
            row(TflArray.GATHER, MOVING),
            row(TflArray.GATHER_ND, MOVING),
            row(TflEmbedding.EMBEDDING_LOOKUP, MOVING),
            row(TflArray.PAD, MOVING),
            row(TflArray.PADV2, MOVING),
            row(TflArray.MIRROR_PAD, MOVING),
            row(TflArray.TILE, MOVING),
            row(TflArray.BROADCAST_TO, MOVING),
            row(TflArray.FILL, MOVING),
            row(TflArray.SPARSE_TO_DENSE, MOVING),
            row(TflArray.MATRIX_SET_DIAG, MOVING),
            row(TflArray.SPACE_TO_BATCH_ND, MOVING),
            row(TflArray.BATCH_TO_SPACE_ND, MOVING),
            row(TflArray.SPACE_TO_DEPTH, MOVING),
            row(TflArray.DEPTH_TO_SPACE, MOVING),
            row(TflMath.ARG_MAX, JUDGING),
            row(TflMath.ARG_MIN, JUDGING),
            comparison(TflMath.EQUAL),
            comparison(TflMath.NOT_EQUAL),
            comparison(TflMath.LESS),
            comparison(TflMath.LESS_EQUAL),
            comparison(TflMath.GREATER),
            comparison(TflMath.GREATER_EQUAL),
            row(TflArray.SHAPE, MEASURING),
            row(TflArray.RANK, MEASURING));

    private static final Map<OpDef, Scheme> BY_OP = new HashMap<>();

    static {
        for (Scheme scheme : ALL) BY_OP.put(scheme.def(), scheme);
    }

    private Schemes() {}

    static @Nullable Scheme find(Operation op) {
        return BY_OP.get(op.def());
    }

    /** For an op that is known to have one. */
    static Scheme get(Operation op) {
        return Objects.requireNonNull(find(op));
    }

    private static Scheme weighted(TflOp def) {
        return row(def, WEIGHTED).with(Floor.PRODUCT).with(Limit.CONSTANT_BIAS);
    }

    /** The 16-bit kernels that there are ignore the scales. */
    private static Scheme comparison(TflOp def) {
        return row(def, JUDGING).only(I8).with(Limit.COARSE_INPUT);
    }
}
