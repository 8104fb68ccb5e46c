package dev.tenon.lowering.math;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The rules for element-wise ops and reductions. */
public final class MathRules {
    private static final Rule DECIDED_SELECT =
            Rule.of("remove-decided-select", List.of(TfMath.SELECT, TfMath.SELECT_V2), MathRules::decidedSelect);

    private static final List<Rule> SPELLED_OUT = Rule.all(Composites.RULES, Gradients.RULES, RareOps.RULES);

    /** Rewrites within tf that run before any lowering. */
    public static final List<Rule> PREPARE = prepare();

    private static final List<Rule> BROADCASTING = List.of(
            Row.lower(TfMath.ADD, TflMath.ADD),
            Row.lower(TfMath.ADD_V2, TflMath.ADD),
            Row.lower(TfMath.SUB, TflMath.SUB),
            Row.lower(TfMath.MUL, TflMath.MUL),
            Row.lower(TfMath.DIV, TflMath.DIV),
            Row.lower(TfMath.REAL_DIV, TflMath.DIV),
            Row.lower(TfMath.FLOOR_DIV, TflMath.FLOOR_DIV),
            Row.lower(TfMath.FLOOR_MOD, TflMath.FLOOR_MOD),
            Row.lower(TfMath.POW, TflMath.POW),
            Row.lower(TfMath.MAXIMUM, TflMath.MAXIMUM),
            Row.lower(TfMath.MINIMUM, TflMath.MINIMUM),
            Row.lower(TfMath.SQUARED_DIFFERENCE, TflMath.SQUARED_DIFFERENCE),
            Row.lower(TfMath.EQUAL, TflMath.EQUAL),
            Row.lower(TfMath.NOT_EQUAL, TflMath.NOT_EQUAL),
            Row.lower(TfMath.LESS, TflMath.LESS),
            Row.lower(TfMath.LESS_EQUAL, TflMath.LESS_EQUAL),
            Row.lower(TfMath.GREATER, TflMath.GREATER),
            Row.lower(TfMath.GREATER_EQUAL, TflMath.GREATER_EQUAL),
            Row.lower(TfMath.LOGICAL_AND, TflMath.LOGICAL_AND),
            Row.lower(TfMath.LOGICAL_OR, TflMath.LOGICAL_OR),
            Row.lower(TfMath.BITWISE_XOR, TflMath.BITWISE_XOR),
            Row.lower(TfMath.RIGHT_SHIFT, TflMath.RIGHT_SHIFT),
            Row.lower(TfMath.SELECT_V2, TflMath.SELECT_V2));

    private static final List<Rule> SAME_SHAPE = List.of(
            Row.lower(TfMath.ABS, TflMath.ABS),
            Row.lower(TfMath.NEG, TflMath.NEG),
            Row.lower(TfMath.SIGN, TflMath.SIGN),
            Row.lower(TfMath.SQUARE, TflMath.SQUARE),
            Row.lower(TfMath.SQRT, TflMath.SQRT),
            Row.lower(TfMath.RSQRT, TflMath.RSQRT),
            Row.lower(TfMath.EXP, TflMath.EXP),
            Row.lower(TfMath.LOG, TflMath.LOG),
            Row.lower(TfMath.SIN, TflMath.SIN),
            Row.lower(TfMath.COS, TflMath.COS),
            Row.lower(TfMath.FLOOR, TflMath.FLOOR),
            Row.lower(TfMath.CEIL, TflMath.CEIL),
            Row.lower(TfMath.ROUND, TflMath.ROUND),
            Row.lower(TfMath.RINT, TflMath.ROUND),
            Row.lower(TfMath.RELU, TflMath.RELU),
            Row.lower(TfMath.RELU6, TflMath.RELU6),
            Row.lower(TfMath.LEAKY_RELU, TflMath.LEAKY_RELU).copy(TfMath.ALPHA),
            Row.lower(TfMath.ELU, TflMath.ELU),
            Row.lower(TfMath.SIGMOID, TflMath.LOGISTIC),
            Row.lower(TfMath.TANH, TflMath.TANH),
            Row.lower(TfMath.LOGICAL_NOT, TflMath.LOGICAL_NOT),
            Row.lower(TfMath.SELECT, TflMath.SELECT),
            Row.lower(TfMath.ADD_N, TflMath.ADD_N),
            Row.lower(TfMath.ZEROS_LIKE, TflMath.ZEROS_LIKE),
            Row.lower(TfMath.REAL, TflMath.REAL),
            Row.lower(TfMath.IMAG, TflMath.IMAG),
            Row.lower(TfMath.COMPLEX_ABS, TflMath.COMPLEX_ABS));

