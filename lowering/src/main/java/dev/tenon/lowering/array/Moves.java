package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.kernels.ArrayAttrs.BATCH_DIM;
import static dev.tenon.kernels.ArrayAttrs.BATCH_DIMS;
import static dev.tenon.kernels.ArrayAttrs.BEGIN_MASK;
import static dev.tenon.kernels.ArrayAttrs.END_MASK;
import static dev.tenon.kernels.ArrayAttrs.MODE;
import static dev.tenon.kernels.ArrayAttrs.ONE_HOT_AXIS;
import static dev.tenon.kernels.ArrayAttrs.SEQ_DIM;
import static dev.tenon.lowering.emit.Row.expand;
import static dev.tenon.lowering.emit.Row.lower;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Gathering;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Lowers the ops that have a builtin of their own. */
final class Moves {
    static final List<Rule> RULES = List.of(
            Rule.of(
                    "lower-transpose",
                    TfArray.TRANSPOSE,
                    m -> m.replaceWith(m.call(TflArray.TRANSPOSE, m.operand(0), axes(m, m.operand(1), m.operand(0))))),
            Rule.of("lower-reverse", TfArray.REVERSE_V2, Moves::reverse),
            lower(TfArray.REVERSE_SEQUENCE, TflArray.REVERSE_SEQUENCE).copy(SEQ_DIM, BATCH_DIM),
            Rule.of("lower-concat", TfArray.CONCAT_V2, Moves::concat),
            lower(TfArray.PACK, TflArray.PACK).copy(AXIS),
            Rule.of("lower-unpack", TfArray.UNPACK, Unpacks::toBuiltin),
            expand(TfArray.UNPACK, Unpacks::asSplit),
            lower(TfArray.SPLIT, TflArray.SPLIT),
            lower(TfArray.SPLIT_V, TflArray.SPLIT_V).int32(1),
            Rule.of("lower-slice", TfArray.SLICE, Moves::slice),
            Rule.of("lower-strided-slice", TfArray.STRIDED_SLICE, StridedSlices::toBuiltin),
            Rule.of("lower-gather", TfArray.GATHER_V2, Moves::gather),
            Rule.of("lower-gather-nd", TfArray.GATHER_ND, Moves::gatherNd),
            Rule.of("lower-scatter-nd", TfArray.SCATTER_ND, Moves::scatterNd),
            Rule.of("lower-sparse-to-dense", TfArray.SPARSE_TO_DENSE, Moves::sparseToDense),
            Rule.of("lower-pad", List.of(TfArray.PAD, TfArray.PAD_V2), Moves::pad),
            lower(TfArray.MIRROR_PAD, TflArray.MIRROR_PAD).copy(MODE),
            lower(TfArray.TILE, TflArray.TILE),
            lower(TfArray.BROADCAST_TO, TflArray.BROADCAST_TO),
            lower(TfArray.BROADCAST_ARGS, TflArray.BROADCAST_ARGS),
            Rule.of("lower-fill", TfArray.FILL, Moves::fill),
            Rule.of("lower-range", TfArray.RANGE, Moves::range),
            Rule.of(
                    "lower-one-hot",
                    TfArray.ONE_HOT,
                    m -> m.replaceWith(m.op(TflArray.ONE_HOT, m.root().operands())
                            .setOperand(0, indices(m, m.operand(0)))
                            .set(ONE_HOT_AXIS, m.get(ONE_HOT_AXIS)))),
            lower(TfArray.WHERE, TflArray.WHERE),
            Rule.of("lower-top-k", TfArray.TOP_K_V2, Moves::topK),
            lower(TfArray.BUCKETIZE, TflArray.BUCKETIZE).copy(ArrayAttrs.BOUNDARIES),
            lower(TfArray.UNIQUE, TflArray.UNIQUE),
            lower(TfArray.MATRIX_DIAG, TflArray.MATRIX_DIAG),
            lower(TfArray.MATRIX_SET_DIAG, TflArray.MATRIX_SET_DIAG));

