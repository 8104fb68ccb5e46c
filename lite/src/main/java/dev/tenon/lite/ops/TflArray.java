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

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.kernels.Gathering;
import dev.tenon.kernels.Generating;
import dev.tenon.kernels.Growing;
import dev.tenon.kernels.Joining;
import dev.tenon.kernels.Measure;
import dev.tenon.kernels.Reordering;
import dev.tenon.kernels.Reshaping;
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

    public static final TflOp RESHAPE = pure("reshape", 22, "The same elements under another shape.", Reshaping.RESHAPE)
            .operand(1, "shape", I32)
            .runtimes("1.5.0");
    public static final TflOp SQUEEZE = pure("squeeze", 43, "Removes axes of size 1.", Reshaping.SQUEEZE)
            .options(30, SQUEEZE_DIMS)
            .needsVersion(op -> op.operand(0).element() == STRING ? 2 : 1)
            .runtimes("1.6.0", "2.5.0");
    public static final TflOp EXPAND_DIMS = pure("expand_dims", 70, "Adds an axis of size 1.", Reshaping.EXPAND_DIMS)
            .operand(1, "axis", I32, I64)
            .runtimes("1.10.0");
    public static final TflOp TRANSPOSE = pure("transpose", 39, "Permutes the axes.", Reordering.TRANSPOSE)
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, BOOL)
            .since(5, I16)
            .operand(1, "permutation", I32)
            .maxRank(6)
            .needsVersion(op -> Math.max(aboveRank(op, 4, 4), aboveRank(op, 5, 6)))
            .runtimes("1.6.0", "1.14.0", "1.15.0", "2.3.0", "2.4.0", "2.12.0");
    public static final TflOp REVERSE_V2 = pure("reverse_v2", 105, "Reverses adjacent axes.", Reordering.REVERSE)
            .since(1, F32, I16, I32, I64, U8)
            .since(2, BOOL)
            .since(3, I8)
            .operand(1, "axes", I32)
            .maxRank(8)
            .runtimes("1.14.0", "2.2.0", "2.5.0");

    public static final TflOp CONCATENATION = pure("concatenation", 2, "Joins tensors along an axis.", Joining.CONCAT)
            .options(10, AXIS, Activation.ACTIVATION)
            .since(1, F32, I32, I64, U8, BOOL)
            .since(2, I8)
            .since(3, I16)
            .since(4, U32)
            .limit(op -> op.get(Activation.ACTIVATION) == Activation.NONE ? null : "which takes no activation")
            .runtimes("1.5.0", "1.14.0", "2.3.0", "2.14.0");
    public static final TflOp PACK = pure("pack", 83, "Stacks tensors along a new axis.", Joining.PACK)
            .options(59, List.of(OPERAND_COUNT, Slot.of(AXIS)))
            .since(1, F32, I32, I64, U8)
            .since(2, I8)
            .since(3, I16)
            .since(4, U32)
            .runtimes("1.11.0", "1.14.0", "2.3.0", "2.13.0");
    public static final TflOp UNPACK = pure("unpack", 88, "Each slice along an axis.", Splitting.UNPACK)
            .options(64, List.of(RESULT_COUNT, Slot.of(AXIS)))
            .since(1, F32, I32)
            .since(2, I8, U8)
            .since(3, BOOL)
            .since(4, I16)
            .runtimes("1.11.0", "1.14.0", "2.2.0", "2.3.0");
    public static final TflOp SPLIT = pure("split", 49, "Cuts an axis into equal parts.", Splitting.SPLIT)
            .options(35, List.of(RESULT_COUNT))
            .typedBy(1)
            .since(1, F32, I64, U8)
            .since(2, I8)
            .since(3, I32)
            .since(4, I16)
            .operand(0, "axis", I32)
            .runtimes("1.5.0", "1.14.0", "1.14.0", "2.3.0");
    public static final TflOp SPLIT_V = pure(
                    "split_v", 102, "Cuts an axis into parts of given sizes.", Splitting.SPLIT_V)
            .options(79, List.of(RESULT_COUNT))
            .since(1, F32, I16, I32, I64, U8)
            .since(2, I8)
            .operand(1, "sizes", I32, I64)
            .operand(2, "axis", I32)
            .runtimes("1.13.1", "2.3.0");

    public static final TflOp SLICE = pure("slice", 65, "A block of a tensor.", Slicing.SLICE)
            .since(1, F32, I32, I64, U8, BOOL)
            .since(2, I8)
            .since(3, STRING)
            .since(4, I16)
            .since(6, U32)
            .operand(1, "begin", I32, I64)
            .operand(2, "size", I32, I64)
            .maxRank(5)
            .needsVersion(op -> aboveRank(op, 4, 5))
            .runtimes("1.14.0", "1.14.0", "1.14.0", "2.4.0", "2.5.0", "2.14.0");
    public static final TflOp STRIDED_SLICE = pure("strided_slice", 45, "Python's subscripts.", Slicing.STRIDED_SLICE)
            .options(32, BEGIN_MASK, END_MASK, ELLIPSIS_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK)
            .since(1, F32, I16, I32, I64, U8)
            .since(2, I8)
            .since(3, BOOL)
            .since(5, STRING)
            .since(7, U32)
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
            .operand(1, "indices", I16, I32, I64)
            .needsVersion(op -> op.operand(1).element() == I16 ? 6 : op.get(BATCH_DIMS) != 0 ? 5 : 1)
            .runtimes("1.6.0", "1.14.0", "1.15.0", "2.4.0", "2.5.0", "2.13.0");

    public static final TflOp PAD = padding("pad", 34, "Adds a border of zeros.", "1.5.0");
    public static final TflOp PADV2 = padding("padv2", 60, "Adds a border of one value.", "1.9.0");
    public static final TflOp TILE = pure("tile", 69, "Repeats a tensor along each axis.", Growing.TILE)
            .since(1, F32, I32, I64, U8, BOOL)
            .since(2, STRING)
            .since(3, I8)
            .operand(1, "multiples", I32, I64)
            .runtimes("1.10.1", "2.2.0", "2.8.0");
    /** Version 1 was withdrawn. */
    public static final TflOp BROADCAST_TO = pure("broadcast_to", 130, "Repeats axes of size 1.", Growing.BROADCAST_TO)
            .since(2, F32, I32, I64, U8, U32, BOOL, DType.C64)
            .since(3, I8, I16)
            .operand(1, "shape", I32, I64)
            .maxRank(8)
            .runtimes("2.5.0", "2.5.0", "2.5.0");

    public static final TflOp FILL = pure("fill", 94, "One value, repeated.", Generating.FILL)
            .typedBy(1)
            .since(1, F32, I32, I64)
            .since(2, BOOL, STRING)
            .since(3, I8, I16)
            .since(4, F16)
            .operand(0, "dimensions", I32, I64)
            .runtimes("1.13.0", "2.3.0", "2.5.0", "2.12.0");
    public static final TflOp RANGE = pure("range", 96, "Evenly spaced numbers.", Generating.RANGE)
            .since(1, F32, I32)
            .since(2, I64)
            .runtimes("1.13.0", "2.14.0");

    private TflArray() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private static TflOp padding(String name, int code, String summary, String firstRuntime) {
        return pure(name, code, summary, Growing.PAD)
                .since(1, F32, I32, I64, U8)
                .since(2, I8)
                .since(3, I16)
                .operand(1, "paddings", I32, I64)
                .maxRank(5)
                .needsVersion(op -> aboveRank(op, 4, 4))
                .runtimes(firstRuntime, "1.14.0", "2.4.0", "2.6.0");
    }

    /** The version that an op needs if its input has more axes than {@code rank}. */
    private static int aboveRank(Operation op, int rank, int version) {
        return op.operand(0).rank() > rank ? version : 1;
    }
}
