package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which ops compute on integers, and of which width. It describes a float module, and does not change it. */
public final class Placement {
    /** A range this wide counts as infinite. The kernels multiply scales as floats, and abort if that overflows. */
    private static final double ENDLESS = 0x1p64;

    private final Settings settings;
    private final Ranges ranges;
    private final Map<Operation, DType> storages = new LinkedHashMap<>();
    private final Map<Operation, String> reasons = new HashMap<>();
    private final List<FloatOp> floatOps = new ArrayList<>();
    private final Map<Value, Range> constantRanges = new HashMap<>();
    private final Carriers carriers;

    public Placement(IrModule module, Settings settings, Ranges ranges) {
        this.settings = settings;
        this.ranges = ranges;
        List<Operation> ops = module.walk();
        for (Operation op : ops) if (computesOnFloats(op)) place(op);
        List<Carrier> all = Carrier.in(ops);
        for (Operation op : LoopConditions.in(ops, all))
            if (storages.containsKey(op)) keepFloat(op, "it decides when a loop ends, and rounded might never do so");
        if (!settings.strict()) {
            Fragile.among(ops, all, this).forEach(this::keepFloat);
            for (Operation op : Islands.needless(this, new Carriers(all, this, settings.recipe()), settings))
                keepFloat(op, "between float ops, integers would only add noise");
        }
        carriers = new Carriers(all, this, settings.recipe());
        for (Operation op : ops) {
            String reason = reasons.get(op);
            if (reason != null) floatOps.add(new FloatOp(op, reason));
        }
    }

    /** How the op's activations are stored; null if it is not an integer op. */
    public @Nullable DType storageOf(@Nullable Operation op) {
        return storages.get(op);
    }

    Carriers carriers() {
        return carriers;
    }

    /** The integer ops, in order. */
    public Map<Operation, DType> storages() {
        return Collections.unmodifiableMap(storages);
    }

    /** The ops that stay float although their mode is an integer one, in order. */
    public List<FloatOp> floatOps() {
        return Collections.unmodifiableList(floatOps);
    }

    /** What a constant holds, or what the samples gave a computed value; null if that is unknown or not finite. */
    @Nullable
    Range rangeOf(Value value, DType storage) {
        Constant constant = Constant.of(value);
        Range range = constant == null
                ? ranges.of(List.of(value), storage)
                : constantRanges.computeIfAbsent(value, _ -> constant.range());
        return range != null && range.high() - range.low() < ENDLESS ? range : null;
    }

    private void keepFloat(Operation op, String reason) {
        storages.remove(op);
        reasons.put(op, reason);
    }

    private static boolean computesOnFloats(Operation op) {
        if (op.has(Trait.CONSTANT) || op.has(Trait.TERMINATOR) || Islands.measures(op)) return false;
        if (Carrier.handsOn(op) || op.is(Tfl.STATE)) return false;
        if (op.is(TflQuantization.QUANTIZE) || op.is(TflQuantization.DEQUANTIZE)) return false;
        return op.operands().stream().anyMatch(Types::isFloat)
                || op.results().stream().anyMatch(Types::isFloat);
    }

    private void place(Operation op) {
        Mode mode = settings.recipe().modeOf(op);
        if (!mode.isInteger()) return;
        DType storage = mode == Mode.INT8 ? DType.I8 : DType.I16;
        Scheme scheme = Schemes.find(op);
        String reason = scheme == null || !scheme.storages().contains(storage)
                ? "it has no " + mode + " kernel"
                : refusal(op, scheme, storage);
        if (reason == null) storages.put(op, storage);
        else reasons.put(op, reason);
    }

    private @Nullable String refusal(Operation op, Scheme scheme, DType storage) {
        if (!scheme.def().hasVersion(op.get(Tfl.VERSION))) return "its version is newer than any that Tenon knows";
        for (Limit limit : scheme.limits()) {
            if (!(settings.strict() && limit.isOfPrecision()) && !limit.holds(op, storage, ranges))
                return "its integer kernel is right only if " + limit.condition;
        }
        for (Value operand : op.operands()) {
            if (!Types.isFloat(operand) || rangeOf(operand, storage) != null) continue;
            return Constant.of(operand) != null
                    ? "a constant operand is not finite"
                    : "no sample gave an operand a finite range";
        }
        if (scheme.fixed(op, storage) != null) return null;
        for (Value result : op.results()) {
            if (Types.isFloat(result)
                    && !(scheme.kind().ties() && result.isUnused())
                    && rangeOf(result, storage) == null) return "no sample gave its result a finite range";
        }
        return null;
    }
}
