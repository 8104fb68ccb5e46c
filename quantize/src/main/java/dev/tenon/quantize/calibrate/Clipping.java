package dev.tenon.quantize.calibrate;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Range;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the range of one value. */
public final class Clipping {
    /** Clipping costs more than its squared error says: it always errs one way, and hits the strongest features. */
    private static final double CLIPPING_WEIGHT = 4;

    private static final double STEPS = 255;

    /** Ops whose result hangs on the largest or smallest elements, or on their exact size. */
    private static final Set<OpDef> NEED_EXTREMES = Set.of(
            TflNn.SOFTMAX,
            TflNn.LOG_SOFTMAX,
            TflMath.EXP,
            TflMath.ARG_MAX,
            TflMath.ARG_MIN,
            TflMath.REDUCE_MAX,
            TflMath.REDUCE_MIN,
            TflMath.CAST,
            TflArray.TOPK_V2,
            TflControl.ASSIGN_VARIABLE);

    /** Beyond these, an op's result moves by under a tenth of an 8-bit step. */
    private static final Map<OpDef, Range> SATURATION = Map.of(
            TflMath.LOGISTIC, new Range(-8, 8),
            TflMath.TANH, new Range(-4, 4),
            TflMath.RELU, new Range(0, Double.POSITIVE_INFINITY),
            TflMath.RELU6, new Range(0, 6));

    private static final Set<OpDef> MOVERS = Set.of(
            TflArray.RESHAPE,
            TflArray.SQUEEZE,
            TflArray.EXPAND_DIMS,
            TflArray.TRANSPOSE,
            TflArray.CONCATENATION,
            TflArray.PACK,
            TflArray.UNPACK,
            TflArray.SPLIT,
            TflArray.SPLIT_V,
            TflArray.SLICE,
            TflArray.STRIDED_SLICE);

    /** How many ops the search for a value's readers may visit, so that work stays linear. */
    private static final int MOST_READERS = 64;

    private Clipping() {}

    static Range of(Value value, Map<Value, Tally> tallies, RangeChoice choice, DType storage) {
        Tally tally = Objects.requireNonNull(tallies.get(value));
        Range extremes = tally.extremes();
        if (choice instanceof RangeChoice.MinMax) return extremes;
        List<Operation> readers = readers(value);
        // A variable tensor accumulates, so what is clipped once stays wrong.
        if (readers == null || value.producer(Tfl.STATE) != null) return extremes;
        if (readers.stream().anyMatch(op -> op.has(Trait.TERMINATOR) || NEED_EXTREMES.contains(op.def())))
            return extremes;
        if (choice instanceof RangeChoice.Percentile(double percent)) {
            double most = (double) tally.count * (100 - percent) / 100;
            return within(
                    extremes, new Range(-tally.negative.limitExceededBy(most), tally.positive.limitExceededBy(most)));
        }
        // With 16 bits there is too little rounding error to win back, and an input's range is one that apps rely on.
        if (storage.bytes() > 1 || value.producer() == null) return extremes;
        Range range = within(extremes, leastError(tally, errorsBelow(value, tally, tallies)));
        if (!readers.stream().allMatch(op -> SATURATION.containsKey(op.def()))) return range;
        return readers.stream()
                .map(op -> Objects.requireNonNull(SATURATION.get(op.def())))
                .reduce(Range::union)
                .map(felt -> within(range, felt))
                .orElse(range);
    }

    private static Range within(Range range, Range limits) {
        return new Range(
                Math.clamp(range.low(), limits.low(), limits.high()),
                Math.clamp(range.high(), limits.low(), limits.high()));
    }

    /** The ops that read the elements, after any that only move them. Null if there are very many. */
    private static @Nullable List<Operation> readers(Value value) {
        List<Operation> readers = new ArrayList<>();
        Queue<Use> uses = new ArrayDeque<>(value.uses());
        for (int visited = 0; !uses.isEmpty(); visited++) {
            if (visited == MOST_READERS) return null;
            Operation user = uses.remove().user();
            if (!MOVERS.contains(user.def())) readers.add(user);
            else for (Value result : user.results()) uses.addAll(result.uses());
        }
        return readers;
    }

    /** The {@code relu(value + y)} that alone reads a value, if there is one. It hides most of the value's low end. */
    public static @Nullable Operation rectifiedSumOf(Value value) {
        Operation sum = value.onlyUser();
        return sum != null
                        && sum.is(TflMath.ADD)
                        && sum.get(Activation.ACTIVATION).low() == 0
                ? sum
                : null;
    }

    /**
     * The error of clipping at each bin of the negative side. In {@code relu(x + y)}, clipping x at -c shows only where
     * y exceeds c, and by no more than that: so it costs at most what clipping y at c would.
     */
    private static double[] errorsBelow(Value value, Tally tally, Map<Value, Tally> tallies) {
        double[] errors = tally.negative.clippingErrors();
        Operation sum = rectifiedSumOf(value);
        if (sum == null) return errors;
        Tally other = tallies.get(sum.operand(sum.operand(0).equals(value) ? 1 : 0));
        Tally result = tallies.get(sum.result());
        // The element of a broadcast operand would count several times.
        if (other == null || result == null || !other.finite || other.count != result.count) return errors;
        double[] bounds = other.positive.clippingErrors();
        for (int bin = 0; bin < errors.length; bin++)
            errors[bin] = Math.min(errors[bin], bounds[other.positive.binUnder(tally.negative.ceiling(bin))]);
        return errors;
    }

    /** The best end for one sign depends little on the other, so taking turns settles at once. */
    private static Range leastError(Tally tally, double[] errorsBelow) {
        double[] errorsAbove = tally.positive.clippingErrors();
        double rounded = (double) (tally.negative.total() + tally.positive.total());
        double below = tally.negative.ceiling(0), above = tally.positive.ceiling(0);
        for (int turn = 0; turn < 2; turn++) {
            above = bestLimit(tally.positive, errorsAbove, below, rounded);
            below = bestLimit(tally.negative, errorsBelow, above, rounded);
        }
        return new Range(-below, above);
    }

    private static double bestLimit(Histogram side, double[] clipping, double otherLimit, double rounded) {
        double least = Double.POSITIVE_INFINITY, best = side.ceiling(0);
        for (int bin = 0; bin < clipping.length; bin++) {
            double step = (side.ceiling(bin) + otherLimit) / STEPS;
            double error = CLIPPING_WEIGHT * clipping[bin] + rounded * step * step / 12;
            if (error < least) {
                least = error;
                best = side.ceiling(bin);
            }
        }
        return best;
    }
}