    private Moves() {}

    /** Axes as i32, counted from the start if that is possible now. */
    private static Input axes(Match m, Value axes, Value x) {
        long[] known = axes.constantInts();
        if (known == null || x.rank() < 0) return Indices.int32(m, axes);
        for (int i = 0; i < known.length; i++) known[i] = x.shape().axis(known[i]);
        return Tensor.ints(known);
    }

    private static int axis(Match m, Value axis, Shape shape) {
        long given = m.requireConstant(axis, "the axis").asLong();
        return shape.isRanked() ? shape.axis(given) : (int) given;
    }

    private static Value indices(Match m, Value indices) {
        return indices.element() == DType.I64 ? indices : Indices.int32(m, indices);
    }

    /** The kernel reverses only axes that are adjacent, and says so only when it is run. */
    private static Outcome reverse(Match m) {
        Value x = m.operand(0);
        if (m.operand(1).constant() == null && m.operand(1).shape().size() == 1) {
            return m.replaceWith(m.call(TflArray.REVERSE_V2, x, Indices.int32(m, m.operand(1))));
        }
        int mask = 0;
        int rank = Dims.rank(x);
        for (long axis : m.requireConstant(m.operand(1), "more than one axis").longs()) {
            if (x.shape().dim((int) axis) != 1) mask |= 1 << x.shape().axis(axis);
        }
        if (mask == 0) return m.replaceWith(x);
        int first = Integer.numberOfTrailingZeros(mask);
        int count = Integer.bitCount(mask);
        if (mask >> first == (1 << count) - 1
                && rank <= TflArray.REVERSE_V2.maxRank()
                && TflArray.REVERSE_V2.versionByType().containsKey(x.dtype())) {
            return m.replaceWith(m.call(
                    TflArray.REVERSE_V2,
                    x,
                    Tensor.ints(LongStream.range(first, first + count).toArray())));
        }
        long[] strides = new long[rank];
        for (int axis = 0; axis < rank; axis++) strides[axis] = (mask >> axis & 1) == 0 ? 1 : -1;
        Tensor open = Tensor.ints(new long[rank]);
        int all = (1 << rank) - 1;
        return m.replaceWith(m.op(TfArray.STRIDED_SLICE, x, open, open, Tensor.ints(strides))
                .set(BEGIN_MASK, all)
                .set(END_MASK, all));
    }

    private static Outcome concat(Match m) {
        List<Value> parts = m.root().operands();
        int axis = axis(m, parts.removeLast(), m.result().shape());
        return m.replaceWith(m.op(TflArray.CONCATENATION, parts).set(AXIS, axis));
    }

    /** XNNPACK takes no size of -1, so sizes are spelled out where they are known. */
    private static Outcome slice(Match m) {
        Shape shape = m.result().shape();
        boolean known = shape.isStatic() || (shape.isRanked() && m.operand(2).constant() != null);
        Input sizes = known ? Tensor.ints(shape.dims()) : Indices.int32(m, m.operand(2));
        return m.replaceWith(m.call(TflArray.SLICE, m.operand(0), Indices.int32(m, m.operand(1)), sizes));
    }

    private static Outcome gather(Match m) {
        Value x = m.operand(0);
        Value indices = indices(m, m.operand(1));
        int batch = indices.rank() < 0 ? m.get(BATCH_DIMS) : Gathering.batchDims(m.get(BATCH_DIMS), indices.shape());
        int axis = axis(m, m.operand(2), x.shape());
        if (x.element() == DType.STRING && x.rank() > 1) {
            // The kernel takes strings only from a vector, so their positions are gathered first.
            Value numbers = Dims.numbers(m, x);
            return m.replaceWith(Dims.gather(
                    m,
                    Dims.flatten(m, x),
                    m.op(TfArray.GATHER_V2, numbers, indices, Dims.of(axis))
                            .set(BATCH_DIMS, batch)
                            .value(),
                    0));
        }
        return m.replaceWith(m.op(TflArray.GATHER, x, indices).set(AXIS, axis).set(BATCH_DIMS, batch));
    }

