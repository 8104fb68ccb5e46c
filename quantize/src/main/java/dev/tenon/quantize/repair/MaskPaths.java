package dev.tenon.quantize.repair;

import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.integer.FloatOp;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The last resort for a mask that no rule could move: the ops from its huge number to the op that discards that number
 * stay float. On integers, all that is not masked would fall within one step.
 */
final class MaskPaths {
    static final String NAME = "keep-mask-in-float";

    private static final List<TflOp> DISCARD_LOW = List.of(
            TflNn.SOFTMAX,
            TflNn.LOG_SOFTMAX,
            TflNn.MAX_POOL_2D,
            TflMath.EXP,
            TflMath.LOGISTIC,
            TflMath.REDUCE_MAX,
            TflMath.ARG_MAX,
            TflArray.TOPK_V2);

    private static final List<TflOp> DISCARD_HIGH = List.of(TflMath.REDUCE_MIN, TflMath.ARG_MIN);

    /** The least size of a number that is taken for a mask. Milder ones leave the scores a few steps. */
    private static final double HUGE = 500;

    /** The other end of a masked range is at least this much nearer to zero. */
    private static final double LOPSIDED = 16;

    private final Statistics statistics;

    /** Values that have huge numbers from a constant or an input, and not from a layer's weights. */
    private final Set<Value> masked = new HashSet<>();

    private MaskPaths(Statistics statistics) {
        this.statistics = statistics;
    }

    /** The ops that should stay float. Warns if they cannot. */
    static List<FloatOp> find(IrModule module, Settings settings, Statistics statistics, PassContext context) {
        MaskPaths paths = new MaskPaths(statistics);
        List<Operation> ops = module.walk();
        ops.forEach(paths::trace);
        Set<Value> needed = new HashSet<>();
        List<FloatOp> kept = new ArrayList<>();
        for (Operation op : ops.reversed()) {
            boolean discards = paths.discardsMask(op);
            if (!discards && op.results().stream().noneMatch(needed::contains)) continue;
            op.operands().stream().filter(paths.masked::contains).forEach(needed::add);
            if (!settings.recipe().modeOf(op).isInteger()) continue;
            if (!settings.strict()) kept.add(new FloatOp(op, "it carries the huge numbers of a mask"));
            else if (discards)
                context.warn(
                        op.describe()
                                + " reads a mask whose huge numbers wipe out the rest; use --keep-float on the ops that carry them");
        }
        if (!kept.isEmpty()) context.fired(NAME);
        return kept.reversed();
    }

    private void trace(Operation op) {
        if (op.has(Trait.CONSTANT) || Linear.OPS.contains(op.def()) || op.is(TflNn.BATCH_MATMUL)) return;
        List<Value> huge = op.results().stream().filter(this::isHuge).toList();
        if (!huge.isEmpty() && op.operands().stream().anyMatch(this::bringsMask)) masked.addAll(huge);
    }

    private boolean bringsMask(Value value) {
        Tensor constant = value.constant();
        if (constant == null) return value.producer() == null ? isHuge(value) : masked.contains(value);
        return constant.dtype() == DType.F32
                && Arrays.stream(constant.doubles()).anyMatch(each -> Math.abs(each) >= HUGE);
    }

    private boolean isHuge(Value value) {
        Range range = statistics.extremes(value);
        return range != null && Math.max(-range.low(), range.high()) >= HUGE;
    }

    private boolean discardsMask(Operation op) {
        boolean low = DISCARD_LOW.contains(op.def());
        if (!(low || DISCARD_HIGH.contains(op.def())) || !masked.contains(op.operand(0))) return false;
        Range range = Objects.requireNonNull(statistics.extremes(op.operand(0)));
        return low ? Math.abs(range.high()) * LOPSIDED < -range.low() : Math.abs(range.low()) * LOPSIDED < range.high();
    }
}
