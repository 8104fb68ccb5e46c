package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Resize;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** JAX resizes an image by a product with a matrix for each axis. If both interpolate linearly, that is one op. */
final class ResizeIdiom extends Rule {
    private static final double TOLERANCE = 2e-5;

    /** JAX computes a matrix from its sizes. Beyond these limits, what is computed is something else. */
    private static final int MOST_OPS = 128;

    private static final long MOST_ELEMENTS = 1 << 22;

    /** A dot that changes the length of one axis of {@code images}, which it moves to the front or the end. */
    private record Step(Value images, int axis, Value matrix, int summed, boolean toFront) {
        static Step of(Operation dot, int side) {
            DotAxes axes = dot.get(HloAttrs.DOT_AXES);
            int left = axes.lhsContracted().getFirst(),
                    right = axes.rhsContracted().getFirst();
            return new Step(
                    dot.operand(side),
                    side == 0 ? left : right,
                    dot.operand(1 - side),
                    side == 0 ? right : left,
                    side == 1);
        }

        long length() {
            return matrix.shape().dim(1 - summed);
        }

        /** Updates what each axis once was, and says which one this step resized. */
        int apply(List<Integer> origins) {
            int resized = origins.remove(/* index */ axis);
            origins.add(toFront ? 0 : origins.size(), resized);
            return resized;
        }
    }

    ResizeIdiom() {
        super("recognise-resize");
        root(op(HloLinear.DOT_GENERAL).where(dot -> imageSide(dot) >= 0));
    }

    /** Which operand is a batch of images or a single one, if the other is a matrix; or else -1. */
    private static int imageSide(Operation dot) {
        DotAxes axes = dot.get(HloAttrs.DOT_AXES);
        if (!axes.lhsBatch().isEmpty()
                || axes.lhsContracted().size() != 1
                || dot.result().element() != DType.F32) return -1;
        for (int side = 0; side < 2; side++) {
            Value images = dot.operand(side), matrix = dot.operand(1 - side);
            boolean fits = (images.rank() == 3 || images.rank() == 4)
                    && matrix.rank() == 2
                    && matrix.shape().size() > 0;
            if (fits && images.element() == DType.F32 && matrix.element() == DType.F32) return side;
        }
        return -1;
    }

    @Override
    protected Outcome rewrite(Match m) {
        Step second = Step.of(m.root(), imageSide(m.root()));
        Operation before = second.images.producer(HloLinear.DOT_GENERAL);
        if (before == null || imageSide(before) < 0 || !second.images.hasOneUse()) return m.decline("");
        Step first = Step.of(before, imageSide(before));
        int rank = first.images.rank();
        List<Integer> origins = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        int one = first.apply(origins), other = second.apply(origins);
        if (one == other || !isLinear(m, first) || !isLinear(m, second)) return m.decline("");
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank)
                .filter(i -> i != one && i != other)
                .boxed()
                .toList());
        order.addAll(rank - 3, List.of(Math.min(one, other), Math.max(one, other)));
        Value x = Moves.transpose(
                m, first.images, order.stream().mapToLong(i -> i).toArray());
        Tensor size = one < other
                ? Tensor.ints(first.length(), second.length())
                : Tensor.ints(second.length(), first.length());
        Value y = m.op(TfNn.RESIZE_BILINEAR, rank == 4 ? x : Moves.expandDims(m, x, 0), size)
                .set(Resize.HALF_PIXEL_CENTERS, true)
                .value();
        long[] back = origins.stream().mapToLong(order::indexOf).toArray();
        return m.replaceWith(Moves.transpose(m, rank == 4 ? y : Moves.squeeze(m, y, 0), back));
    }

    /** Rows are repeated as if the channels came last. If the last axis is repeated too, they came first. */
    static Outcome channelsFirst(Match m) {
        Operation rows = m.operand(0).producer(TfNn.RESIZE_NEAREST_NEIGHBOR);
        long[] picks = m.operand(1).rank() == 1 ? m.operand(1).constantInts() : null;
        if (rows == null || picks == null || !Arrays.equals(m.operand(2).constantInts(), new long[] {3}))
            return m.decline("");
        Shape from = rows.operand(0).shape(), to = m.result().shape();
        long copies = from.dim(3) > 0 ? picks.length / from.dim(3) : 0;
        boolean repeats = copies > 1
                && picks.length == copies * from.dim(3)
                && IntStream.range(0, picks.length).allMatch(i -> picks[i] == i / copies);
        boolean keepsChannels = from.dim(1) > 0 && from.dim(1) == to.dim(1);
        if (!repeats || !keepsChannels || to.dim(2) < 0 || !rows.get(Resize.HALF_PIXEL_CENTERS)) return m.decline("");
        Value images = Moves.transpose(m, rows.operand(0), 0, 2, 3, 1);
        Draft resize = m.op(TfNn.RESIZE_NEAREST_NEIGHBOR, images, Tensor.ints(to.dim(2), to.dim(3)));
        return m.replaceWith(
                Moves.transpose(m, resize.attributes(rows.attributes()).value(), 0, 3, 1, 2));
    }

    private static boolean isLinear(Match m, Step step) {
        float[] weights = evaluate(m, step.matrix).floats();
        int from = (int) step.matrix.shape().dim(step.summed), to = (int) step.length();
        // Positions are computed in float32, so their error grows with the image.
        double tolerance = Math.max(TOLERANCE, 2 * Math.ulp((float) from));
        for (int i = 0; i < to; i++) {
            double position = Math.clamp((i + 0.5) * from / to - 0.5, 0, from - 1);
            for (int k = 0; k < from; k++) {
                double expected = Math.max(1 - Math.abs(position - k), 0);
                if (!(Math.abs(weights[step.summed == 0 ? k * to + i : i * from + k] - expected) <= tolerance))
                    return false;
            }
        }
        return true;
    }

    /** Folding leaves the matrix of a large image alone, since it is much larger than what it is made of. */
    private static Tensor evaluate(Match m, Value matrix) {
        Map<Value, Value> known = new HashMap<>();
        Deque<Value> wanted = new ArrayDeque<>(List.of(matrix));
        for (int steps = 0; !wanted.isEmpty(); steps++) {
            Value value = wanted.peek();
            Operation op = value.producer();
            m.require(
                    op != null && !op.hasEffects() && op.resultCount() == 1 && steps < 3 * MOST_OPS,
                    "a matrix is not constant");
            m.require(value.shape().isStatic() && value.shape().size() <= MOST_ELEMENTS, "a matrix is too large");
            Operation producer = Objects.requireNonNull(op);
            Optional<Value> missing = producer.operands().stream()
                    .filter(each -> !known.containsKey(each))
                    .findFirst();
            if (missing.isPresent()) wanted.push(missing.get());
            else known.put(wanted.pop(), value.constant() != null ? value : evaluated(m, producer, known));
        }
        return m.requireConstant(Objects.requireNonNull(known.get(matrix)), "the matrix");
    }

    private static Value evaluated(Match m, Operation op, Map<Value, Value> known) {
        Operation copy = m.insert(op.copy(new HashMap<>(known)));
        return m.constant(Folding.evaluate(Inference.of(copy)).getFirst());
    }
}
