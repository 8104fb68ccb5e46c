package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.LikeFirst;
import java.util.List;

/** Ops that move elements about and are defined by others: older forms, and those that no runtime needs a kernel for. */
public final class TfCompositeArray {
    public static final Attr<Integer> K = Attr.i32("k");
    public static final Attr<String> ALIGN = Attr.string("align").orElse("RIGHT_LEFT");
    public static final Attr<List<Long>> KSIZES = Attr.i64("ksizes").list();
    public static final Attr<List<Long>> STRIDES = Attr.i64("strides").list();
    public static final Attr<List<Long>> RATES = Attr.i64("rates").list();
    public static final Attr<String> PADDING = Attr.string("padding");

    public static final OpDef CONCAT = pure("Concat", "ConcatV2, with the axis first.", Semantics.UNKNOWN);
    public static final OpDef GATHER = pure("Gather", "GatherV2 along the first axis.", Semantics.UNKNOWN);
    public static final OpDef TOP_K = pure("TopK", "TopKV2, with k as an attribute.", Semantics.UNKNOWN);
    public static final OpDef SPACE_TO_BATCH =
            pure("SpaceToBatch", "SpaceToBatchND with square blocks.", Semantics.UNKNOWN);
    public static final OpDef BATCH_TO_SPACE =
            pure("BatchToSpace", "BatchToSpaceND with square blocks.", Semantics.UNKNOWN);
    public static final OpDef CONJUGATE_TRANSPOSE =
            pure("ConjugateTranspose", "Permutes the axes, and conjugates.", Semantics.UNKNOWN);
    public static final OpDef EMPTY = pure("Empty", "A tensor whose elements do not matter.", Semantics.UNKNOWN);

    public static final OpDef ROLL = pure("Roll", "Shifts axes round.", LikeFirst.INSTANCE);
    public static final OpDef INVERT_PERMUTATION =
            pure("InvertPermutation", "The permutation that undoes another.", LikeFirst.INSTANCE);
    public static final OpDef TENSOR_SCATTER_UPDATE =
            pure("TensorScatterUpdate", "Replaces the slices at some coordinates.", LikeFirst.INSTANCE);
    public static final OpDef TENSOR_SCATTER_ADD =
            pure("TensorScatterAdd", "Adds to the slices at some coordinates.", LikeFirst.INSTANCE);
    public static final OpDef TENSOR_SCATTER_SUB =
            pure("TensorScatterSub", "Subtracts from the slices at some coordinates.", LikeFirst.INSTANCE);
    public static final OpDef TENSOR_SCATTER_MAX =
            pure("TensorScatterMax", "Raises the slices at some coordinates.", LikeFirst.INSTANCE);
    public static final OpDef TENSOR_SCATTER_MIN =
            pure("TensorScatterMin", "Lowers the slices at some coordinates.", LikeFirst.INSTANCE);
    public static final OpDef TENSOR_STRIDED_SLICE_UPDATE =
            pure("TensorStridedSliceUpdate", "Replaces a strided slice.", LikeFirst.INSTANCE);
    public static final OpDef DYNAMIC_PARTITION =
            pure("DynamicPartition", "Deals slices out to several tensors.", Semantics.UNKNOWN);
    public static final OpDef DYNAMIC_STITCH =
            pure("DynamicStitch", "Interleaves the slices of several tensors.", Semantics.UNKNOWN);
    public static final OpDef PARALLEL_DYNAMIC_STITCH =
            pure("ParallelDynamicStitch", "DynamicStitch, for distinct indices.", Semantics.UNKNOWN);
    public static final OpDef LOWER_BOUND =
            pure("LowerBound", "The first place for each value in a sorted row.", Semantics.UNKNOWN);
    public static final OpDef UPPER_BOUND =
            pure("UpperBound", "The last place for each value in a sorted row.", Semantics.UNKNOWN);
    public static final OpDef EXTRACT_IMAGE_PATCHES = pure(
            "ExtractImagePatches", "Moves each window of an image into the channels.", TfCompositeArray::inferPatches);

    public static final OpDef DIAG = pure("Diag", "A tensor with this diagonal.", Semantics.UNKNOWN);
    public static final OpDef DIAG_PART = pure("DiagPart", "A tensor's diagonal.", Semantics.UNKNOWN);
    public static final OpDef MATRIX_BAND_PART =
            pure("MatrixBandPart", "Zeroes what lies outside a band of each matrix.", LikeFirst.INSTANCE);
    public static final OpDef MATRIX_DIAG_V2 =
            pure("MatrixDiagV2", "Matrices with this band, aligned left.", Semantics.UNKNOWN);
    public static final OpDef MATRIX_DIAG_V3 = pure("MatrixDiagV3", "Matrices with this band.", Semantics.UNKNOWN);
    public static final OpDef MATRIX_DIAG_PART =
            pure("MatrixDiagPart", "The diagonal of each matrix.", Semantics.UNKNOWN);
    public static final OpDef MATRIX_DIAG_PART_V2 =
            pure("MatrixDiagPartV2", "A band of each matrix, aligned left.", Semantics.UNKNOWN);
    public static final OpDef MATRIX_DIAG_PART_V3 =
            pure("MatrixDiagPartV3", "A band of each matrix.", Semantics.UNKNOWN);
    public static final OpDef MATRIX_SET_DIAG_V2 =
            pure("MatrixSetDiagV2", "Replaces a band, aligned left, of each matrix.", LikeFirst.INSTANCE);
    public static final OpDef MATRIX_SET_DIAG_V3 =
            pure("MatrixSetDiagV3", "Replaces a band of each matrix.", LikeFirst.INSTANCE);

    private TfCompositeArray() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private static void inferPatches(Inference op) {
        Shape images = op.shape(0, 4);
        Shape slid = TfWindows.ofPatches(op).slide(images);
        List<Long> sizes = op.get(KSIZES);
        op.result(slid.withDim(
                3, Shape.of(sizes.get(1), sizes.get(2), images.dim(3)).size()));
    }
}
