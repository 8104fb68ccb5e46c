package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.GREATER;
import static dev.tenon.lite.ops.TflMath.KEEP_DIMS;
import static dev.tenon.lite.ops.TflMath.LOGICAL_AND;
import static dev.tenon.lite.ops.TflMath.LOGICAL_OR;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.REDUCE_ALL;
import static dev.tenon.lite.ops.TflMath.SELECT;
import static dev.tenon.lite.ops.TflMath.SELECT_V2;
import static dev.tenon.lite.ops.TflMath.SUB;
import static dev.tenon.quantize.repair.Repairs.isPlain;
import static dev.tenon.quantize.repair.Repairs.number;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the huge numbers of attention masks out of the scores, whose range they would ruin. However a softmax is
 * masked, it becomes {@code softmax(select(visible, scores, HIDDEN))}, and {@link MaskFloors} later raises that number.
 *
 * <p>A row that one mask hides entirely keeps its float result: it is uniform if the mask swallows the scores, and
 * unmasked if not. Where float has NaN, or several masks share in hiding a row, it is uniform.
 */
final class Masks {
    static final float HIDDEN = -1e9f;

    /** No score that integers could hold makes up for this. BERT's -10000 is below it even when divided by 12. */
    static final float HIDING = -800;

    /** A float this large has no digits left for a score that is added to it. */
    static final float SWALLOWING = -0x1p26f;

    private static final int MAX_DEPTH = 8;

    private final Match m;
    private final Flags flags;
    private final List<Value> conditions = new ArrayList<>();

    private Masks(Match m, InputLevels inputs) {
        this.m = m;
        flags = new Flags(m, inputs);
    }

    static List<Rule> rules(Recipe recipe, InputLevels inputs) {
        return List.of(
                rule("select-mask", recipe, m -> new Masks(m, inputs).select()),
                rule("softmax-before-reshape", recipe, Masks::beforeReshape));
    }

    private static Rule rule(String name, Recipe recipe, Function<Match, Outcome> body) {
        return Rule.of(
                name, TflNn.SOFTMAX, m -> roundsScores(m.root(), recipe) ? body.apply(m) : m.decline(Repairs.NO_NEED));
    }

    /** A softmax that is kept in float gains nothing from that, if its scores were integers. */
    static boolean roundsScores(Operation softmax, Recipe recipe) {
        Operation source = softmax.operand(0).producer();
        return Repairs.applies(softmax, recipe, Mode::isInteger)
                || (source != null && Repairs.applies(source, recipe, Mode::isInteger));
    }

    /** The select in front of a softmax, if it is as this class writes it. */
    static @Nullable Operation selectBehind(Operation softmax) {
        Operation select = softmax.operand(0).producer(SELECT_V2);
        Tensor fill = select == null ? null : select.operand(2).constant();
        return fill != null
                        && fill.rank() == 0
                        && fill.isAll(HIDDEN)
                        && softmax.operand(0).hasOneUse()
                ? select
                : null;
    }

    /** Shows the whole of each row of which nothing is visible. */
    static Value showingEmptyRows(Builder b, Value visible) {
        Value empty = b.op(REDUCE_ALL, Flag.not(b, visible), Tensor.ints(-1))
                .set(KEEP_DIMS, true)
                .value();
        return b.call(LOGICAL_OR, visible, empty);
    }

    private Outcome select() {
        m.require(m.get(TflNn.BETA) > 0, "the softmax favours low scores");
        Value scores = unmasked(m.operand(0), HIDING / m.get(TflNn.BETA), MAX_DEPTH);
        m.require(conditions.size() > (selectBehind(m.root()) == null ? 0 : 1), "no mask is left to move");
        Value visible =
                conditions.stream().reduce((a, b) -> m.call(LOGICAL_AND, a, b)).orElseThrow();
        return m.replaceWith(m.edit(m.root()).setOperand(0, m.call(SELECT_V2, visible, scores, number(HIDDEN))));
    }