    private static Outcome gatherNd(Match m) {
        m.require(m.operand(1).shape().dim(-1) != 0, "its indices have no coordinates");
        return m.replaceWith(m.call(TflArray.GATHER_ND, m.operand(0), indices(m, m.operand(1))));
    }

    private static Outcome scatterNd(Match m) {
        m.require(m.operand(0).rank() != 1, "its indices must be rows of coordinates");
        return m.replaceWith(m.call(
                TflArray.SCATTER_ND, Indices.int32(m, m.operand(0)), m.operand(1), Indices.int32(m, m.operand(2))));
    }

    /** The kernel takes a scalar value only for a single index. */
    private static Outcome sparseToDense(Match m) {
        Value values = m.operand(2);
        if (Dims.rank(values) == 0 && Dims.rank(m.operand(0)) > 0) {
            values = m.call(TfArray.FILL, Dims.vector(m, Dims.sizes(m, m.operand(0), 0, 1)), values);
        }
        return m.replaceWith(m.op(TflArray.SPARSE_TO_DENSE, m.root().operands()).setOperand(2, values));
    }

    private static Outcome pad(Match m) {
        OpDef builtin = m.root().is(TfArray.PAD) ? TflArray.PAD : TflArray.PADV2;
        Value x = m.operand(0);
        Draft padded = m.op(builtin, m.root().operands());
        long[] widths = m.operand(1).constantInts();
        if (widths == null
                || x.rank() != 4
                || x.shape().dim(0) == 1
                || widths[2] + widths[3] == 0
                || !Selections.mayBeEmpty(x, 1))
            return m.replaceWith(padded.setOperand(1, Indices.int32(m, m.operand(1))));
        // The kernel for images fills only the first of a batch that has no rows. With five axes they are no images.
        padded.setOperand(0, m.call(TfArray.EXPAND_DIMS, x, Dims.of(4)))
                .setOperand(1, Tensor.ints(Arrays.copyOf(widths, 10)).reshape(5, 2));
        return m.replaceWith(m.op(TfArray.SQUEEZE, padded.value()).set(ArrayAttrs.SQUEEZE_DIMS, List.of(4L)));
    }

    /** Old graphs may give a scalar for the dimensions, or a vector of one value. */
    private static Outcome fill(Match m) {
        Value dims = m.operand(0).rank() == 0 ? Dims.flatten(m, m.operand(0)) : m.operand(0);
        return m.replaceWith(m.call(TflArray.FILL, dims, Dims.reshape(m, m.operand(1), List.of())));
    }

    /** The kernel adds step to step, so the rounding errors of a fractional one would pile up. */
    private static Outcome range(Match m) {
        Value start = m.operand(0);
        Value step = m.operand(2);
        Tensor known = step.constant();
        if (step.element() != DType.F32 || (known != null && known.asDouble() % 1 == 0)) {
            return m.replaceWith(m.op(TflArray.RANGE, m.root().operands()));
        }
        Value steps = m.call(TfMath.REAL_DIV, m.call(TfMath.SUB, m.operand(1), start), step);
        Value counter = m.call(TflArray.RANGE, Tensor.scalar(DType.F32, 0), steps, Tensor.scalar(DType.F32, 1));
        return m.replaceWith(m.call(TfMath.ADD_V2, m.call(TfMath.MUL, counter, step), start));
    }

    private static Outcome topK(Match m) {
        List<Value> top = m.op(TflArray.TOPK_V2, m.operand(0), Indices.int32(m, m.operand(1)))
                .values();
        return m.replaceWith(
                top.getFirst(), Dims.cast(m, top.getLast(), m.root().result(1).element()));
    }
}
