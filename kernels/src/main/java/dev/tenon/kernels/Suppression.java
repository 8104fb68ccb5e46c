package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Non-maximum suppression of (boxes, scores, limit, thresholds...). It gives the chosen indices, their scores if it
 * is {@code scored}, and their number if it is {@code counted}. The results are padded to the limit unless an attribute says
 * otherwise.
 */
public record Suppression(
        boolean scored, boolean counted, @Nullable Attr<Boolean> padded) implements Semantics {
    @Override
    public void infer(Inference op) {
        op.requireSame(
                "the number of boxes",
                op.shape(0, 2).dim(0),
                "that of scores",
                op.shape(1, 1).dim(0));
        Tensor limit = op.constant(2);
        Shape chosen = Shape.of(limit != null && (padded == null || op.get(padded)) ? limit.asLong() : Shape.UNKNOWN);
        op.result(DType.I32, chosen);
        if (scored) op.result(op.element(1), chosen);
        if (counted) op.result(DType.I32, Shape.SCALAR);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return op.element(0) == DType.F32;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        op.require(
                op.shape(0).dim(1) == 4 && op.tensor(2).asLong() >= 0,
                "boxes have four corners, and the limit cannot be negative");
        List<Candidate> chosen = choose(op);
        int length = padded == null || op.get(padded)
                ? Tensor.lengthOf(Shape.of(op.tensor(2).asLong()))
                : chosen.size();
        long[] indices = new long[length];
        float[] scores = new float[length];
        for (int i = 0; i < chosen.size(); i++) {
            indices[i] = chosen.get(i).box;
            scores[i] = chosen.get(i).score;
        }
        List<Tensor> results = new ArrayList<>(List.of(Tensor.ints(indices)));
        if (scored) results.add(Tensor.ofFloats(Shape.of(length), scores));
        if (counted) results.add(Tensor.scalar(DType.I32, chosen.size()));
        return results;
    }

    /** {@code seen} is how many of the chosen boxes have lowered the score so far. */
    private record Candidate(int box, float score, int seen) {}

    private List<Candidate> choose(Inference op) {
        float[] boxes = op.tensor(0).floats();
        float[] scores = op.tensor(1).floats();
        long limit = op.tensor(2).asLong();
        float floor = op.hasOperand(4) ? (float) op.tensor(4).asDouble() : Float.NEGATIVE_INFINITY;
        float sigma = op.hasOperand(5) ? (float) op.tensor(5).asDouble() : 0;
        float most = (float) op.tensor(3).asDouble();
        // TFLite, which always pads, suppresses from the threshold on. TensorFlow does above it, unless it is soft.
        if (padded != null) most = sigma > 0 ? Float.POSITIVE_INFINITY : Math.nextUp(most);
        PriorityQueue<Candidate> queue = new PriorityQueue<>(
                Comparator.<Candidate>comparingDouble(each -> -each.score).thenComparingInt(Candidate::box));
        for (int i = 0; i < scores.length; i++) if (scores[i] > floor) queue.add(new Candidate(i, scores[i], 0));
        List<Candidate> chosen = new ArrayList<>();
        while (chosen.size() < limit && !queue.isEmpty()) {
            Candidate next = queue.poll();
            float score = next.score;
            for (int j = chosen.size() - 1; j >= next.seen && score > floor; j--) {
                float overlap = overlap(boxes, 4 * next.box, 4 * chosen.get(j).box);
                if (overlap >= most) score = floor;
                else if (sigma > 0) score *= (float) StrictMath.exp(-0.5 / sigma * overlap * overlap);
            }
            if (score == next.score) chosen.add(next);
            else if (score > floor) queue.add(new Candidate(next.box, score, chosen.size()));
        }
        return chosen;
    }

    /** Intersection over union. A box may be given by either pair of opposite corners. */
    private static float overlap(float[] boxes, int a, int b) {
        float areaA = 1;
        float areaB = 1;
        float common = 1;
        for (int axis = 0; axis < 2; axis++) {
            float lowA = Math.min(boxes[a + axis], boxes[a + axis + 2]);
            float highA = Math.max(boxes[a + axis], boxes[a + axis + 2]);
            float lowB = Math.min(boxes[b + axis], boxes[b + axis + 2]);
            float highB = Math.max(boxes[b + axis], boxes[b + axis + 2]);
            areaA *= highA - lowA;
            areaB *= highB - lowB;
            common *= Math.max(Math.min(highA, highB) - Math.max(lowA, lowB), 0);
        }
        return areaA <= 0 || areaB <= 0 ? 0 : common / (areaA + areaB - common);
    }
}
