package dev.tenon.lite.fuse;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Folding;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Float arithmetic with constants, as {@code x * scale + shift}. Seeing add, sub, mul, div and neg this way lets one
 * rule serve them all. A part that is null is absent; the constants keep their shapes, and broadcast as the ops did.
 */
record Affine(Value x, @Nullable Tensor scale, @Nullable Tensor shift) {
    static final List<TflOp> OPS = List.of(TflMath.ADD, TflMath.SUB, TflMath.MUL, TflMath.DIV, TflMath.NEG);

    /** Adding and then subtracting a number this large is a way to round, which merging the two would undo. */
    static final float ROUNDING_SHIFT = 1 << 16;

    /** Centring data by more than this must come before scaling it, or the digits that matter are lost. */
    static final float CENTRING_SHIFT = 256;

    private static final Tensor MINUS_ONE = Tensor.scalar(DType.F32, -1);

    /** The operand that is not constant, if the op is of this form. Cheaper than {@link #of}. */
    static @Nullable Value input(@Nullable Operation op) {
        if (op == null || !OPS.contains(op.def()) || op.result().element() != DType.F32) return null;
        if (op.is(TflMath.NEG) || op.operand(1).constant() != null) return op.operand(0);
        return op.operand(0).constant() == null || op.is(TflMath.DIV) ? null : op.operand(1);
    }

    /** The op behind a value, if it is of this form, has no activation, and serves nothing else. */
    static @Nullable Operation behind(Value value) {
        Operation op = value.producer();
        return op != null && value.hasOneUse() && input(op) != null && op.get(ACTIVATION) == Activation.NONE
                ? op
                : null;
    }

    /** What the op computes before its activation. The rule declines if that is not of this form. */
    static Affine of(Match m, Operation op) {
        Value x = input(op);
        if (x == null) throw new InvalidOpException("no float constant takes part");
        if (op.is(TflMath.NEG)) return new Affine(x, MINUS_ONE, null);
        boolean constantLast = x == op.operand(0);
        Tensor c = m.requireConstant(op.operand(constantLast ? 1 : 0), "an operand");
        if (op.is(TflMath.ADD)) return new Affine(x, null, c);
        if (op.is(TflMath.MUL)) return new Affine(x, c, null);
        if (op.is(TflMath.DIV)) return new Affine(x, m.evaluate(TflMath.DIV, Tensor.scalar(DType.F32, 1), c), null);
        return constantLast ? new Affine(x, null, m.evaluate(TflMath.NEG, c)) : new Affine(x, MINUS_ONE, c);
    }

    /** This, followed by {@code next}. */
    Affine then(Match m, Affine next) {
        Tensor scaled = shift == null ? null : combine(m, TflMath.MUL, shift, next.scale);
        return new Affine(x, combine(m, TflMath.MUL, scale, next.scale), combine(m, TflMath.ADD, scaled, next.shift));
    }

    private static @Nullable Tensor combine(Match m, TflOp how, @Nullable Tensor a, @Nullable Tensor b) {
        if (a == null || b == null) return a == null ? b : a;
        return merge(m, how, a, b);
    }

    static Tensor merge(Match m, TflOp how, Tensor a, Tensor b) {
        long size = a.shape().broadcast(b.shape()).size();
        m.require(
                (size - a.size() - b.size()) * Float.BYTES <= Folding.MAX_GROWTH,
                "the merged constant would be much larger");
        return m.evaluate(how, a, b);
    }

    /** Whether one op can compute it. */
    boolean isOneOp() {
        return scale == null || shift == null || (scale.rank() == 0 && scale.isAll(-1));
    }

    Value emit(Match m, Activation activation) {
        Draft last;
        if (shift == null) last = m.op(TflMath.MUL, x, Objects.requireNonNull(scale));
        else if (scale == null) last = m.op(TflMath.ADD, x, shift);
        else if (isOneOp()) last = m.op(TflMath.SUB, shift, x);
        else last = m.op(TflMath.ADD, m.call(TflMath.MUL, x, scale), shift);
        return last.set(ACTIVATION, activation).value();
    }

    /** Declines for constants that would overflow, vanish or spread NaN once they are multiplied into others. */
    void requireTame(Match m) {
        requireTameScale(m);
        m.require(shiftsWithin(Float.MAX_VALUE), "the shift is not finite");
    }

    void requireTameScale(Match m) {
        if (scale != null) {
            for (float each : scale.floats()) {
                float size = Math.abs(each);
                m.require(size == 0 || (size >= 0x1p-40f && size <= 0x1p40f), "the scale is too extreme");
            }
        }
    }

    /** A shift that grows large once scaled centres narrow data, such as longitudes, and must stay in front. */
    static void requireUncentred(Match m, Tensor scaledShift) {
        m.require(isWithin(scaledShift, CENTRING_SHIFT), "the shift is too large to apply last");
    }

    boolean shiftsWithin(float bound) {
        return shift == null || isWithin(shift, bound);
    }

    static boolean isWithin(Tensor constant, float bound) {
        for (Tensor piece : constant.pieces()) {
            for (float each : piece.floats()) if (!(Math.abs(each) <= bound)) return false;
        }
        return true;
    }
}
