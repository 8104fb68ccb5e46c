package dev.tenon.lowering.control;

import static dev.tenon.lowering.emit.Row.expand;
import static dev.tenon.lowering.emit.Row.lower;

import dev.tenon.ir.HandleType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lowering.array.Selections;
import dev.tenon.lowering.emit.Bodies;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.ListOp;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfState;
import dev.tenon.tensorflow.pass.BranchRules;
import java.util.List;

/** The rules for branches, loops, variables, tables and random numbers. */
public final class ControlRules {
    /** Rewrites within tf that run before any lowering. */
    public static final List<Rule> PREPARE = BranchRules.RULES;

    /** The lowerings that give only tf ops or a reason, and so serve any target. */
    public static final List<Rule> IN_TF = Rule.all(
            BranchRules.RULES,
            Tables.RULES,
            List.of(
                    Draws.TRUNCATED_NORMAL,
                    Rule.of(
                            "explain-list",
                            ListOp.ALL,
                            m -> m.decline("a list must stay inside the model and hold elements of one shape")),
                    Rule.of(
                            "explain-stack",
                            TfState.STACK_V2,
                            m -> m.decline("the elements of a stack must have one static shape"))));

    /** From tf to tfl, or to simpler tf. For each op, the best lowering comes first. */
    public static final List<Rule> LOWER = Rule.all(
            IN_TF,
            List.of(
                    Tables.HASHED,
                    Draws.INTEGERS,
                    expand(TfControl.IF_REGION, m -> withRegions(m, TflControl.IF)),
                    expand(TfControl.WHILE_REGION, m -> withRegions(m, TflControl.WHILE)),
                    lower(TfState.VAR_HANDLE_OP, TflControl.VAR_HANDLE)
                            .rename(TfState.SHARED_NAME, TflControl.SHARED_NAME),
                    Rule.of("clip-update", TfControl.DYNAMIC_UPDATE_SLICE, ControlRules::clippedUpdate),
                    lower(TfControl.DYNAMIC_UPDATE_SLICE, TflControl.DYNAMIC_UPDATE_SLICE)
                            .int32(2),
                    lower(TfState.READ_VARIABLE_OP, TflControl.READ_VARIABLE),
                    lower(TfState.ASSIGN_VARIABLE_OP, TflControl.ASSIGN_VARIABLE),
                    seeded(TfState.RANDOM_UNIFORM, TflControl.RANDOM_UNIFORM).int32(0),
                    seeded(TfState.RANDOM_STANDARD_NORMAL, TflControl.RANDOM_STANDARD_NORMAL)
                            .int32(0),
                    seeded(TfState.MULTINOMIAL, TflControl.MULTINOMIAL)));

    /** The last step before the writer: any later rewrite would simplify away what it adds. */
    public static final Pass FINISH = new FitToRuntime();

    private ControlRules() {}

    private static Row seeded(OpDef source, OpDef target) {
        return lower(source, target).rename(TfState.SEED, TflControl.SEED).rename(TfState.SEED2, TflControl.SEED2);
    }

    /** The body of a loop is prepared even if it never runs, and an empty list then has no room for an element. */
    private static Outcome clippedUpdate(Match m) {
        Value list = m.operand(0), update = m.operand(1);
        if (list.shape().dim(0) != Shape.UNKNOWN || update.rank() < 1 || !Selections.isSelection(list))
            return m.decline("");
        Value sizes = m.call(TfMath.MINIMUM, m.call(TfArray.SHAPE, list), m.call(TfArray.SHAPE, update));
        Value clipped = m.call(TfArray.SLICE, update, Tensor.ints(new long[update.rank()]), sizes);
        return m.replaceWith(m.call(TflControl.DYNAMIC_UPDATE_SLICE, list, clipped, Indices.int32(m, m.operand(2))));
    }

    private static Outcome withRegions(Match m, OpDef target) {
        Operation op = m.root();
        for (Value result : op.results()) {
            if (result.element() instanceof HandleType handle && handle.kind() == HandleType.Kind.RESOURCE)
                return m.decline("it chooses between variables at run time");
        }
        return m.replaceWith(Bodies.withRegions(m, m.op(target, op.operands()), Tfl.YIELD));
    }
}
