package dev.tenon.runtime.plain;

import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.lite.file.CustomOptions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.runtime.kernel.Frame;
import dev.tenon.runtime.kernel.Kernel;
import dev.tenon.runtime.kernel.Register;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The last step of an SSD, a custom operator that the standard interpreter has. From offsets, scores and anchors it gives
 * the best boxes, their classes, their scores, and their number. The places beyond that number hold zeros.
 */
public final class Detections implements Kernel {
    /** The interpreter's default. */
    private static final int DETECTIONS_PER_CLASS = 100;

    private static final Comparator<Hit> BEST_FIRST = Comparator.comparingDouble(hit -> -hit.score);

    private final int most, classesPerBox, mostPerClass, classes;
    private final boolean byClass;
    private final float leastScore, mostOverlap;

    /** What the offsets of the centre's y and x, the height and the width are divided by. */
    private final double[] scales;

    private record Hit(int box, int label, float score) {}

    public Detections(Operation op) {
        Bytes options = op.get(Tfl.CUSTOM_OPTION);
        most = (int) CustomOptions.number(options, "max_detections", 0);
        classesPerBox = (int) CustomOptions.number(options, "max_classes_per_detection", 0);
        mostPerClass = (int) CustomOptions.number(options, "detections_per_class", DETECTIONS_PER_CLASS);
        classes = (int) CustomOptions.number(options, "num_classes", 0);
        byClass = CustomOptions.number(options, "use_regular_nms", 0) != 0;
        leastScore = (float) CustomOptions.number(options, "nms_score_threshold", 0);
        mostOverlap = (float) CustomOptions.number(options, "nms_iou_threshold", 0);
        scales = Stream.of("y", "x", "h", "w")
                .mapToDouble(each -> CustomOptions.number(options, each + "_scale", 0))
                .toArray();
        require(most > 0 && classesPerBox > 0 && mostPerClass > 0 && classes > 0, "its counts must be positive");
        require(op.operandCount() == 3 && op.resultCount() == 4, "it must have three operands and four results");
        require(op.results().stream().allMatch(result -> result.element() == DType.F32), "its results must be f32");
    }

    @Override
    public boolean sizesResults() {
        return true;
    }

    @Override
    public Kernel.Step prepare(Frame frame) {
        Shape offsets = frame.operand(0).shape(), scores = frame.operand(1).shape();
        require(offsets.rank() == 3 && offsets.dim(0) == 1 && offsets.dim(2) >= 4, "its offsets must be 1xNx4");
        long count = offsets.dim(1);
        require(
                scores.equals(Shape.of(1, count, classes)) || scores.equals(Shape.of(1, count, classes + 1L)),
                "each box must have a score for each class, and at most one for the background");
        require(frame.operand(2).shape().equals(Shape.of(count, 4)), "each box must have an anchor");
        long places = (long) most * classesPerBox;
        frame.result(0).resize(Shape.of(1, places, 4));
        frame.result(1).resize(Shape.of(1, places));
        frame.result(2).resize(Shape.of(1, places));
        frame.result(3).resize(Shape.of(1));
        return () -> run(frame);
    }

    private void run(Frame frame) {
        int count = frame.operand(0).dim(1), width = frame.operand(1).dim(2);
        float[] corners = decode(reals(frame.operand(0)), frame.operand(0).dim(2), reals(frame.operand(2)), count);
        float[] scores = reals(frame.operand(1));
        IntFunction<Stream<Hit>> ofBox = box -> IntStream.range(0, classes)
                .mapToObj(label -> new Hit(box, label, scores[(box + 1) * width - classes + label]));
        List<Hit> found = byClass ? bestOfEachClass(ofBox, count, corners) : bestBoxes(ofBox, count, corners);
        for (Register result : frame.results()) Arrays.fill(result.floats(), 0, result.size(), 0);
        for (int i = 0; i < found.size(); i++) {
            int place = byClass ? i : i * classesPerBox;
            List<Hit> hits = byClass
                    ? List.of(found.get(i))
                    : ofBox.apply(found.get(i).box)
                            .sorted(BEST_FIRST)
                            .limit(classesPerBox)
                            .toList();
            for (Hit hit : hits) {
                System.arraycopy(corners, 4 * hit.box, frame.result(0).floats(), 4 * place, 4);
                frame.result(1).floats()[place] = hit.label;
                frame.result(2).floats()[place++] = hit.score;
            }
        }
        frame.result(3).floats()[0] = found.size();
    }

