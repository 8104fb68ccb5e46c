package dev.tenon.quantize.repair;

import static dev.tenon.quantize.repair.Repairs.number;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.integer.FloatOp;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hides masked scores behind a number just far enough below the lowest that was seen, so that they share a fine scale
 * with it. Integer scores cannot fall below that number, whatever data comes later.
 */
final class MaskFloors {
    static final String NAME = "raise-mask-floor";

    private static final String READS_MASK = "it reads a mask that holds huge numbers";

    /** Stands for a number of keys that is unknown. */
    private static final int MANY_KEYS = 1024;

    /** The hidden keys together get at most one part in this many of a row: half a step of the result. */
    private static final double PARTS_IN_INT8 = 512, PARTS_IN_INT16 = 65536;

    private final Settings settings;
    private final Statistics statistics;
    private final InputLevels inputs;
    private final PassContext context;
    private final List<FloatOp> floatOps = new ArrayList<>();

    MaskFloors(Settings settings, Statistics statistics, InputLevels inputs, PassContext context) {
        this.inputs = inputs;
        this.settings = settings;
        this.statistics = statistics;
        this.context = context;
    }

    /** Gives the new ops that must stay float. */
    List<FloatOp> run(IrModule module) {
        for (Operation op : module.walk()) {
            if (!op.is(TflNn.SOFTMAX) || !Masks.roundsScores(op, settings.recipe())) continue;
            if (!(op.get(TflNn.BETA) > 0)) continue;
            Operation select = Masks.selectBehind(op);
            if (select == null) select = selectInstead(op);
            Range scores = select == null ? null : statistics.extremes(select.operand(1));
            if (select == null || scores == null) continue;
            select.setOperand(2, new Builder(Tfl.CONST, select).constant(number(scores.low() - margin(op))));
            statistics.copy(select.operand(1), select.result());
            context.fired(NAME);
        }
        return floatOps;
    }

    private double margin(Operation softmax) {
        long keys = softmax.result().shape().dim(-1);
        double parts = settings.recipe().modeOf(softmax) == Mode.INT8 ? PARTS_IN_INT8 : PARTS_IN_INT16;
        return StrictMath.log(parts * (keys > 0 ? keys : MANY_KEYS)) / softmax.get(TflNn.BETA);
    }

    /** Only data shows that some terms are masks: a constant as mild as -100, or an input that the app has made huge. */
    private @Nullable Operation selectInstead(Operation softmax) {
        Operation sum = softmax.operand(0).producer(TflMath.ADD);
        if (sum == null || !Repairs.isPlain(sum) || !sum.result().hasOneUse()) return null;
        for (int side = 0; side < 2; side++) {
            Value scores = sum.operand(side);
            Value mask = sum.operand(1 - side);
            Range range = statistics.extremes(scores);
            if (range == null) continue;
            double hiding = hidingLevel(mask);
            if (!(hiding <= range.low() - range.high() - margin(softmax))) continue;
            Builder b = new Builder(Tfl.CONST, sum);
            Value visible = b.call(TflMath.GREATER, mask, number(Math.max(hiding / 2, Masks.HIDING)));
            if (mask.constant() == null) {
                floatOps.add(new FloatOp(Objects.requireNonNull(visible.producer()), READS_MASK));
                for (Operation move = mask.producer();
                        move != null;
                        move = move.operand(0).producer()) floatOps.add(new FloatOp(move, READS_MASK));
                context.warn(
                        "an input that is added to attention scores is taken to hold only zeros and one huge negative number, as in the samples");
            }
            if (hiding > Masks.SWALLOWING) visible = Masks.showingEmptyRows(b, visible);
            Operation select = b.op(TflMath.SELECT_V2, visible, scores, number(Masks.HIDDEN))
                    .build();
            sum.replaceWith(select.results());
            return select;
        }
        return null;
    }

    /** The number that a mask holds besides zero; NaN if it is not known to be a mask. */
    private double hidingLevel(Value mask) {
        Tensor constant = mask.constant();
        if (constant != null) {
            double[] levels = Arrays.stream(constant.doubles())
                    .filter(each -> each != 0)
                    .distinct()
                    .limit(2)
                    .toArray();
            return levels.length == 1 ? levels[0] : Double.NaN;
        }
        Value source = mask;
        for (Operation op = source.producer(); op != null && Flags.MOVES.contains(op.def()); op = source.producer())
            source = op.operand(0);
        Range range = statistics.extremes(source);
        if (range == null || range.low() > Masks.HIDING || settings.inputType() != DType.F32 || settings.strict())
            return Double.NaN;
        return range.high() == 0 && inputs.holdsOnly(source, 0, range.low()) ? range.low() : Double.NaN;
    }
}