    /** The value without its masks, whose conditions are collected. A number hides if it is at or below the limit. */
    private Value unmasked(Value value, double limit, int depth) {
        Operation op = value.producer();
        if (op == null || depth == 0) return value;
        if (op.is(SELECT_V2) || (op.is(SELECT) && op.operand(0).rank() == value.rank())) {
            for (int side = 1; side <= 2; side++) {
                Tensor fill = Flags.repeated(op.operand(3 - side));
                if (fill == null || !(fill.asDouble() <= limit)) continue;
                conditions.add(side == 1 ? op.operand(0) : Flag.not(m, op.operand(0)));
                return unmasked(op.operand(side), limit, depth - 1);
            }
        }
        // Some models keep a sum of masks from reaching minus infinity.
        for (int side = 0; side < 2 && op.is(MAXIMUM); side++) {
            Tensor floor = Flags.repeated(op.operand(1 - side));
            if (floor != null && floor.asDouble() <= Math.min(limit, SWALLOWING))
                return unmasked(op.operand(side), limit, depth - 1);
        }
        if (!(op.is(ADD) || op.is(SUB) || op.is(MUL)) || !isPlain(op)) return value;
        for (int side = 0; side < (op.is(SUB) ? 1 : 2); side++) {
            Value other = op.operand(1 - side);
            Tensor bias = other.constant();
            if (op.is(MUL)) {
                Tensor scale = Flags.repeated(other);
                if (scale != null && scale.asDouble() > 0)
                    return withUnmasked(op, side, limit / scale.asDouble(), depth);
            } else if (takeMask(other, op.is(SUB) ? -1 : 1, limit, depth)) {
                return unmasked(op.operand(side), limit, depth - 1);
            } else if (op.is(ADD) && bias != null && hidesPart(bias, limit)) {
                Tensor visible = m.evaluate(GREATER, bias, number(limit));
                addCondition(m.constant(visible), extreme(bias));
                Tensor rest = m.evaluate(SELECT_V2, visible, bias, number(0));
                return m.call(ADD, unmasked(op.operand(side), limit, depth - 1), rest);
            }
        }
        if (op.is(MUL)) return value;
        Value left = withUnmasked(op, 0, limit, depth);
        return left != value || op.is(SUB) ? left : withUnmasked(op, 1, limit, depth);
    }

    private Value withUnmasked(Operation op, int operand, double limit, int depth) {
        Value clean = unmasked(op.operand(operand), limit, depth - 1);
        return clean == op.operand(operand)
                ? op.result()
                : m.edit(op).setOperand(operand, clean).value();
    }

    /** Collects the conditions of a term that is zero or hides, if that is what it is. */
    private boolean takeMask(Value term, int sign, double limit, int depth) {
        Flag flag = flags.of(term);
        if (flag != null) {
            float hiding = Math.min(sign * flag.off(), sign * flag.on());
            if (!(hiding <= limit) || (flag.off() != 0 && flag.on() != 0)) return false;
            if (flag.assumed())
                m.warn("an input that masks a softmax is taken to hold only zeros and ones, as in the samples");
            addCondition(flag.is(m, flag.on() == 0), hiding);
            return true;
        }
        Operation sum = term.producer(ADD);
        if (sum == null || !isPlain(sum) || depth == 0) return false;
        int before = conditions.size();
        if (takeMask(sum.operand(0), sign, limit, depth - 1) && takeMask(sum.operand(1), sign, limit, depth - 1))
            return true;
        conditions.subList(before, conditions.size()).clear();
        return false;
    }

    private void addCondition(Value visible, double hiding) {
        conditions.add(hiding <= SWALLOWING ? visible : showingEmptyRows(m, visible));
    }

    /** Whether a mask was folded into a bias, so that a wide gap parts its numbers. */
    private static boolean hidesPart(Tensor bias, double limit) {
        double[] all = bias.doubles();
        return extreme(bias) <= limit
                && Arrays.stream(all).anyMatch(each -> each > limit)
                && Arrays.stream(all).allMatch(each -> each <= limit || Math.abs(each) < -limit / 4);
    }

    private static double extreme(Tensor bias) {
        return Arrays.stream(bias.doubles()).min().orElse(0);
    }

    /** A reshape that keeps the rows may as well follow the softmax, which then meets its mask. */
    private static Outcome beforeReshape(Match m) {
        Operation reshape = m.operand(0).producer(TflArray.RESHAPE);
        if (reshape == null || !m.operand(0).hasOneUse()) return m.decline("no reshape serves it alone");
        Value x = reshape.operand(0);
        Operation source = x.producer();
        m.require(
                source != null && List.of(ADD, SUB, SELECT, SELECT_V2).contains(source.def()), "no mask comes before");
        long row = x.shape().dim(-1);
        m.require(row != Shape.UNKNOWN && row == m.operand(0).shape().dim(-1), "the reshape changes the rows");
        return m.replaceWith(
                m.edit(reshape).setOperand(0, m.edit(m.root()).setOperand(0, x).value()));
    }
}
