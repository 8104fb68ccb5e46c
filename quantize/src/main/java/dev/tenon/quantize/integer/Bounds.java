package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.quantize.plan.Range;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What an op's results cannot exceed, for the ops of which that is not much more than they reach. */
final class Bounds {
    private static final Range ANY = new Range(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    private Bounds() {}

    /** Null if there is no finite bound. */
    static @Nullable Range of(Operation op, Function<Value, @Nullable Range> ranges) {
        Scheme scheme = Schemes.find(op);
        if (scheme == null) return null;
        QuantizedType fixed = scheme.fixed(op, DType.I8);
        if (fixed != null) return Types.range(fixed);
        List<Range> operands = scheme.activations(op).stream()
                .map(position -> Objects.requireNonNullElse(ranges.apply(op.operand(position)), ANY))
                .toList();
        Range plain = operands.isEmpty() ? ANY : beforeActivation(op, scheme, operands);
        Activation clamp = activationOf(op);
        if (!clamp.isClamp()) return null;
        Range range = new Range(
                Math.clamp(plain.low(), clamp.low(), clamp.high()),
                Math.clamp(plain.high(), clamp.low(), clamp.high()));
        return Double.isFinite(range.high() - range.low()) ? range : null;
    }

    private static Activation activationOf(Operation op) {
        if (op.is(TflMath.RELU)) return Activation.RELU;
        return op.is(TflMath.RELU6) ? Activation.RELU6 : op.get(Activation.ACTIVATION);
    }

    private static Range beforeActivation(Operation op, Scheme scheme, List<Range> operands) {
        Range a = operands.getFirst();
        Range b = operands.getLast();
        if (op.is(TflMath.MINIMUM)) return new Range(Math.min(a.low(), b.low()), Math.min(a.high(), b.high()));
        if (op.is(TflMath.MAXIMUM)) return new Range(Math.max(a.low(), b.low()), Math.max(a.high(), b.high()));
        if (scheme.kind().ties()) return operands.stream().reduce(new Range(0, 0), Range::union);
        if (op.is(TflMath.MEAN) || op.is(TflMath.RELU) || op.is(TflMath.RELU6)) return a;
        if (op.is(TflMath.HARD_SWISH) || op.is(TflMath.GELU)) return new Range(-0.375, Math.max(a.high(), 0));
        if (op.is(TflMath.ADD)) return new Range(a.low() + b.low(), a.high() + b.high());
        if (op.is(TflMath.SUB)) return new Range(a.low() - b.high(), a.high() - b.low());
        if (!op.is(TflMath.MUL)) return ANY;
        return times(a, b.low()).union(times(a, b.high()));
    }

    private static Range times(Range range, double factor) {
        double one = range.low() * factor;
        double other = range.high() * factor;
        return new Range(Math.min(one, other), Math.max(one, other));
    }
}
