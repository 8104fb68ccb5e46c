package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Range;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds integer ops whose rounding would not be noise, but a wrong index, a wrong size or an infinity. */
public final class Fragile {
    private static final Set<OpDef> STEPPED = Set.of(
            TflMath.FLOOR,
            TflMath.CEIL,
            TflMath.ROUND,
            TflMath.FLOOR_DIV,
            TflMath.FLOOR_MOD,
            TflMath.EQUAL,
            TflMath.NOT_EQUAL,
            TflArray.BUCKETIZE,
            TflArray.RANGE,
            TflArray.UNIQUE);

    /** The operand at whose zero an op's result is infinite. */
    private static final Map<OpDef, Integer> POLES = Map.of(TflMath.DIV, 1, TflMath.LOG, 0, TflMath.RSQRT, 0);

    private final Placement placement;
    private final Map<Value, Carrier> carriers;
    private final Map<Operation, String> reasons = new HashMap<>();
    /** The ops that come after a layer with weights, and so are approximate in any case. */
    private final Set<Operation> approximate = new HashSet<>();

    private final Set<Operation> ofSizes = new HashSet<>();
    private final Set<Value> exact = new HashSet<>();
    private final Set<Value> nearPole = new HashSet<>();
    private boolean reachedCarrier;

    private Fragile(Placement placement, List<Carrier> carriers) {
        this.carriers = Carrier.byRead(carriers);
        this.placement = placement;
    }

    /** The ops to leave in float, each with its reason. */
    static Map<Operation, String> among(List<Operation> ops, List<Carrier> carriers, Placement placement) {
        Fragile fragile = new Fragile(placement, carriers);
        for (Operation op : ops) fragile.traceOrigin(op);
        for (Carrier carrier : carriers) fragile.findTotals(carrier);
        // A carrier can lead back to an op that comes later.
        do {
            fragile.reachedCarrier = false;
            for (Operation op : ops.reversed()) fragile.traceSteps(op);
        } while (fragile.reachedCarrier);
        for (Operation op : ops.reversed()) fragile.tracePoles(op);
        return fragile.reasons;
    }

    private void keep(Operation op, String reason) {
        if (placement.storageOf(op) != null) reasons.putIfAbsent(op, reason);
    }

    /** A total outgrows any range that samples gave it, and stalls once its terms are less than half a step. */
    private void findTotals(Carrier carrier) {
        for (Use write : carrier.writes()) {
            Operation op = write.value().producer();
            if (op != null
                    && (op.is(TflMath.ADD) || op.is(TflMath.SUB))
                    && op.operands().stream().anyMatch(carrier.reads()::contains))
                keep(op, "it keeps a running total, in which rounding would pile up");
        }
    }

    private void traceOrigin(Operation op) {
        if (!op.regions().isEmpty()) {
            if (op.walk().stream().anyMatch(Fragile::hasWeights)) approximate.add(op);
            return;
        }
        if (Islands.measures(op)) {
            ofSizes.add(op);
            return;
        }
        List<Value> computed = op.operands().stream()
                .filter(operand -> !operand.isNone() && Constant.of(operand) == null)
                .toList();
        if (hasWeights(op) || computed.stream().anyMatch(this::isApproximate)) approximate.add(op);
        if (computed.isEmpty() || !computed.stream().allMatch(operand -> ofSizes.contains(operand.producer()))) return;
        // Moving constants about, as a fill does, gives the same range at any size.
        Scheme scheme = Schemes.find(op);
        boolean moves = scheme != null && scheme.kind() == Scheme.Kind.MOVING;
        if (hasWeights(op)
                || (moves && Types.isFloat(op.result()) && computed.stream().noneMatch(Types::isFloat))) return;
        ofSizes.add(op);
        keep(op, "it computes with a tensor's sizes, which the samples need not cover");
    }

    private static boolean hasWeights(Operation op) {
        return Linear.OPS.contains(op.def()) || op.is(TflNn.BATCH_MATMUL) || op.is(Tfl.STATE);
    }

    private boolean isApproximate(Value value) {
        return approximate.contains(value.producer());
    }

    /** Whether the op's result jumps when an operand moves a little. */
    public static boolean isStepped(Operation op) {
        return STEPPED.contains(op.def())
                || (op.is(TflMath.CAST) && !op.result().dtype().isFloat());
    }

    private void traceSteps(Operation op) {
        if (approximate.contains(op) || Islands.measures(op) || !op.regions().isEmpty()) return;
        if (!isStepped(op) && op.results().stream().noneMatch(exact::contains)) return;
        keep(op, "the model's inputs lead through it to a rounding or a test for equality");
        for (Value operand : op.operands()) if (Types.isFloat(operand)) needExactly(operand);
    }

    private void needExactly(Value value) {
        Deque<Value> open = new ArrayDeque<>(List.of(value));
        while (!open.isEmpty()) {
            Value next = open.pop();
            Carrier carrier = carriers.get(next);
            if (!exact.add(next) || carrier == null || isApproximate(next)) continue;
            reachedCarrier = true;
            for (Use write : carrier.writes()) open.push(write.value());
        }
    }

    private void tracePoles(Operation op) {
        Integer pole = POLES.get(op.def());
        if (pole != null && Types.isFloat(op.operand(pole))) {
            nearPole.add(op.operand(pole));
            // The 16-bit kernels interpolate between 256 points.
            if (comesWithinAStepOfZero(op.operand(pole), DType.I8)) keep(op, "its operand comes too near zero");
        }
        DType storage = Objects.requireNonNullElse(placement.storageOf(op), DType.I8);
        if (hasWeights(op) || op.resultCount() != 1 || !nearPole.contains(op.result())) return;
        if (!comesWithinAStepOfZero(op.result(), storage)) return;
        keep(op, "its result would round to zero, on its way to a division or a logarithm");
        for (Value operand : op.operands()) {
            Range range = Types.isFloat(operand) ? placement.rangeOf(operand, storage) : null;
            if (range != null && range.low() >= 0) nearPole.add(operand);
        }
    }

    private boolean comesWithinAStepOfZero(Value value, DType storage) {
        Range range = placement.rangeOf(value, storage);
        return range != null && Math.max(range.low(), -range.high()) < Types.step(range, storage);
    }
}
