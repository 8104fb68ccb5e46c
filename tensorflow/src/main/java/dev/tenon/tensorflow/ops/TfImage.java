package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Pooling;
import dev.tenon.kernels.Resize;
import dev.tenon.kernels.Suppression;
import dev.tenon.kernels.Window;
import java.util.List;

/** Morphology, crops and the selection of boxes. */
public final class TfImage {
    public static final Attr<Boolean> PAD_TO_LIMIT =
            Attr.bool("pad_to_max_output_size").orElse(false);
    public static final Attr<Boolean> PAD_PER_CLASS = Attr.bool("pad_per_class").orElse(false);
    public static final Attr<Boolean> CLIP_BOXES = Attr.bool("clip_boxes").orElse(true);
    public static final Attr<String> METHOD = Attr.string("method").orElse("bilinear");
    public static final Attr<Float> EXTRAPOLATION_VALUE =
            Attr.f32("extrapolation_value").orElse(0f);

    public static final Attr<Boolean> INCLUDE_BATCH_IN_INDEX =
            Attr.bool("include_batch_in_index").orElse(false);
    public static final Attr<String> KERNEL_TYPE = Attr.string("kernel_type").orElse("lanczos3");
    public static final Attr<Boolean> ANTIALIAS = Attr.bool("antialias").orElse(true);

    private static final Attr<Long> MAX_DETECTIONS = Attr.i64("max_detections");
    private static final Attr<Long> MAX_CLASSES = Attr.i64("max_classes_per_detection");
    private static final Attr<List<Long>> RATES = Attr.i64("rates").list();

    public static final OpDef DILATION_2D =
            pure("Dilation2D", "The maximum of each window plus a filter.", new Dilation());
    public static final OpDef MAX_POOL_WITH_ARGMAX =
            pure("MaxPoolWithArgmax", "MaxPool, and where each maximum lies.", new PoolWithPositions());
    public static final OpDef SCALE_AND_TRANSLATE = pure(
            "ScaleAndTranslate",
            "Resamples images with a choice of filters.",
            op -> new Resize(Resize.Method.BILINEAR).infer(op));
    public static final OpDef CROP_AND_RESIZE =
            pure("CropAndResize", "Resamples boxes of images to one size.", TfImage::inferCrops);
    public static final OpDef DETECTION_POST_PROCESS = pure(
            "TFLite_Detection_PostProcess",
            "Decodes an SSD's boxes and keeps the best. Only TFLite has a kernel.",
            TfImage::inferDetections);
    public static final OpDef NON_MAX_SUPPRESSION_V2 = pure(
            "NonMaxSuppressionV2", "The best boxes that overlap little.", new Suppression(false, false, PAD_TO_LIMIT));
    public static final OpDef NON_MAX_SUPPRESSION_V3 =
            pure("NonMaxSuppressionV3", "As V2, with a least score.", new Suppression(false, false, PAD_TO_LIMIT));
    public static final OpDef NON_MAX_SUPPRESSION_V4 =
            pure("NonMaxSuppressionV4", "As V3, with optional padding.", new Suppression(false, true, PAD_TO_LIMIT));
    public static final OpDef NON_MAX_SUPPRESSION_V5 =
            pure("NonMaxSuppressionV5", "As V4, with soft suppression.", new Suppression(true, true, PAD_TO_LIMIT));
    public static final OpDef COMBINED_NON_MAX_SUPPRESSION = pure(
            "CombinedNonMaxSuppression",
            "Suppresses boxes for each image and class, and keeps the best.",
            TfImage::inferCombined);

    private TfImage() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    private record PoolWithPositions() implements Window.Sliding {
        @Override
        public Window.Source window() {
            return op -> TfWindows.ofPool(op, 4);
        }

        @Override
        public void infer(Inference op) {
            new Pooling(Pooling.Kind.MAX, window()).infer(op);
            op.result(op.declared(1).element(), op.resultType(0).shape());
        }
    }

    private record Dilation() implements Window.Sliding {
        @Override
        public Window.Source window() {
            return op -> TfWindows.of(op, op.shape(1, 3).slice(0, 2), op.get(TfWindows.STRIDES), op.get(RATES));
        }

        @Override
        public void infer(Inference op) {
            op.result(window().of(op).slide(op.shape(0, 4)));
        }
    }

    /** Boxes, classes, scores, and how many of them are valid. */
    private static void inferDetections(Inference op) {
        op.require(op.operandCount() == 3, "it takes boxes, scores and anchors");
        long detections = op.get(MAX_DETECTIONS), classes = op.get(MAX_CLASSES);
        op.require(
                detections > 0 && classes > 0 && detections <= Integer.MAX_VALUE / classes,
                "the number of detections is out of range");
        op.result(DType.F32, Shape.of(1, detections * classes, 4));
        op.result(DType.F32, Shape.of(1, detections * classes));
        op.result(DType.F32, Shape.of(1, detections * classes));
        op.result(DType.F32, Shape.of(1));
    }

    private static void inferCrops(Inference op) {
        Shape size = Shape.ofRank(2).merge(op.shapeFrom(3));
        op.result(
                DType.F32,
                Shape.of(
                        op.shape(1, 2).dim(0),
                        size.dim(0),
                        size.dim(1),
                        op.shape(0, 4).dim(3)));
    }

    /** Of (boxes, scores, limit per class, total limit, thresholds). Gives boxes, scores, classes and their number. */
    private static void inferCombined(Inference op) {
        Shape scores = op.shape(1, 3);
        long batch = op.requireSame("the batch of boxes", op.shape(0, 4).dim(0), "that of scores", scores.dim(0));
        Tensor perClass = op.constant(2);
        Tensor total = op.constant(3);
        long kept = total == null ? Shape.UNKNOWN : total.asLong();
        if (op.get(PAD_PER_CLASS))
            kept = perClass == null ? Shape.UNKNOWN : Math.min(kept, perClass.asLong() * scores.dim(2));
        op.result(DType.F32, Shape.of(batch, kept, 4));
        op.result(DType.F32, Shape.of(batch, kept));
        op.result(DType.F32, Shape.of(batch, kept));
        op.result(DType.I32, Shape.of(batch));
    }
}
