package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.BOOL;
import static dev.tenon.ir.DType.F16;
import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.STRING;
import static dev.tenon.ir.DType.U32;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.kernels.ArrayAttrs.BATCH_DIMS;
import static dev.tenon.kernels.ArrayAttrs.BEGIN_MASK;
import static dev.tenon.kernels.ArrayAttrs.ELLIPSIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.END_MASK;
import static dev.tenon.kernels.ArrayAttrs.NEW_AXIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.SHRINK_AXIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.SQUEEZE_DIMS;
import static dev.tenon.lite.ops.Slot.Derived.OPERAND_COUNT;
import static dev.tenon.lite.ops.Slot.Derived.RESULT_COUNT;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.kernels.Addressing;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Bitcast;
import dev.tenon.kernels.Blocks;
import dev.tenon.kernels.Diagonals;
import dev.tenon.kernels.Gathering;
import dev.tenon.kernels.Generating;
import dev.tenon.kernels.Growing;
import dev.tenon.kernels.Joining;
import dev.tenon.kernels.Measure;
import dev.tenon.kernels.Reordering;
import dev.tenon.kernels.Reshaping;
import dev.tenon.kernels.Searching;
import dev.tenon.kernels.Slicing;
import dev.tenon.kernels.Splitting;
import java.util.List;

/** Operators that move elements about. Their attributes are in {@link dev.tenon.kernels.ArrayAttrs}. */
public final class TflArray {
    public static final TflOp SHAPE = pure("shape", 77, "A tensor's dimensions.", Measure.SHAPE)
            .options(55, List.of(new Slot.ResultType(0)))
            .typedBy(-1)
            .since(1, I32, I64)
            .runtimes("1.10.0");
    public static final TflOp RANK =
            pure("rank", 110, "The number of axes.", Measure.RANK).runtimes("1.14.0");

    /** The shape, in old files whose reshape has no second operand. */
    public static final Attr<List<Integer>> NEW_SHAPE =
            Attr.i32("new_shape").list().orElse(List.of());

    /** Whether a strided slice's end counts from its begin. */
    public static final Attr<Boolean> OFFSET = Attr.bool("offset").orElse(false);

    public static final Attr<Boolean> VALIDATE_INDICES =
            Attr.bool("validate_indices").orElse(false);

