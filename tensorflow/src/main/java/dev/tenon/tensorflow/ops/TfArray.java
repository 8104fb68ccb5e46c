package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.OpDef;
import dev.tenon.kernels.Gathering;
import dev.tenon.kernels.Generating;
import dev.tenon.kernels.Growing;
import dev.tenon.kernels.Joining;
import dev.tenon.kernels.Measure;
import dev.tenon.kernels.Reordering;
import dev.tenon.kernels.Reshaping;
import dev.tenon.kernels.Slicing;
import dev.tenon.kernels.Splitting;

/** Ops that move elements about. Their attributes are in {@link dev.tenon.kernels.ArrayAttrs}. */
public final class TfArray {
    public static final OpDef SHAPE = pure("Shape", "A tensor's dimensions.", Measure.SHAPE);
    public static final OpDef SHAPE_N = pure("ShapeN", "The dimensions of several tensors.", Measure.SHAPES);
    public static final OpDef RANK = pure("Rank", "The number of axes.", Measure.RANK);
    public static final OpDef SIZE = pure("Size", "The number of elements.", Measure.SIZE);

    public static final OpDef RESHAPE = pure("Reshape", "The same elements under another shape.", Reshaping.RESHAPE);
    public static final OpDef SQUEEZE = pure("Squeeze", "Removes axes of size 1.", Reshaping.SQUEEZE);
    public static final OpDef EXPAND_DIMS = pure("ExpandDims", "Adds an axis of size 1.", Reshaping.EXPAND_DIMS);
    public static final OpDef TRANSPOSE = pure("Transpose", "Permutes the axes.", Reordering.TRANSPOSE);
    public static final OpDef REVERSE_V2 = pure("ReverseV2", "Reverses some axes.", Reordering.REVERSE);

    public static final OpDef CONCAT_V2 = pure("ConcatV2", "Joins tensors along an axis.", Joining.CONCAT_BY_OPERAND);
    public static final OpDef PACK = pure("Pack", "Stacks tensors along a new axis.", Joining.PACK);
    public static final OpDef UNPACK = pure("Unpack", "Each slice along an axis.", Splitting.UNPACK);
    public static final OpDef SPLIT = pure("Split", "Cuts an axis into equal parts.", Splitting.SPLIT);
    public static final OpDef SPLIT_V = pure("SplitV", "Cuts an axis into parts of given sizes.", Splitting.SPLIT_V);

    public static final OpDef SLICE = pure("Slice", "A block of a tensor.", Slicing.SLICE);
    public static final OpDef STRIDED_SLICE = pure("StridedSlice", "Python's subscripts.", Slicing.STRIDED_SLICE);
    public static final OpDef GATHER_V2 =
            pure("GatherV2", "Indexed slices along an axis.", Gathering.GATHER_BY_OPERAND);

    public static final OpDef PAD = pure("Pad", "Adds a border of zeros.", Growing.PAD);
    public static final OpDef PAD_V2 = pure("PadV2", "Adds a border of one value.", Growing.PAD);
    public static final OpDef TILE = pure("Tile", "Repeats a tensor along each axis.", Growing.TILE);
    public static final OpDef BROADCAST_TO = pure("BroadcastTo", "Repeats axes of size 1.", Growing.BROADCAST_TO);
    public static final OpDef FILL = pure("Fill", "One value, repeated.", Generating.FILL);
    public static final OpDef RANGE = pure("Range", "Evenly spaced numbers.", Generating.RANGE);

    private TfArray() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
