package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.Activation.ACTIVATION;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.ADD_N;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.ELU;
import static dev.tenon.lite.ops.TflMath.EXP;
import static dev.tenon.lite.ops.TflMath.HARD_SWISH;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.POW;
import static dev.tenon.lite.ops.TflMath.PRELU;
import static dev.tenon.lite.ops.TflMath.RELU;
import static dev.tenon.lite.ops.TflMath.RELU_0_TO_1;
import static dev.tenon.lite.ops.TflMath.RELU_N1_TO_1;
import static dev.tenon.lite.ops.TflMath.RSQRT;
import static dev.tenon.lite.ops.TflMath.SQRT;
import static dev.tenon.lite.ops.TflMath.SQUARE;
import static dev.tenon.lite.ops.TflMath.SQUARED_DIFFERENCE;
import static dev.tenon.lite.ops.TflMath.SUB;
import static dev.tenon.quantize.repair.Repairs.number;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.integer.Fragile;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import dev.tenon.quantize.plan.Settings;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Predicate;

/** Spells ops that have no integer kernel with ops that have one. */
final class Equivalents {
    private static final int MAX_POWER = 4;

    /** How many readers of a quotient are looked at, so that work stays linear. */
    private static final int MOST_READERS = 32;

    private Equivalents() {}

    static List<Rule> rules(Settings settings) {
        Recipe recipe = settings.recipe();
        Predicate<Mode> both = Mode::isInteger;
        // The other spellings round more than a float op does, so they are only for those who can have none.
        Predicate<Mode> strict = mode -> mode.isInteger() && settings.strict();
        Predicate<Mode> wide = mode -> mode == Mode.INT16X8 && settings.strict();
        return List.of(
                spell(SQUARE, recipe, both, m -> m.op(MUL, m.operand(0), m.operand(0))),
                spell(NEG, recipe, both, m -> m.op(MUL, m.operand(0), number(-1))),
                spell(TflMath.ZEROS_LIKE, recipe, both, Equivalents::zeros),
                spell(POW, recipe, both, Equivalents::power),
                spell(ADD_N, recipe, both, Equivalents::sum),
                spell(DIV, recipe, both, m -> quotient(m, settings.strict()).set(ACTIVATION, m.get(ACTIVATION))),
                spell(SQRT, recipe, strict, Equivalents::root),
                spell(SQUARED_DIFFERENCE, recipe, wide, Equivalents::squaredDifference),
                spell(HARD_SWISH, recipe, wide, Equivalents::hardSwish),
                spell(PRELU, recipe, wide, Equivalents::prelu),
                spell(ELU, recipe, wide, Equivalents::elu),
                spell(RELU_0_TO_1, recipe, wide, m -> clamp(m, 0)),
                spell(RELU_N1_TO_1, recipe, wide, m -> clamp(m, -1)));
    }

    private static Rule spell(TflOp def, Recipe recipe, Predicate<Mode> modes, Function<Match, Draft> body) {
        String name = def.name().replace("tfl.", "spell-").replace('_', '-');
        return Repairs.rule(name, List.of(def), recipe, modes, m -> m.replaceWith(body.apply(m)));
    }

    private static Draft zeros(Match m) {
        return m.op(
                TflArray.FILL,
                m.op(TflArray.SHAPE, m.operand(0)).element(DType.I32).value(),
                number(0));
    }

    private static Draft power(Match m) {
        Value x = m.operand(0);
        Tensor exponent = m.requireConstant(m.operand(1), "the exponent");
        m.require(exponent.isSplat() && exponent.shape().broadcastsTo(x.shape()), "there are several exponents");
        double n = exponent.asDouble();
        m.require(n == Math.rint(n) && n >= 2 && n <= MAX_POWER, "the exponent is not a small whole number");
        if (n == 2) return m.op(MUL, x, x);
        Value square = m.call(MUL, x, x);
        return m.op(MUL, square, n == 3 ? x : square);
    }

    private static Draft sum(Match m) {
        List<Value> terms = m.root().operands();
        m.require(terms.size() > 1, "there is only one term");
        Value last = terms.removeLast();
        return m.op(ADD, terms.stream().reduce((a, b) -> m.call(ADD, a, b)).orElseThrow(), last);
    }

    private static Draft quotient(Match m, boolean strict) {
        Value x = m.operand(0);
        Value y = m.operand(1);
        m.require(strict || !leadsToStep(m.root()), "its result is rounded or compared, and must be exact");
        Tensor divisor = y.constant();
        if (divisor != null) {
            Tensor inverse = m.evaluate(DIV, number(1), divisor);
            m.require(Arrays.stream(inverse.doubles()).allMatch(Double::isFinite), "it divides by zero");
            return m.op(MUL, x, inverse);
        }
        Operation root = y.producer(SQRT);
        if (root != null) return m.op(MUL, x, m.call(RSQRT, root.operand(0)));
        m.require(strict, "a float division is more exact");
        m.require(Signs.isNeverNegative(y), "the divisor may be negative");
        Value r = m.call(RSQRT, y);
        // One factor at a time, since r * r spans a range as wide as that of y.
        return m.op(MUL, m.call(MUL, x, r), r);
    }

    /** 49 * (1 / 49) is just below 1, which matters to a floor. What has passed through weights was never exact. */
    private static boolean leadsToStep(Operation quotient) {
        Queue<Operation> readers = new ArrayDeque<>(List.of(quotient));
        for (int visited = 0; visited < MOST_READERS && !readers.isEmpty(); visited++) {
            Operation op = readers.remove();
            if (Fragile.isStepped(op)) return true;
            if (Linear.OPS.contains(op.def())) continue;
            for (Value result : op.results()) for (Use use : result.uses()) readers.add(use.user());
        }
        return false;
    }

    /** Zero would give 0 * infinity, so the operand must have been kept from it, as a variance is. */
    private static Draft root(Match m) {
        Value x = m.operand(0);
        m.require(Signs.isPositive(x), "the operand may be zero");
        return m.op(MUL, x, m.call(RSQRT, x));
    }

    private static Draft squaredDifference(Match m) {
        Value difference = m.call(SUB, m.operand(0), m.operand(1));
        return m.op(MUL, difference, difference);
    }

    private static Draft hardSwish(Match m) {
        Value gate = m.op(ADD, m.operand(0), number(3))
                .set(ACTIVATION, Activation.RELU6)
                .value();
        return m.op(MUL, m.call(MUL, m.operand(0), gate), number(1.0 / 6));
    }

    private static Draft prelu(Match m) {
        Value below = m.call(MUL, m.call(MINIMUM, m.operand(0), number(0)), m.operand(1));
        return m.op(ADD, m.call(RELU, m.operand(0)), below);
    }

    private static Draft elu(Match m) {
        Value below = m.call(SUB, m.call(EXP, m.call(MINIMUM, m.operand(0), number(0))), number(1));
        return m.op(ADD, m.call(RELU, m.operand(0)), below);
    }

    private static Draft clamp(Match m, double low) {
        return m.op(MINIMUM, m.call(MAXIMUM, m.operand(0), number(low)), number(1));
    }
}