    /** From tf to simpler tf, for any target. */
    public static final List<Rule> EXPANSIONS =
            Rule.all(Arithmetic.EXPANSIONS, SPELLED_OUT, Colours.RULES, Statistics.RULES);

    /** From tf to tfl, or to simpler tf. For each op, the best lowering comes first. */
    public static final List<Rule> LOWER = lower();

    /** Those of {@link #LOWER} that write segment ops as simpler tf ops, for any target. */
    public static final List<Rule> REDUCTIONS_IN_TF = Reductions.SORTED_SEGMENTS;

    private MathRules() {}

    private static List<Rule> prepare() {
        List<Rule> rules = new ArrayList<>(SPELLED_OUT);
        rules.add(Rule.of("canonical-add", TfMath.ADD, MathRules::canonicalAdd));
        rules.add(Rule.of("remove-same-type-cast", TfMath.CAST, MathRules::sameTypeCast));
        rules.add(DECIDED_SELECT);
        rules.add(new FuseGelu());
        rules.addAll(SoftplusIdioms.RULES);
        return List.copyOf(rules);
    }

    private static List<Rule> lower() {
        List<Rule> rules = new ArrayList<>(Arithmetic.BEFORE_BUILTINS);
        rules.add(DECIDED_SELECT); // again, for the selects that other lowerings write
        rules.addAll(BROADCASTING);
        rules.addAll(SAME_SHAPE);
        List<OpDef> widened = rootsOf(List.of(BROADCASTING, SAME_SHAPE, Functions.RULES, Integers.RULES));
        widened.add(TfMath.ATAN2);
        // The width of its type is part of a shift's meaning, and zeros need no arithmetic.
        widened.removeAll(List.of(TfMath.LEFT_SHIFT, TfMath.RIGHT_SHIFT, TfMath.ZEROS_LIKE));
        rules.add(WiderTypes.forAllOperands(widened));
        rules.add(Broadcasts.rule(rootsOf(List.of(BROADCASTING))));
        rules.addAll(ComplexNumbers.RULES);
        rules.addAll(Arithmetic.RULES);
        rules.addAll(EXPANSIONS); // composites that declined before now give their reasons
        rules.addAll(Functions.RULES);
        rules.addAll(Integers.RULES);
        rules.addAll(Reductions.RULES);
        rules.addAll(Reductions.SORTED_SEGMENTS);
        return List.copyOf(rules);
    }

    private static List<OpDef> rootsOf(List<List<Rule>> groups) {
        Set<OpDef> roots = new LinkedHashSet<>();
        for (List<Rule> rules : groups) for (Rule rule : rules) roots.addAll(rule.roots());
        return new ArrayList<>(roots);
    }

    /** On numbers the two are the same op, and patterns need only know one. */
    private static Outcome canonicalAdd(Match m) {
        if (m.result().element() == DType.STRING) return m.decline("");
        return m.replaceWith(m.op(TfMath.ADD_V2, m.root().operands()));
    }

    private static Outcome sameTypeCast(Match m) {
        return m.operand(0).element().equals(m.result().element()) ? m.replaceWith(m.operand(0)) : m.decline("");
    }

    private static Outcome decidedSelect(Match m) {
        Tensor condition = m.operand(0).constant();
        if (condition == null || !condition.isSplat()) return m.decline("");
        boolean first = condition.asLong() != 0;
        Value chosen = m.operand(first ? 1 : 2), other = m.operand(first ? 2 : 1);
        boolean keepsShape = m.root().is(TfMath.SELECT)
                || (condition.shape().broadcastsTo(chosen.shape())
                        && other.shape().broadcastsTo(chosen.shape()));
        return keepsShape ? m.replaceWith(chosen) : m.decline("");
    }
}
