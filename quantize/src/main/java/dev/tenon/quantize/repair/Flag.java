package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.CAST;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.EQUAL;
import static dev.tenon.lite.ops.TflMath.GREATER;
import static dev.tenon.lite.ops.TflMath.LOG;
import static dev.tenon.lite.ops.TflMath.LOGICAL_AND;
import static dev.tenon.lite.ops.TflMath.LOGICAL_NOT;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.SELECT;
import static dev.tenon.lite.ops.TflMath.SELECT_V2;
import static dev.tenon.lite.ops.TflMath.SUB;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Func;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflOp;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tensor that holds only two numbers, as the booleans that choose between them. Masks are made in many ways, and this
 * follows each back to where its booleans were.
 *
 * @param assumed whether that rests on an input of the model holding only zeros and ones
 */
record Flag(Value isOn, float off, float on, boolean assumed) {
    /** Ops that only move or repeat the elements of their first operand. */
    static final List<TflOp> MOVES = List.of(
            TflArray.RESHAPE,
            TflArray.EXPAND_DIMS,
            TflArray.SQUEEZE,
            TflArray.TRANSPOSE,
            TflArray.BROADCAST_TO,
            TflArray.TILE,
            TflArray.SLICE,
            TflArray.STRIDED_SLICE,
            TflArray.GATHER);

    private static final List<TflOp> ARITHMETIC = List.of(ADD, SUB, MUL, DIV, MINIMUM, MAXIMUM);
    private static final int MAX_DEPTH = 16;

    /** Builds the booleans, which have the shape of the value. Null if it may hold more than two numbers. */
    static @Nullable Flag of(Match m, Value value) {
        return of(m, value, MAX_DEPTH);
    }

    private static @Nullable Flag of(Match m, Value value, int depth) {
        if (!(value.element() instanceof DType type) || depth == 0) return null;
        if (type == DType.BOOL) return new Flag(value, 0, 1, false);
        Tensor constant = value.constant();
        if (constant != null) return ofConstant(m, constant);
        Operation op = value.producer();
        if (op == null) return isInput(value) ? ofInput(m, value) : null;
        if (op.is(SELECT) || op.is(SELECT_V2)) return ofSelect(op);
        if (ARITHMETIC.contains(op.def())) return ofArithmetic(m, op, depth - 1);
        boolean moves = MOVES.contains(op.def());
        if (!moves && !op.is(CAST) && !op.is(NEG) && !op.is(LOG)) return null;
        Flag x = of(m, op.operand(0), depth - 1);
        if (x == null) return null;
        if (!moves) return x.through(m.edit(op), 0, op.operand(0).dtype());
        Value moved = m.edit(op).setOperand(0, x.isOn).element(DType.BOOL).value();
        return new Flag(moved, x.off, x.on, x.assumed);
    }

    static boolean isInput(Value value) {
        Operation owner = value.block().parent();
        return value.producer() == null && owner != null && owner.is(Builtin.FUNC) && new Func(owner).isPublic();
    }

    /** The one number that a value repeats, if it does. */
    static @Nullable Tensor repeated(Value value) {
        Tensor constant = value.constant();
        if (constant != null) return constant.isSplat() ? constant.first() : null;
        Operation op = value.producer();
        if (op == null) return null;
        if (op.is(TflArray.FILL)) return repeated(op.operand(1));
        return op.is(TflArray.BROADCAST_TO) ? repeated(op.operand(0)) : null;
    }

    private static Flag ofInput(Match m, Value input) {
        Tensor half = Tensor.scalar(input.dtype(), 0.5); // zero, as an integer
        return new Flag(m.call(GREATER, input, half), 0, 1, true);
    }

    private static @Nullable Flag ofConstant(Match m, Tensor constant) {
        double[] levels = Arrays.stream(constant.doubles())
                .map(each -> each + 0.0)
                .distinct()
                .limit(3)
                .toArray();
        if (levels.length != 2) return null;
        Tensor isOn = m.evaluate(EQUAL, constant, Tensor.scalar(constant.dtype(), levels[1]));
        return new Flag(m.constant(isOn), (float) levels[0], (float) levels[1], false);
    }

    private static @Nullable Flag ofSelect(Operation op) {
        Tensor on = repeated(op.operand(1));
        Tensor off = repeated(op.operand(2));
        if (on == null
                || off == null
                || !op.operand(0).shape().equals(op.result().shape())) return null;
        return new Flag(op.operand(0), (float) off.asDouble(), (float) on.asDouble(), false);
    }

    private static @Nullable Flag ofArithmetic(Match m, Operation op, int depth) {
        for (int side = 0; side < 2; side++) {
            Tensor number = repeated(op.operand(1 - side));
            if (number == null) continue;
            Flag x = of(m, op.operand(side), depth);
            if (x == null) return null;
            Flag result = x.through(m.edit(op).setOperand(1 - side, number), side, number.dtype());
            return result.spreadLike(m, op.operand(1 - side));
        }
        Flag a = of(m, op.operand(0), depth);
        Flag b = a == null ? null : of(m, op.operand(1), depth);
        if (a == null || b == null) return null;
        DType type = op.result().dtype();
        float[] table = m.edit(op)
                .setOperand(0, a.levels(type).reshape(2, 1))
                .setOperand(1, b.levels(type))
                .evaluate()
                .floats();
        // Two flags make one if a single pair of states gives a number of its own.
        for (int odd = 0; odd < 4; odd++) {
            float rest = table[odd ^ 1];
            if (table[odd ^ 2] != rest || table[odd ^ 3] != rest) continue;
            Value both = m.call(LOGICAL_AND, a.is(m, odd >= 2), b.is(m, odd % 2 == 1));
            return new Flag(both, rest, table[odd], a.assumed || b.assumed);
        }
        return null;
    }

    /** Broadcast against a value that repeats one number. */
    private @Nullable Flag spreadLike(Match m, Value other) {
        if (other.shape().broadcastsTo(isOn.shape())) return this;
        if (!other.shape().isStatic()) return null;
        Tensor ones = Tensor.splat(other.shape(), Tensor.scalar(DType.BOOL, 1));
        return new Flag(m.call(LOGICAL_AND, isOn, ones), off, on, assumed);
    }

    private Tensor levels(DType type) {
        return Tensor.ofDoubles(type, Shape.of(2), off, on);
    }

    private Flag through(Draft op, int operand, DType type) {
        float[] levels = op.setOperand(operand, levels(type)).evaluate().floats();
        return new Flag(isOn, levels[0], levels[1], assumed);
    }

    /** The booleans that are true where the flag is in this state. */
    Value is(Match m, boolean state) {
        return state ? isOn : not(m, isOn);
    }

    static Value not(Match m, Value condition) {
        Operation negation = condition.producer(LOGICAL_NOT);
        return negation != null ? negation.operand(0) : m.call(LOGICAL_NOT, condition);
    }
}