    public static final TflOp RESHAPE = pure("reshape", 22, "The same elements under another shape.", Reshaping.RESHAPE)
            .options(17, NEW_SHAPE)
            .operand(1, "shape", I32)
            .runtimes("1.5.0");
    public static final TflOp SQUEEZE = pure("squeeze", 43, "Removes axes of size 1.", Reshaping.SQUEEZE)
            .options(30, SQUEEZE_DIMS)
            .needsVersion(op -> op.operand(0).element() == STRING ? 2 : 1)
            .runtimes("1.6.0", "2.5.0");
    public static final TflOp EXPAND_DIMS = pure("expand_dims", 70, "Adds an axis of size 1.", Reshaping.EXPAND_DIMS)
            .operand(1, "axis", I32, I64)
            .runtimes("1.10.0");
    public static final TflOp BITCAST = pure("bitcast", 159, "The same bytes as another type.", Bitcast.INSTANCE)
            .runtimes("2.13.0");
    public static final TflOp TRANSPOSE = pure("transpose", 39, "Permutes the axes.", Reordering.TRANSPOSE)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, BOOL)
            .since(5, I16)
            .orQuantized()
            .operand(1, "permutation", I32)
            .maxRank(6)
            .needsVersion(op -> Math.max(aboveRank(op, 4, 4), aboveRank(op, 5, 6)))
            .runtimes("1.6.0", "1.14.0", "1.15.0", "2.3.0", "2.4.0", "2.12.0");
    public static final TflOp REVERSE_V2 = pure("reverse_v2", 105, "Reverses adjacent axes.", Reordering.REVERSE)
            .since(1, F32, I16, I32, I64, U8)
            .since(2, BOOL)
            .since(3, I8)
            .orQuantized()
            .operand(1, "axes", I32)
            .maxRank(8)
            .runtimes("1.14.0", "2.2.0", "2.5.0");

    public static final TflOp CONCATENATION = pure("concatenation", 2, "Joins tensors along an axis.", Joining.CONCAT)
            .options(10, AXIS, Activation.ACTIVATION)
            .since(1, F32, I32, I64, U8, BOOL)
            .since(2, I8)
            .since(3, I16)
            .since(4, U32)
            .orQuantized()
            .limit(op -> op.get(Activation.ACTIVATION) == Activation.NONE ? null : "which takes no activation")
            .runtimes("1.5.0", "1.14.0", "2.3.0", "2.14.0");
    public static final TflOp PACK = pure("pack", 83, "Stacks tensors along a new axis.", Joining.PACK)
            .options(59, List.of(OPERAND_COUNT, Slot.of(AXIS)))
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, I16)
            .since(4, U32)
            .orQuantized()
            .runtimes("1.11.0", "1.14.0", "2.3.0", "2.13.0");
    public static final TflOp UNPACK = pure("unpack", 88, "Each slice along an axis.", Splitting.UNPACK)
            .options(64, List.of(RESULT_COUNT, Slot.of(AXIS)))
            .since(1, F32, I32)
            .since(2, I8, U8)
            .since(3, BOOL)
            .since(4, I16)
            .orQuantized()
            .runtimes("1.11.0", "1.14.0", "2.2.0", "2.3.0");
    public static final TflOp SPLIT = pure("split", 49, "Cuts an axis into equal parts.", Splitting.SPLIT)
            .options(35, List.of(RESULT_COUNT))
            .typedBy(1)
            .since(1, F32, I64, U8)
            .since(2, I8)
            .since(3, I32)
            .since(4, I16)
            .orQuantized()
            .operand(0, "axis", I32)
            .runtimes("1.5.0", "1.14.0", "1.14.0", "2.3.0");
    public static final TflOp SPLIT_V = pure(
                    "split_v", 102, "Cuts an axis into parts of given sizes.", Splitting.SPLIT_V)
            .options(79, List.of(RESULT_COUNT))
            .since(1, F32, I16, I32, I64, U8)
            .since(2, I8)
            .orQuantized()
            .operand(1, "sizes", I32, I64)
            .operand(2, "axis", I32)
            .runtimes("1.13.1", "2.3.0");

    public static final TflOp SLICE = pure("slice", 65, "A block of a tensor.", Slicing.SLICE)
            .since(1, F32, I32, I64, U8, BOOL)
            .since(2, I8)
            .since(3, STRING)
            .since(4, I16)
            .since(6, U32)
            .orQuantized()
            .operand(1, "begin", I32, I64)
            .operand(2, "size", I32, I64)
            .maxRank(5)
            .needsVersion(op -> aboveRank(op, 4, 5))
            .runtimes("1.14.0", "1.14.0", "1.14.0", "2.4.0", "2.5.0", "2.14.0");
    public static final TflOp STRIDED_SLICE = pure("strided_slice", 45, "Python's subscripts.", Slicing.STRIDED_SLICE)
            .options(32, BEGIN_MASK, END_MASK, ELLIPSIS_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK, OFFSET)
            .limit(op -> op.get(OFFSET) ? "whose end cannot yet count from its begin" : null)
            .since(1, F32, I16, I32, I64, U8)
            .since(2, I8)
            .since(3, BOOL)
            .since(5, STRING)
            .since(7, U32)
            .orQuantized()
            .operand(1, "begin", I32)
            .operand(2, "end", I32)
            .operand(3, "strides", I32)
            .maxRank(5)
            .needsVersion(op -> (op.get(ELLIPSIS_MASK) | op.get(NEW_AXIS_MASK)) != 0 ? 6 : aboveRank(op, 4, 4))
            .runtimes("1.6.0", "1.14.0", "2.1.0", "2.2.0", "2.5.0", "2.6.0", "2.14.0");
    public static final TflOp GATHER = pure("gather", 36, "Indexed slices along an axis.", Gathering.GATHER)
            .options(23, AXIS, BATCH_DIMS)
            .since(1, F32, I32, I64, U8, STRING)
            .since(2, I8)
            .since(3, BOOL)
            .since(4, I16)
            .orQuantized()
            .operand(1, "indices", I16, I32, I64)
            .limit(op -> op.operand(0).element() == STRING && op.operand(0).rank() != 1
                    ? "which takes strings only from a vector"
                    : null)
            .needsVersion(op -> op.operand(1).element() == I16 ? 6 : op.get(BATCH_DIMS) != 0 ? 5 : 1)
            .runtimes("1.6.0", "1.14.0", "1.15.0", "2.4.0", "2.5.0", "2.13.0");

    public static final TflOp PAD = padding("pad", 34, "Adds a border of zeros.", "1.5.0");
    public static final TflOp PADV2 = padding("padv2", 60, "Adds a border of one value.", "1.9.0");
    public static final TflOp TILE = pure("tile", 69, "Repeats a tensor along each axis.", Growing.TILE)
            .since(1, F32, I32, I64, U8, BOOL)
            .since(2, STRING)
            .since(3, I8)
            .orQuantized()
            .operand(1, "multiples", I32, I64)
            .runtimes("1.10.1", "2.2.0", "2.8.0");
    /** Version 1 was withdrawn. */
    public static final TflOp BROADCAST_TO = pure("broadcast_to", 130, "Repeats axes of size 1.", Growing.BROADCAST_TO)
            .since(2, F32, I32, I64, U8, U32, BOOL, DType.C64)
            .since(3, I8, I16)
            .orQuantized()
            .operand(1, "shape", I32, I64)
            .maxRank(8)
            .runtimes("2.5.0", "2.5.0", "2.5.0");

    public static final TflOp FILL = pure("fill", 94, "One value, repeated.", Generating.FILL)
            .typedBy(1)
            .since(1, F32, I32, I64)
            .since(2, BOOL, STRING)
            .since(3, I8, I16)
            .since(4, F16)
            .orQuantized()
            .operand(0, "dimensions", I32, I64)
            .runtimes("1.13.0", "2.3.0", "2.5.0", "2.12.0");
    public static final TflOp RANGE = pure("range", 96, "Evenly spaced numbers.", Generating.RANGE)
            .since(1, F32, I32)
            .since(2, I64)
            .runtimes("1.13.0", "2.14.0");
    public static final TflOp MIRROR_PAD = pure(
                    "mirror_pad", 100, "Adds a border that mirrors the edge.", Growing.MIRROR_PAD)
            .options(77, ArrayAttrs.MODE)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, I16)
            .orQuantized()
            .operand(1, "paddings", I32, I64)
            .runtimes("1.13.1", "2.3.0", "2.12.0");
    public static final TflOp ONE_HOT = pure("one_hot", 85, "Marks each index along a new axis.", Generating.ONE_HOT)
            .options(61, ArrayAttrs.ONE_HOT_AXIS)
            .typedBy(-1)
            .since(1, F32, I8, I32, I64, U8, BOOL)
            .operand(0, "indices", I32, I64)
            .operand(1, "depth", I32)
            .runtimes("1.11.0");
    public static final TflOp BROADCAST_ARGS = pure(
                    "broadcast_args", 145, "The shape that two shapes broadcast to.", Generating.BROADCAST_ARGS)
            .since(1, I32, I64)
            .runtimes("2.6.0");
    public static final TflOp REVERSE_SEQUENCE = pure(
                    "reverse_sequence", 112, "Reverses the start of each sequence.", Reordering.REVERSE_SEQUENCE)
            .options(87, ArrayAttrs.SEQ_DIM, ArrayAttrs.BATCH_DIM)
            .since(1, F32, I16, I32, I64, U8)
            .orQuantized()
            .operand(1, "lengths", I32, I64)
            .runtimes("1.14.0");

    public static final TflOp GATHER_ND = pure(
                    "gather_nd", 107, "The slices at some coordinates.", Addressing.GATHER_ND)
            .since(1, F32, I8, I32, I64, U8)
            .since(2, STRING)
            .since(3, I16)
            .since(5, BOOL)
            .orQuantized()
            .operand(1, "indices", I16, I32, I64)
            .needsVersion(op -> op.operand(1).element() == I16 ? 4 : 1)
            .runtimes("1.14.0", "2.3.0", "2.5.0", "2.13.0", "2.16.0");
    public static final TflOp SCATTER_ND = pure(
                    "scatter_nd", 122, "Adds slices to zeros at some coordinates.", Addressing.SCATTER_ND)
            .typedBy(1)
            .since(1, F32, I8, I32, I64, U8, BOOL)
            .orQuantized()
            .operand(0, "indices", I32)
            .operand(2, "shape", I32)
            .runtimes("2.1.0");
    public static final TflOp SPARSE_TO_DENSE = pure(
                    "sparse_to_dense",
                    68,
                    "Values at some coordinates, and a default elsewhere.",
                    Addressing.SPARSE_TO_DENSE)
            .options(50, VALIDATE_INDICES)
            .typedBy(2)
            .since(1, F32, I32)
            .since(2, I64)
            .since(3, I8, U8)
            .orQuantized()
            .operand(0, "indices", I32, I64)
            .operand(1, "shape", I32, I64)
            .maxRank(4)
            .runtimes("1.9.0", "1.14.0", "1.15.0");
    public static final TflOp WHERE = pure(
                    "where", 109, "The coordinates of the elements that are not zero.", Searching.WHERE)
            .since(1, BOOL)
            .since(2, F32, I8, I32, I64, U8, U32)
            .limit(op -> op.operand(0).rank() == 0 ? "whose input cannot be a scalar" : null)
            .runtimes("1.14.0", "2.8.0");
    public static final TflOp TOPK_V2 = pure(
                    "topk_v2", 48, "The largest elements of each row, and their indices.", Searching.TOP_K)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, I16)
            .orQuantized()
            .operand(1, "k", I32)
            .limit(op -> op.result(1).element() == I32 ? null : "whose indices must be i32")
            .runtimes("1.7.0", "1.14.0", "2.13.0");
    public static final TflOp BUCKETIZE = pure(
                    "bucketize", 147, "The interval that each element lies in.", Searching.BUCKETIZE)
            .options(115, ArrayAttrs.BOUNDARIES)
            .since(1, F32, DType.F64, I32, I64)
            .runtimes("2.8.0");
    public static final TflOp UNIQUE = pure(
                    "unique", 103, "The distinct elements, and the index of each element among them.", Searching.UNIQUE)
            .options(80, List.of(new Slot.ResultType(1)))
            .since(1, F32, I8, I16, I32, I64, U8)
            .orQuantized()
            .runtimes("1.14.0");

    public static final TflOp SPACE_TO_BATCH_ND =
            batching("space_to_batch_nd", 38, "Pads, and moves blocks into the batch.", Blocks.SPACE_TO_BATCH);
    public static final TflOp BATCH_TO_SPACE_ND =
            batching("batch_to_space_nd", 37, "Moves the batch into blocks, and crops.", Blocks.BATCH_TO_SPACE);
    public static final TflOp SPACE_TO_DEPTH = pure(
                    "space_to_depth", 26, "Moves blocks of pixels into the channels.", Blocks.SPACE_TO_DEPTH)
            .options(19, ArrayAttrs.BLOCK_SIZE)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .orQuantized()
            .runtimes("1.5.0", "1.14.0");
    public static final TflOp DEPTH_TO_SPACE = pure(
                    "depth_to_space", 5, "Moves the channels into blocks of pixels.", Blocks.DEPTH_TO_SPACE)
            .options(94, ArrayAttrs.BLOCK_SIZE)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .orQuantized()
            .runtimes("2.1.0", "2.5.0");
    public static final TflOp MATRIX_DIAG = pure(
                    "matrix_diag", 113, "Square matrices with these diagonals.", Diagonals.MAKE)
            .since(1, F32, I8, I16, I32, I64, U8)
            .orQuantized()
            .runtimes("1.14.0");
    public static final TflOp MATRIX_SET_DIAG = pure(
                    "matrix_set_diag", 115, "Replaces the diagonal of each matrix.", Diagonals.SET)
            .since(1, F32, I8, I16, I32, I64, U8)
            .orQuantized()
            .runtimes("1.14.0");

    private TflArray() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private static TflOp padding(String name, int code, String summary, String firstRuntime) {
        return pure(name, code, summary, Growing.PAD)
                .since(1, F32, I32, I64, U8)
                .since(2, I8)
                .since(3, I16)
                .orQuantized()
                .operand(1, "paddings", I32, I64)
                .maxRank(5)
                .needsVersion(op -> aboveRank(op, 4, 4))
                .runtimes(firstRuntime, "1.14.0", "2.4.0", "2.6.0");
    }

    private static TflOp batching(String name, int code, String summary, Semantics semantics) {
        return pure(name, code, summary, semantics)
                .since(1, F32, I32, I64, U8)
                .since(2, I8)
                .since(4, I16)
                .orQuantized()
                .operand(1, "block", I32)
                .operand(2, "border", I32)
                .maxRank(4)
                .limit(op -> op.operand(1).shape().size() == op.operand(0).rank() - 2
                                && op.operand(0).rank() > 2
                        ? null
                        : "whose block must span all axes but the first and the last")
                .needsVersion(op -> op.operand(0).rank() == 4 ? 1 : 3)
                .runtimes("1.6.0", "1.14.0", "2.3.0", "2.12.0");
    }

    /** The version that an op needs if its input has more axes than {@code rank}. */
    private static int aboveRank(Operation op, int rank, int version) {
        return op.operand(0).rank() > rank ? version : 1;
    }
}
