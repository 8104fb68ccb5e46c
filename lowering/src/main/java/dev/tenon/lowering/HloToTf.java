package dev.tenon.lowering;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.rewrite.Legalize;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.lowering.quant.QuantPasses;
import dev.tenon.lowering.raise.array.RaiseArray;
import dev.tenon.lowering.raise.control.RaiseControl;
import dev.tenon.lowering.raise.linear.RaiseLinear;
import dev.tenon.lowering.raise.math.RaiseMath;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.pass.HloPasses;
import dev.tenon.tensorflow.ops.Tf;
import java.util.List;

/** From StableHLO to the {@code tf} ops that {@link TfToTflite} takes. */
public final class HloToTf {
    private static final Rule RAISE_CONSTANT = Rule.of(
            "raise-constant", List.of(Hlo.CONSTANT, Builtin.ARITH_CONSTANT), m -> m.replaceWith(m.get(OpDef.VALUE)));

    private static final List<Rule> PREPARE =
            Rule.all(RaiseControl.PREPARE, RaiseMath.PREPARE, RaiseArray.PREPARE, RaiseLinear.PREPARE);

    private static final List<Rule> RAISE =
            Rule.all(List.of(RAISE_CONSTANT), RaiseControl.RULES, RaiseMath.RULES, RaiseArray.RULES, RaiseLinear.RULES);

    private HloToTf() {}

    public static Pipeline pipeline() {
        return Pipeline.of(
                HloPasses.dropChecks(),
                QuantPasses.beforeInlining(),
                HloPasses.standard(PREPARE.stream()
                        .filter(rule -> rule.roots().contains(HloControl.COMPOSITE))
                        .toList()),
                new NameOps(),
                HloPasses.widenNarrowWeights(),
                QuantPasses.toFloat(),
                new MergeCommonOps(), // so that idioms see one value where the model repeated it
                new Rewrite("hlo-canonicalize", Hlo.CONSTANT, PREPARE),
                new MergeCommonOps(),
                new Legalize(new Rewrite("hlo-to-tf", Tf.CONST, RAISE, HloToTf::waitsForParent), new NoHloLeft()));
    }

    /** The rules to and from StableHLO, in the order in which they are tried. */
    public static List<Rule> rulesBothWays() {
        return Pipeline.of(pipeline(), TfToHlo.pipeline()).passes().stream()
                .flatMap(pass -> RulePass.rulesOf(pass).stream())
                .distinct()
                .toList();
    }

    /** The rules for an op such as a reduce read its body, so that must stay as it is until the op is raised. */
    static boolean waitsForParent(Operation op) {
        for (Operation parent = op.parent(); parent != null; parent = parent.parent()) {
            if (Hlo.owns(parent.def()) && !isControlFlow(parent)) return true;
        }
        return false;
    }

    private static boolean isControlFlow(Operation op) {
        return op.is(HloControl.WHILE) || op.is(HloControl.IF) || op.is(HloControl.CASE);
    }
}
