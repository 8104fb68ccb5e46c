package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.CAST;
import static dev.tenon.lite.ops.TflMath.DIV;
import static dev.tenon.lite.ops.TflMath.EQUAL;
import static dev.tenon.lite.ops.TflMath.GREATER;
import static dev.tenon.lite.ops.TflMath.LOG;
import static dev.tenon.lite.ops.TflMath.LOGICAL_AND;
import static dev.tenon.lite.ops.TflMath.MAXIMUM;
import static dev.tenon.lite.ops.TflMath.MINIMUM;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.NEG;
import static dev.tenon.lite.ops.TflMath.SELECT;
import static dev.tenon.lite.ops.TflMath.SELECT_V2;
import static dev.tenon.lite.ops.TflMath.SUB;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflOp;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Masks are made in many ways. This follows each back to where its booleans were, and builds a {@link Flag} of them. */
record Flags(Match m, InputLevels inputs) {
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
    private static final int MAX_DEPTH = 12;

    /** The booleans have the shape of the value. Null if it may hold more than two numbers. */
    @Nullable
    Flag of(Value value) {
        return of(value, MAX_DEPTH);
    }

    private @Nullable Flag of(Value value, int depth) {
        if (!(value.element() instanceof DType type) || type == DType.STRING || depth == 0) return null;
        if (type == DType.BOOL) return new Flag(value, 0, 1, false);
        Tensor constant = value.constant();
        if (constant != null) return ofConstant(constant);
        Operation op = value.producer();
        if (op == null) return ofInput(value);
        if (op.is(SELECT) || op.is(SELECT_V2)) return ofSelect(op);
        if (ARITHMETIC.contains(op.def())) return ofArithmetic(op, depth - 1);
        boolean moves = MOVES.contains(op.def());
        if (!moves && !op.is(CAST) && !op.is(NEG) && !op.is(LOG)) return null;
        Flag x = of(op.operand(0), depth - 1);
        if (x == null) return null;
        if (!moves) return x.through(m.edit(op), 0, op.operand(0).dtype());
        return x.where(m.edit(op).setOperand(0, x.isOn()).element(DType.BOOL).value());
    }

    /** The one number that a value repeats, if it does. */
    static @Nullable Tensor repeated(Value value) {
        Operation op = value.producer();
        boolean repeats = op != null && (op.is(TflArray.FILL) || op.is(TflArray.BROADCAST_TO));
        Tensor constant =
                op != null && repeats ? op.operand(op.is(TflArray.FILL) ? 1 : 0).constant() : value.constant();
        return constant != null && constant.isSplat() ? constant.first() : null;
    }

    private @Nullable Flag ofInput(Value input) {
        if (!inputs.holdsOnly(input, 0, 1)) return null;
        Tensor half = Tensor.scalar(input.dtype(), 0.5); // zero, as an integer
        return new Flag(m.call(GREATER, input, half), 0, 1, true);
    }

    private @Nullable Flag ofConstant(Tensor constant) {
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

    private @Nullable Flag ofArithmetic(Operation op, int depth) {
        for (int side = 0; side < 2; side++) {
            Tensor number = repeated(op.operand(1 - side));
            if (number == null) continue;
            Flag x = of(op.operand(side), depth);
            if (x == null) return null;
            return spread(
                    x.through(m.edit(op).setOperand(1 - side, number), side, number.dtype()), op.operand(1 - side));
        }
        Flag a = of(op.operand(0), depth);
        Flag b = a == null ? null : of(op.operand(1), depth);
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
            return new Flag(both, rest, table[odd], a.assumed() || b.assumed());
        }
        return null;
    }

    /** Broadcast against a value that repeats one number. */
    private @Nullable Flag spread(Flag flag, Value other) {
        if (other.shape().broadcastsTo(flag.isOn().shape())) return flag;
        if (!other.shape().isStatic()) return null;
        return flag.where(m.call(LOGICAL_AND, flag.isOn(), Tensor.splat(other.shape(), Tensor.scalar(DType.BOOL, 1))));
    }
}
