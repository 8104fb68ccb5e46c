package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Value;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The type that each activation will have. It describes a float module, and does not change it. */
public final class Grids {
    /** A kernel quantizes the bounds of its clamp, such as 6, and fails if they overflow 32 bits. */
    private static final double FINEST_CLAMPED = 0x1p-27;

    private static final List<OpDef> CLAMPS = List.of(TflMath.RELU6, TflMath.RELU_N1_TO_1, TflMath.RELU_0_TO_1);

    /** Ties can lead from a result back to an operand, so floors are applied until they hold, or this often. */
    private static final int MOST_ROUNDS = 8;

    private final Placement placement;
    private final Ranges ranges;
    private final Ties ties;
    private final Map<Tie, QuantizedType> types = new HashMap<>();

    public Grids(IrModule module, Settings settings, Ranges ranges) {
        this.placement = new Placement(module, settings, ranges);
        this.ranges = ranges;
        this.ties = new Ties(placement);
        boolean raised = true;
        for (int round = 0; raised && round < MOST_ROUNDS; round++) {
            raised = false;
            for (Map.Entry<Operation, DType> placed : placement.storages().entrySet())
                raised |= raiseToFloor(placed.getKey(), placed.getValue());
        }
    }

    public Placement placement() {
        return placement;
    }

    /** The type in which an integer op or carrier gives this value; null for any other value. */
    public @Nullable QuantizedType typeOf(Value result) {
        DType storage = placement.storageOf(result.producer());
        if (storage == null) storage = placement.carriers().storageOf(result);
        return storage == null || !Types.isFloat(result) ? null : typeOf(result, storage);
    }

    /** The type in which an integer op takes an activation. */
    public QuantizedType operandType(Operation op, int position) {
        DType storage = Objects.requireNonNull(placement.storageOf(op));
        return typeOf(Schemes.get(op).kind().ties() ? op.result() : op.operand(position), storage);
    }

    /** The type that the constant weights of an integer op get. */
    public QuantizedType weightType(Operation op, boolean perTensor) {
        return weighted(op, perTensor).type();
    }

    Weighted weighted(Operation op, boolean perTensor) {
        QuantizedType result = Objects.requireNonNull(typeOf(op.result()));
        return new Weighted(op, operandType(op, Linear.of(op).input), result, perTensor);
    }

    /** The type of a value that has a range, where it is stored in this way. */
    QuantizedType typeOf(Value value, DType storage) {
        if (storage == DType.U8) return Types.withOtherSign(typeOf(value, DType.I8));
        Constant constant = Constant.of(value);
        if (constant == null) return types.computeIfAbsent(ties.of(value, storage), this::typeOf);
        QuantizedType given = constant.given();
        if (given != null && given.storage() == storage && given.axis() == QuantizedType.PER_TENSOR) return given;
        return Types.covering(Objects.requireNonNull(placement.rangeOf(value, storage)), storage);
    }

    private QuantizedType typeOf(Tie tie) {
        if (tie.fixed != null) return tie.fixed;
        if (tie.trained != null) return tie.trained;
        Range together = tie.values.size() == 1 ? tie.range : ranges.of(tie.values, tie.storage);
        return Types.covering(Objects.requireNonNullElse(together, tie.range).union(tie.constants), tie.storage);
    }

    /** The step that the largest weight of an op would have. */
    double weightStep(Operation op) {
        Range range = Objects.requireNonNull(placement.rangeOf(op.operand(Linear.WEIGHTS), DType.I8));
        double largest = Math.max(-range.low(), range.high());
        return Types.step(new Range(0, largest), DType.I8) * 255 / Weighted.HIGHEST;
    }

    private boolean raiseToFloor(Operation op, DType storage) {
        Scheme scheme = Schemes.get(op);
        if (op.resultCount() == 0 || !Types.isFloat(op.result()) || ties.of(op.result(), storage).fixed != null)
            return false;
        List<Double> steps = new ArrayList<>();
        for (int position : scheme.activations(op)) steps.add(Types.step(operandType(op, position)));
        if (scheme.kind() == Scheme.Kind.WEIGHTED) steps.add(weightStep(op));
        double floor = scheme.floor().of(steps, storage);
        if (op.get(Activation.ACTIVATION) != Activation.NONE || CLAMPS.contains(op.def()))
            floor = Math.max(floor, FINEST_CLAMPED);
        QuantizedType type = typeOf(op.result(), storage);
        QuantizedType raised = Types.atLeast(type, floor);
        if (raised.equals(type)) return false;
        types.put(ties.of(op.result(), storage), raised);
        return true;
    }
}
