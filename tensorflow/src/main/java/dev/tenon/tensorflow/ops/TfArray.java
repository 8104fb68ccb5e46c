package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.OpDef;
import dev.tenon.kernels.Addressing;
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

/** Ops that move elements about. Their attributes are in {@link dev.tenon.kernels.ArrayAttrs}. */
public final class TfArray {
    public static final OpDef SHAPE = pure("Shape", "A tensor's dimensions.", Measure.SHAPE);
    public static final OpDef SHAPE_N = pure("ShapeN", "The dimensions of several tensors.", Measure.SHAPES);
    public static final OpDef RANK = pure("Rank", "The number of axes.", Measure.RANK);
    public static final OpDef SIZE = pure("Size", "The number of elements.", Measure.SIZE);

    public static final OpDef RESHAPE = pure("Reshape", "The same elements under another shape.", Reshaping.RESHAPE);
    public static final OpDef SQUEEZE = pure("Squeeze", "Removes axes of size 1.", Reshaping.SQUEEZE);
    public static final OpDef EXPAND_DIMS = pure("ExpandDims", "Adds an axis of size 1.", Reshaping.EXPAND_DIMS);
    public static final OpDef BITCAST = pure("Bitcast", "The same bytes as another type.", Bitcast.INSTANCE);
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
    public static final OpDef MIRROR_PAD =
            pure("MirrorPad", "Adds a border that mirrors the edge.", Growing.MIRROR_PAD);
    public static final OpDef ONE_HOT = pure("OneHot", "Marks each index along a new axis.", Generating.ONE_HOT);
    public static final OpDef BROADCAST_ARGS =
            pure("BroadcastArgs", "The shape that two shapes broadcast to.", Generating.BROADCAST_ARGS);
    public static final OpDef REVERSE_SEQUENCE =
            pure("ReverseSequence", "Reverses the start of each sequence.", Reordering.REVERSE_SEQUENCE);

    public static final OpDef GATHER_ND = pure("GatherNd", "The slices at some coordinates.", Addressing.GATHER_ND);
    public static final OpDef SCATTER_ND =
            pure("ScatterNd", "Adds slices to zeros at some coordinates.", Addressing.SCATTER_ND);
    public static final OpDef SPARSE_TO_DENSE =
            pure("SparseToDense", "Values at some coordinates, and a default elsewhere.", Addressing.SPARSE_TO_DENSE);
    public static final OpDef WHERE =
            pure("Where", "The coordinates of the elements that are not zero.", Searching.WHERE);
    public static final OpDef TOP_K_V2 =
            pure("TopKV2", "The largest elements of each row, and their indices.", Searching.TOP_K);
    public static final OpDef BUCKETIZE =
            pure("Bucketize", "The interval that each element lies in.", Searching.BUCKETIZE);
    public static final OpDef UNIQUE =
            pure("Unique", "The distinct elements, and the index of each element among them.", Searching.UNIQUE);
    public static final OpDef LIST_DIFF =
            pure("ListDiff", "The elements that a second list lacks, and their indices.", Searching.LIST_DIFF);

    public static final OpDef SPACE_TO_BATCH_ND =
            pure("SpaceToBatchND", "Pads, and moves blocks into the batch.", Blocks.SPACE_TO_BATCH);
    public static final OpDef BATCH_TO_SPACE_ND =
            pure("BatchToSpaceND", "Moves the batch into blocks, and crops.", Blocks.BATCH_TO_SPACE);
    public static final OpDef SPACE_TO_DEPTH =
            pure("SpaceToDepth", "Moves blocks of pixels into the channels.", Blocks.SPACE_TO_DEPTH);
    public static final OpDef DEPTH_TO_SPACE =
            pure("DepthToSpace", "Moves the channels into blocks of pixels.", Blocks.DEPTH_TO_SPACE);
    public static final OpDef MATRIX_DIAG = pure("MatrixDiag", "Square matrices with these diagonals.", Diagonals.MAKE);
    public static final OpDef MATRIX_SET_DIAG =
            pure("MatrixSetDiag", "Replaces the diagonal of each matrix.", Diagonals.SET);

    private TfArray() {}

    /** Loading the class declares its ops. */
    static void declare() {
        TfCompositeArray.declare();
    }
}
