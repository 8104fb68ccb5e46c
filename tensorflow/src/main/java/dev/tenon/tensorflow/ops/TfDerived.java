package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Composite;

/** Ops that have a shape rule and no kernel, because a lowering writes each in terms of others. */
public final class TfDerived {
    public static final OpDef CONJ = likeFirst("Conj", "Complex conjugate.");
    public static final OpDef LGAMMA = likeFirst("Lgamma", "log(abs(gamma(x))).");
    public static final OpDef DIGAMMA = likeFirst("Digamma", "The derivative of Lgamma.");
    public static final OpDef ERFINV = likeFirst("Erfinv", "The inverse of Erf.");
    public static final OpDef POPULATION_COUNT =
            pure("PopulationCount", "The number of one bits.", op -> op.result(DType.U8, op.shape(0)));
    public static final OpDef CROSS = likeFirst("Cross", "Cross product along the last axis.");

    public static final OpDef RGB_TO_HSV = likeFirst("RGBToHSV", "Hue, saturation and value of each colour.");
    public static final OpDef HSV_TO_RGB = likeFirst("HSVToRGB", "The inverse of RGBToHSV.");
    public static final OpDef ADJUST_HUE = likeFirst("AdjustHue", "Turns the hue of each colour.");
    public static final OpDef ADJUST_SATURATION =
            likeFirst("AdjustSaturation", "Scales the saturation of each colour.");
    public static final OpDef ADJUST_CONTRAST_V2 = likeFirst("AdjustContrastv2", "Scales each channel about its mean.");

    public static final OpDef IN_TOP_K =
            pure("InTopK", "Whether each target is among the best k.", TfDerived::inferInTopK);
    public static final OpDef IN_TOP_K_V2 = pure("InTopKV2", "InTopK, with k as an operand.", TfDerived::inferInTopK);
    public static final OpDef SOFTMAX_CROSS_ENTROPY_WITH_LOGITS = pure(
            "SoftmaxCrossEntropyWithLogits",
            "The loss of each row, and its gradient.",
            op -> inferLoss(op, op.shape(0).broadcast(op.shape(1))));
    public static final OpDef SPARSE_SOFTMAX_CROSS_ENTROPY_WITH_LOGITS = pure(
            "SparseSoftmaxCrossEntropyWithLogits",
            "The loss of each row against one class, and its gradient.",
            op -> inferLoss(op, op.shape(0, 2)));

    public static final OpDef BINCOUNT = pure("Bincount", "The count or weight of each number.", TfDerived::inferBins);
    public static final OpDef DENSE_BINCOUNT = pure("DenseBincount", "Bincount of each row.", TfDerived::inferRowBins);
    public static final OpDef UNIQUE_WITH_COUNTS =
            pure("UniqueWithCounts", "Unique, and how often each occurs.", TfDerived::inferCounts);
    public static final OpDef SPARSE_SEGMENT_SUM =
            pure("SparseSegmentSum", "SegmentSum of chosen rows.", TfDerived::inferSegments);
    public static final OpDef SPARSE_SEGMENT_MEAN =
            pure("SparseSegmentMean", "SegmentMean of chosen rows.", TfDerived::inferSegments);
    public static final OpDef SPARSE_SEGMENT_SQRT_N =
            pure("SparseSegmentSqrtN", "SparseSegmentSum over the root of the count.", TfDerived::inferSegments);
    public static final OpDef LIN_SPACE =
            pure("LinSpace", "Evenly spaced numbers, with both ends.", TfDerived::inferSpace);
    public static final OpDef UNRAVEL_INDEX =
            pure("UnravelIndex", "The coordinates of flat indices.", TfDerived::inferCoordinates);
    public static final OpDef SPARSE_MAT_MUL =
            pure("SparseMatMul", "MatMul, with a hint of many zeros.", TfDerived::inferHinted);
    public static final OpDef SPARSE_TENSOR_DENSE_MAT_MUL =
            pure("SparseTensorDenseMatMul", "Multiplies a sparse matrix by a dense one.", TfDerived::inferProduct);

    public static final Attr<Boolean> ADJOINT_A = Attr.bool("adjoint_a").orElse(false);
    public static final Attr<Boolean> ADJOINT_B = Attr.bool("adjoint_b").orElse(false);

    private TfDerived() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private static OpDef likeFirst(String name, String summary) {
        return pure(name, summary, Composite.LIKE_FIRST);
    }

    private static void inferSpace(Inference op) {
        long[] count = op.ints(2);
        op.require(count == null || (count.length == 1 && count[0] > 0), "the count must be one positive number");
        op.result(op.element(0), Shape.of(count == null ? Shape.UNKNOWN : count[0]));
    }

    private static void inferCoordinates(Inference op) {
        Shape flat = op.shape(0);
        op.result(op.element(0), flat.isRanked() ? flat.insert(0, op.shape(1, 1).dim(0)) : flat);
    }

    private static void inferHinted(Inference op) {
        long rows = op.shape(0, 2).dim(op.get(TfNn.TRANSPOSE_A) ? 1 : 0);
        op.result(DType.F32, Shape.of(rows, op.shape(1, 2).dim(op.get(TfNn.TRANSPOSE_B) ? 0 : 1)));
    }

    private static void inferProduct(Inference op) {
        long rows = op.shapeFrom(2).dim(op.get(ADJOINT_A) ? 1 : 0);
        op.result(op.element(1), Shape.of(rows, op.shape(3, 2).dim(op.get(ADJOINT_B) ? 0 : 1)));
    }

    private static void inferInTopK(Inference op) {
        long rows = op.requireSame(
                "the number of rows",
                op.shape(0, 2).dim(0),
                "that of targets",
                op.shape(1, 1).dim(0));
        op.result(DType.BOOL, Shape.of(rows));
    }

    private static void inferLoss(Inference op, Shape logits) {
        op.result(op.element(0), Shape.of(logits.dim(0)));
        op.result(op.element(0), logits);
    }

    private static void inferBins(Inference op) {
        op.result(op.element(2), Shape.of(bins(op)));
    }

    private static void inferRowBins(Inference op) {
        Shape numbers = op.shape(0);
        if (!numbers.isRanked()) op.result(op.element(2), Shape.UNRANKED);
        else if (numbers.rank() == 2) op.result(op.element(2), Shape.of(numbers.dim(0), bins(op)));
        else inferBins(op);
    }

    private static long bins(Inference op) {
        long[] size = op.ints(1);
        if (size == null) return Shape.UNKNOWN;
        op.require(size.length == 1 && size[0] >= 0, "the size must be one number, and not negative");
        return size[0];
    }

    private static void inferCounts(Inference op) {
        op.result(op.element(0), Shape.ofRank(1));
        op.result(op.declared(1).element(), op.shape(0, 1));
        op.result(op.declared(1).element(), Shape.ofRank(1));
    }

    private static void inferSegments(Inference op) {
        op.result(op.element(0), op.shape(0).withDim(0, Shape.UNKNOWN));
    }
}