    /** Boxes compete by their best class, whichever that is. */
    private List<Hit> bestBoxes(IntFunction<Stream<Hit>> ofBox, int count, float[] corners) {
        return suppress(
                IntStream.range(0, count)
                        .mapToObj(box -> ofBox.apply(box).min(BEST_FIRST).orElseThrow()),
                corners,
                most);
    }

    /** Boxes compete only within a class. */
    private List<Hit> bestOfEachClass(IntFunction<Stream<Hit>> ofBox, int count, float[] corners) {
        Map<Integer, List<Hit>> byLabel = IntStream.range(0, count)
                .boxed()
                .flatMap(ofBox::apply)
                .filter(hit -> hit.score >= leastScore)
                .collect(Collectors.groupingBy(Hit::label, TreeMap::new, Collectors.toList()));
        return byLabel.values().stream()
                .flatMap(hits -> suppress(hits.stream(), corners, Math.min(mostPerClass, most)).stream())
                .sorted(BEST_FIRST)
                .limit(most)
                .toList();
    }

    private List<Hit> suppress(Stream<Hit> hits, float[] corners, int limit) {
        List<Hit> kept = new ArrayList<>();
        for (Hit hit :
                hits.filter(each -> each.score >= leastScore).sorted(BEST_FIRST).toList()) {
            if (kept.size() == limit) break;
            if (kept.stream().noneMatch(better -> overlap(corners, 4 * better.box, 4 * hit.box) > mostOverlap))
                kept.add(hit);
        }
        return kept;
    }

    /** The top, left, bottom and right of each box. An anchor is a centre and a size. */
    private float[] decode(float[] offsets, int width, float[] anchors, int count) {
        float[] corners = new float[4 * count];
        for (int box = 0; box < count; box++) {
            for (int axis = 0; axis < 2; axis++) {
                int from = box * width + axis, at = 4 * box + axis;
                float centre = (float) (offsets[from] / scales[axis] * anchors[at + 2] + anchors[at]);
                float half = (float) (Math.exp(offsets[from + 2] / scales[axis + 2]) * anchors[at + 2] / 2);
                corners[at] = centre - half;
                corners[at + 2] = centre + half;
            }
        }
        return corners;
    }

    /** The intersection over the union. Of two boxes without area it is NaN, which suppresses nothing. */
    private static float overlap(float[] corners, int a, int b) {
        float shared = shared(corners, a, b) * shared(corners, a + 1, b + 1);
        return shared / (area(corners, a) + area(corners, b) - shared);
    }

    private static float area(float[] corners, int at) {
        return (corners[at + 2] - corners[at]) * (corners[at + 3] - corners[at + 1]);
    }

    private static float shared(float[] corners, int a, int b) {
        return Math.max(0, Math.min(corners[a + 2], corners[b + 2]) - Math.max(corners[a], corners[b]));
    }

    private static float[] reals(Register x) {
        if (x.element() == DType.F32) return x.floats();
        if (!(x.element() instanceof QuantizedType type)
                || type.storage() != DType.U8
                || type.scales().size() != 1)
            throw new InvalidOpException("its operands must be f32, or quantized to ui8");
        float scale = type.scales().getFirst().floatValue(),
                zero = type.zeroPoints().getFirst().floatValue();
        byte[] stored = x.bytes();
        float[] reals = new float[x.size()];
        for (int i = 0; i < reals.length; i++) reals[i] = (Byte.toUnsignedInt(stored[i]) - zero) * scale;
        return reals;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) throw new InvalidOpException(otherwise);
    }
}
