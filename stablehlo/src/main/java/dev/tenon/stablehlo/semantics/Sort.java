package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Attr;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Sorts tensors together along an axis, by a region that says whether one element goes before another. It is stable. */
public enum Sort implements Semantics {
    SORT;

    /** The axis of a sort, which may count from the end. */
    public static final Attr<Long> AXIS = HloAttrs.DIMENSION.orElse(-1L);

    @Override
    public void infer(Inference op) {
        Shape shape = Operands.commonShape(op, op.operandCount());
        if (shape.isRanked()) shape.axis(op.get(AXIS));
        List<ElementType> elements = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) elements.add(op.element(i));
        ScalarRegion.verifyComparator(op, 0, elements);
        for (ElementType element : elements) op.result(element, shape);
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return ScalarRegion.of(op, 0).canRun();
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        List<Tensor> inputs = Operands.tensors(op).stream().map(Picking::dense).toList();
        Shape shape = op.shape(0);
        int axis = shape.axis(op.get(AXIS)), length = (int) shape.dim(axis);
        int stride = Tensor.lengthOf(shape.slice(axis + 1, shape.rank()));
        // The positions of the elements, one row of the axis after another.
        int[] places = new int[Tensor.lengthOf(shape)];
        Arrays.setAll(places, i -> i / length / stride * length * stride + i / length % stride + i % length * stride);
        int[] order = places;
        for (long run = 1; run < length; run *= 2)
            order = merge(ScalarRegion.of(op, 0), inputs, order, length, (int) run);
        int[] sources = new int[places.length];
        for (int i = 0; i < places.length; i++) sources[places[i]] = order[i];
        return inputs.stream()
                .map(input -> Picking.take(input, sources).reshape(shape))
                .toList();
    }

    /** Merges each two sorted runs. All merges advance together, so that the region is applied to many pairs at once. */
    private static int[] merge(ScalarRegion goesBefore, List<Tensor> inputs, int[] order, int length, int run) {
        int[] merged = order.clone();
        List<Merge> merges = new ArrayList<>();
        for (int row = 0; row < order.length; row += length) {
            for (int start = 0; start + run < length; start += 2 * run)
                merges.add(new Merge(order, merged, row + start, run, Math.min(run, length - start - run)));
        }
        while (!merges.isEmpty()) {
            int[] lefts = merges.stream().mapToInt(merge -> order[merge.left]).toArray();
            int[] rights = merges.stream().mapToInt(merge -> order[merge.right]).toArray();
            List<Tensor> pairs = new ArrayList<>();
            for (Tensor input : inputs)
                Collections.addAll(pairs, Picking.take(input, rights), Picking.take(input, lefts));
            long[] rightFirst = goesBefore.apply(pairs).getFirst().longs();
            for (int i = 0; i < rightFirst.length; i++) merges.get(i).take(rightFirst[i] != 0);
            merges.removeIf(Merge::finish);
        }
        return merged;
    }

    private static final class Merge {
        private final int[] from;
        private final int[] to;
        private final int middle;
        private final int end;
        int left;
        int right;

        Merge(int[] from, int[] to, int start, int leftCount, int rightCount) {
            this.from = from;
            this.to = to;
            left = start;
            middle = start + leftCount;
            right = middle;
            end = middle + rightCount;
        }

        void take(boolean fromRight) {
            int at = left + right - middle;
            to[at] = from[fromRight ? right++ : left++];
        }

        /** Whether a run is used up. What is left of the right one is in its place already. */
        boolean finish() {
            if (right == end) System.arraycopy(from, left, to, left + right - middle, middle - left);
            return right == end || left == middle;
        }
    }
}
