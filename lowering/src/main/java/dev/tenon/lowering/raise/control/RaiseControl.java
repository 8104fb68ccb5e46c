package dev.tenon.lowering.raise.control;

import dev.tenon.ir.DType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.ops.Chlo;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfState;
import java.util.List;

/** The rules from StableHLO's reductions, sorts and control flow to {@code tf}. */
public final class RaiseControl {
    /** Simplifications and idioms, before any op is raised. Those that read a body see it as the front end wrote it. */
    public static final List<Rule> PREPARE =
            Rule.all(Normalizations.RULES, List.of(ArgExtrema.RULE, Branches.CASE_OF_BOOLEAN), Sorts.RULES);

    /** To {@code tf}. For each op, the best form comes first. */
    public static final List<Rule> RULES = Rule.all(
            Reduces.RULES,
            Branches.RULES,
            List.of(
                    Rule.of("raise-top-k", Chlo.TOP_K, RaiseControl::topK),
                    Rule.of("raise-rng", HloControl.RNG, RaiseControl::random),
                    Rule.of("explain-sort", HloReduce.SORT, m -> m.decline(Sorts.LIMITS)),
                    Rule.of(
                            "explain-random-bits",
                            HloControl.RNG_BIT_GENERATOR,
                            m -> m.decline("TFLite has no generator with a state, so the state must be constant"))));

    private RaiseControl() {}

    private static Outcome topK(Match m) {
        return m.replaceWith(m.op(TfArray.TOP_K_V2, m.operand(0), Dims.of(m.get(HloAttrs.K))));
    }

    private static Outcome random(Match m) {
        Value a = m.operand(0), b = m.operand(1), shape = m.operand(2);
        if (a.dtype().isInteger())
            return m.replaceWith(m.op(TfState.RANDOM_UNIFORM_INT, shape, a, b).element(a.dtype()));
        m.require(a.dtype() == DType.F32, "TFLite draws only float32 numbers and integers");
        boolean normal = m.get(HloAttrs.RNG_DISTRIBUTION) == HloEnum.RngDistribution.NORMAL;
        Value unit = m.op(normal ? TfState.RANDOM_STANDARD_NORMAL : TfState.RANDOM_UNIFORM, shape)
                .element(DType.F32)
                .value();
        return m.replaceWith(m.call(TfMath.ADD_V2, m.call(TfMath.MUL, unit, normal ? b : m.call(TfMath.SUB, b, a)), a));
    }
}
