package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.lite.file.CustomOptions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Lowers non-maximum suppression. TFLite's kernel always pads its results to the limit. */
final class Suppressions {
    private static final Tensor ZERO = Tensor.scalar(DType.F32, 0);
    private static final Tensor LOWEST = Tensor.scalar(DType.F32, -Float.MAX_VALUE);
    private static final String KERNEL_FAULTS =
            "TFLite's non-maximum suppression may order boxes of equal score differently from TensorFlow's, and may choose a box without area more than once";

    private Suppressions() {}

    /** The standard interpreter has this kernel, though as a custom operator. */
    static Outcome postProcess(Match m) {
        return m.replaceWith(m.op(Tfl.CUSTOM, m.root().operands())
                .set(Tfl.CUSTOM_CODE, m.root().def().shortName())
                .set(Tfl.CUSTOM_OPTION, CustomOptions.ofAttributes(m.root().attributes()))
                .types(Operation.typesOf(m.root().results())));
    }

    static Outcome lower(Match m) {
        List<Input> operands = new ArrayList<>(m.root().operands());
        if (operands.size() == 4) operands.add(LOWEST);
        boolean soft = m.root().is(TfImage.NON_MAX_SUPPRESSION_V5);
        Value overlap = justAbove(m, m.operand(3));
        // TensorFlow ignores the threshold when it suppresses softly.
        if (soft && !isZero(m.operand(5)))
            overlap = m.call(
                    TfMath.SELECT_V2, m.call(TfMath.GREATER, m.operand(5), ZERO), Tensor.scalar(DType.F32, 1), overlap);
        operands.set(3, overlap);
        List<Value> results =
                new ArrayList<>(m.op(soft ? TflNn.NON_MAX_SUPPRESSION_V5 : TflNn.NON_MAX_SUPPRESSION_V4, operands)
                        .values());
        for (int i = 0; i < results.size() - 1 && !m.get(TfImage.PAD_TO_LIMIT); i++) {
            Value count = m.call(TfArray.RESHAPE, results.getLast(), Tensor.ints(1));
            results.set(i, m.call(TfArray.SLICE, results.get(i), Tensor.ints(0), count));
        }
        m.warn(KERNEL_FAULTS);
        return m.replaceWith(results.subList(0, m.root().resultCount()));
    }

    private static boolean isZero(Value x) {
        return x.constant() != null && x.constant().isAll(0);
    }

    /** TensorFlow suppresses a box whose overlap exceeds the threshold, and TFLite one whose overlap reaches it. */
    private static Value justAbove(Match m, Value threshold) {
        Value raised = m.call(TfMath.MUL, threshold, Tensor.scalar(DType.F32, Math.nextUp(1f)));
        return m.call(
                TfMath.MINIMUM,
                m.call(TfMath.MAXIMUM, raised, Tensor.scalar(DType.F32, Float.MIN_NORMAL)),
                Tensor.scalar(DType.F32, 1));
    }

    /** One suppression for each class of each image. */
    static Outcome combined(Match m) {
        long batch = m.result().shape().dim(0);
        m.require(
                batch > 0
                        && m.operand(1).shape().dim(2) > 0
                        && m.operand(0).shape().dim(2) > 0,
                "the batch size and the number of classes must be known");
        m.require(m.result().shape().dim(1) > 0, "the limits must be constant");
        List<List<Value>> images = new ArrayList<>();
        for (int i = 0; i < batch; i++)
            images.add(ofImage(m, item(m, m.operand(0), i, 0), item(m, m.operand(1), i, 0)));
        List<Value> results = new ArrayList<>();
        for (Value result : m.root().results()) {
            results.add(m.op(
                            TfArray.PACK,
                            images.stream()
                                    .map(image -> image.get(result.index()))
                                    .toList())
                    .value());
        }
        return m.replaceWith(results);
    }

    private static List<Value> ofImage(Match m, Value boxes, Value scores) {
        long kept = m.result().shape().dim(1);
        long perClass = Math.min(m.requireConstant(m.operand(2), "the limits").asLong(), kept);
        long classes = scores.shape().dim(1);
        Tensor places = Tensor.ints(LongStream.range(0, perClass).toArray());
        List<Value> chosenBoxes = new ArrayList<>();
        List<Value> chosenScores = new ArrayList<>();
        for (int c = 0; c < classes; c++) {
            Value own = item(m, boxes, boxes.shape().dim(1) == 1 ? 0 : c, 1);
            List<Value> chosen = m.op(
                            TfImage.NON_MAX_SUPPRESSION_V5,
                            own,
                            item(m, scores, c, 1),
                            Tensor.scalar(DType.I32, (double) perClass),
                            m.operand(4),
                            m.operand(5),
                            ZERO)
                    .set(TfImage.PAD_TO_LIMIT, true)
                    .values();
            chosenBoxes.add(Moves.gather(m, own, chosen.get(0), 0));
            chosenScores.add(
                    m.call(TfMath.SELECT_V2, m.call(TfMath.LESS, places, chosen.get(2)), chosen.get(1), LOWEST));
        }
        long missing = Math.max(kept - classes * perClass, 0);
        Value allBoxes = Moves.pad(m, Moves.concat(m, chosenBoxes, 0), new long[] {0, missing, 0, 0}, 0);
        Value allScores = Moves.pad(m, Moves.concat(m, chosenScores, 0), new long[] {0, missing}, LOWEST.asDouble());
        List<Value> best = m.op(TfArray.TOP_K_V2, allScores, Tensor.scalar(DType.I32, (double) kept))
                .types(List.of(TensorType.unranked(DType.F32), TensorType.unranked(DType.I32)))
                .values();
        Value valid = m.call(TfMath.GREATER, best.get(0), LOWEST);
        Value bestBoxes = Moves.gather(m, allBoxes, best.get(1), 0);
        if (m.get(TfImage.CLIP_BOXES))
            bestBoxes = m.call(TfMath.CLIP_BY_VALUE, bestBoxes, ZERO, Tensor.scalar(DType.F32, 1));
        Value bestClasses = m.call(TfMath.FLOOR_DIV, best.get(1), Tensor.scalar(DType.I32, (double) perClass));
        return List.of(
                m.call(TfMath.SELECT_V2, Moves.expandDims(m, valid, 1), bestBoxes, ZERO),
                m.call(TfMath.SELECT_V2, valid, best.get(0), ZERO),
                m.call(TfMath.SELECT_V2, valid, Moves.cast(m, bestClasses, DType.F32), ZERO),
                m.call(TfMath.SUM, Moves.cast(m, valid, DType.I32), Tensor.ints(0)));
    }

    private static Value item(Match m, Value x, int index, int axis) {
        return Moves.gather(m, x, Tensor.scalar(DType.I32, index), axis);
    }
}
